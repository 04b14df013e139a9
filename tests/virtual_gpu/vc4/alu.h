#pragma once

#include "drivers/vc4/qpu.h"

#include <array>
#include <bit>

namespace tepui::vc4 {

using Vector = std::array<uint32_t, kLanes>;

inline float as_float(uint32_t bits) {
    return std::bit_cast<float>(bits);
}
inline uint32_t as_bits(float value) {
    return std::bit_cast<uint32_t>(value);
}

inline Vector splat(uint32_t value) {
    Vector vector;
    vector.fill(value);
    return vector;
}

Vector compute(AddOp op, const Vector& a, const Vector& b);
Vector compute(MulOp op, const Vector& a, const Vector& b);
Vector compute_special(Write function, const Vector& x);
// `wants_float` is whether an operation on floats takes the result.
Vector unpack_operand(Unpack mode, bool wants_float, const Vector& packed);
// Returns the bits of the destination that the result replaces.
uint32_t pack_result(Pack mode, bool is_color, Vector& result);

} // namespace tepui::vc4
