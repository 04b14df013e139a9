#pragma once

#include "compiler/ir/instr.h"
#include "drivers/cpu/simd/builder.h"
#include "util/bits.h"

namespace tepui::cpu::translation {

using simd::Value;

// One component of an IR value, for every lane. A boolean is a mask. Fewer than 32 bits are zero-extended.
struct Lanes {
    Value low;
    Value high; // only of 64 bits
};

using Operand = std::array<Lanes, ir::kMaxComponents>;

Lanes constant_lanes(simd::Builder& b, uint64_t bits, unsigned bit_size);
// Masks, vectors and pairs of vectors alike.
Lanes select_lanes(simd::Builder& b, Value mask, Lanes chosen, Lanes otherwise);
// A scalar's low bits, in every lane.
Lanes splat_lanes(simd::Builder& b, Value scalar, unsigned bit_size);
// The first lane, as a scalar.
Value first_of(simd::Builder& b, Lanes lanes);

// A copy of lanes in the routine's frame, for code that takes one lane at a time.
class LaneArray {
public:
    LaneArray(simd::Builder& b, Lanes lanes);

    Value read(Value lane) const;
    void write(Value lane, Value scalar) const;
    Lanes load() const;

private:
    simd::Builder& b_;
    Lanes storage_; // pointers
};

// A loop that gives the body the number of each lane in the mask, lowest first.
void for_each_lane(simd::Builder& b, Value mask, FunctionRef<void(Value lane)> body);

// What an atomic operation leaves in memory. All of these values are scalars.
Value atomic_result(simd::Builder& b, ir::AtomicOp op, unsigned bytes, Value old, Value value,
                    Value compared);
// Gives the old value.
Value update_atomically(simd::Builder& b, ir::AtomicOp op, const simd::Address& address, unsigned bytes,
                        Value value, Value compared);

} // namespace tepui::cpu::translation
