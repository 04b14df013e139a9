#pragma once

#include "util/function_ref.h"

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>

namespace tepui::cpu::simd {

struct Function;

constexpr unsigned kQuadLanes = 4;
constexpr unsigned kMaxLanes = 16;

enum class Type : uint8_t { Scalar, Vector, Mask };

// An SSA value, usable wherever its definition dominates.
struct Value {
    uint32_t id = 0;

    explicit operator bool() const { return id != 0; }
    bool operator==(const Value&) const = default;
};

// A mutable name for values. The builder places the phis.
struct Variable {
    uint32_t id = 0;
};

struct Block {
    uint32_t id = 0;
};

// base + offset + index * scale, with a scale of 1, 2, 4 or 8. Nothing need be aligned.
struct Address {
    Value base;
    int32_t offset = 0;
    Value index;
    uint8_t scale = 1;

    Address(Value pointer, int64_t bytes = 0) : base(pointer), offset(static_cast<int32_t>(bytes)) {}
    Address(Value pointer, int64_t bytes, Value element, uint8_t element_size = 1)
        : base(pointer), offset(static_cast<int32_t>(bytes)), index(element), scale(element_size) {}
};

enum class Load : uint8_t {
    // In order with stores and calls, and only where it stands.
    Ordered,
    // Of memory that the routine never changes, so equal loads merge. It stays under its branches.
    Constant,
    // Constant, and also safe wherever its address is known, so it is hoisted out of loops and branches.
    Invariant,
};

enum class Atomic : uint8_t { Add, Exchange, CompareExchange };

// Builds one routine, `void (const void* argument)`, for a given width. Constants fold and equal pure values
// merge as they are built; compiling then hoists what is invariant out of loops and drops what is unused, so
// callers emit freely.
class Builder {
public:
    // Without `simplify` every operation is kept as it was written, for tests of the back ends.
    explicit Builder(unsigned lanes, bool simplify = true);
    ~Builder();

    unsigned lanes() const;
    unsigned quads() const { return lanes() / kQuadLanes; }
    Type type(Value value) const;
    // Ends the routine with a return, and gives it up.
    Function& finish();

    Value argument();
    Value scalar(int64_t value);
    // The same bits in every lane.
    Value imm(uint32_t bits);
    Value imm_float(float value) { return imm(std::bit_cast<uint32_t>(value)); }
    // The pattern repeats across the lanes.
    Value pattern(std::span<const uint32_t> lane_bits);
    Value lane_index();
    Value mask(bool on);
    // Whether a scalar is a constant, or a vector or mask is one that is equal in all lanes.
    bool is_constant(Value value, uint64_t* bits = nullptr) const;

#define OPERANDS_1 Value a
#define OPERANDS_2 Value a, Value b
#define OPERANDS_3 Value a, Value b, Value c
#define OPERANDS_S OPERANDS_1
#define OPERANDS_V OPERANDS_1
#define OPERANDS_M OPERANDS_1
#define OPERANDS_SS OPERANDS_2
#define OPERANDS_VV OPERANDS_2
#define OPERANDS_MM OPERANDS_2
#define OPERANDS_SSS OPERANDS_3
#define OPERANDS_VVV OPERANDS_3
#define OPERANDS_MVV OPERANDS_3
#define OP(name, result, operands, flags) Value name(OPERANDS_##operands);
#include "drivers/cpu/simd/ops.def"
#undef OP

    // Operations with immediates.
    Value shl16(Value a, unsigned count);
    Value shr16(Value a, unsigned count);
    Value sar16(Value a, unsigned count);
    // In each quad, the lanes (x, y, z, w) of a; or x and y of a, then z and w of b.
    Value quad_swizzle(Value a, unsigned x, unsigned y, unsigned z, unsigned w);
    Value quad_shuffle(Value a, Value b, unsigned x, unsigned y, unsigned z, unsigned w);
    // b in the lanes whose bit is set, a in the rest.
    Value blend(Value a, Value b, uint16_t lane_bits);

    // Shorthands.
    Value fneg(Value a) {
        return ixor(a, imm(0x80000000));
    }
    Value fabs(Value a) {
        return iand(a, imm(0x7fffffff));
    }
    // NaN gives `low`.
    Value fclamp(Value a, float low, float high) {
        return fmin(fmax(a, imm_float(low)), imm_float(high));
    }
    Value ult(Value a, Value b) {
        return mask_not(ieq(umax(a, b), a));
    }
    Value shl(Value a, unsigned count) {
        return shl(a, imm(count));
    }
    Value shr(Value a, unsigned count) {
        return shr(a, imm(count));
    }
    Value sar(Value a, unsigned count) {
        return sar(a, imm(count));
    }

    // 1, 2, 4 or 8 bytes, zero-extended.
    Value load_scalar(const Address& address, unsigned bytes, Load kind);
    void store_scalar(const Address& address, unsigned bytes, Value value);
    Value load(const Address& address, Load kind);
    void store(const Address& address, Value value);
    // 4, 8 or 16 bytes, repeated across the vector.
    Value load_splat(const Address& address, unsigned bytes, Load kind);
    // The vector with its piece number `piece`, of 4, 8 or 16 bytes, replaced from memory; and the reverse.
    Value load_piece(Value into, const Address& address, unsigned bytes, unsigned piece, Load kind);
    void store_piece(const Address& address, Value value, unsigned bytes, unsigned piece);
    // Four bytes a lane from base + offsets, which are signed bytes. Lanes outside the mask read nothing and
    // give zero; without a mask all lanes read.
    Value gather(Value base, Value offsets, Value mask, Load kind);
    // Every lane as a zero-extended scalar. Lanes that are not used cost nothing.
    std::array<Value, kMaxLanes> lanes_of(Value vector);
    // Sequentially consistent, on 4 or 8 bytes. Gives the old value.
    Value atomic(Atomic op, const Address& address, unsigned bytes, Value value, Value expected = {});
    void fence();

    // A pointer to bytes of the routine's own, aligned for vectors, and usable in every block. Large frames
    // do not use the thread's stack.
    Value frame(uint32_t bytes);
    // Calls `void function(first, second)`, with the platform's convention.
    void call(Value function, Value first, Value second);

    // Reading a variable on a path that never set it gives an arbitrary value.
    Variable variable(Type type);
    Variable variable(Value initial);
    Value get(Variable variable);
    void set(Variable variable, Value value);

    // Blocks are laid out in the order in which they are entered, cold ones last. Every jump to a block comes
    // before it is entered, except a loop's jumps back to its header. Loops nest, and are entered only at
    // their headers.
    enum class BlockKind : uint8_t { Plain, Cold, LoopHeader };
    Block block(BlockKind kind = BlockKind::Plain);
    // The current block falls through to it, unless it has ended in a jump or branch.
    void enter(Block block);
    void jump(Block target);
    void branch(Value condition, Block if_nonzero, Block if_zero);
    // After the last jump back to the header.
    void close_loop(Block header);

    void if_(Value condition, FunctionRef<void()> then);
    void if_else(Value condition, FunctionRef<void()> then, FunctionRef<void()> otherwise);
    // Moves the body out of line; whatever it needs is spilled and reloaded there, not on the usual path.
    void if_rarely(Value condition, FunctionRef<void()> then);
    // Runs the body, which returns the condition, until that is zero.
    void do_while(FunctionRef<Value()> body);

private:
    struct State;

    std::unique_ptr<State> state_;
};

} // namespace tepui::cpu::simd
