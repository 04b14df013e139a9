// The Folder's rules. An instruction that comes here has some operand that is not constant, and if it is
// commutative its constant is second.

#include "drivers/cpu/simd/folder.h"

namespace tepui::cpu::simd {

namespace {

constexpr uint32_t kSignBit = 0x80000000;
constexpr uint32_t kFloatOne = 0x3f800000;
constexpr unsigned kIdentitySwizzle = 0b11'10'01'00;
constexpr int64_t kEvenLanes = 0b10'00'10'00;
constexpr int64_t kOddLanes = 0b11'01'11'01;

enum class Gives : uint8_t { Unknown, First, Zero, Ones };

// What `x op y` gives when y is zero, all ones or x, and whether `(x op c) op d` is `x op (c op d)`.
struct Algebra {
    Gives with_zero = Gives::Unknown;
    Gives with_ones = Gives::Unknown;
    Gives with_itself = Gives::Unknown;
    bool associative = false;
};

constexpr Algebra algebra_of(Op op) {
    using enum Gives;
    switch (op) {
    case Op::s_add:
    case Op::iadd:
    case Op::add16: return {First, Unknown, Unknown, true};
    case Op::s_sub:
    case Op::isub:
    case Op::sub16: return {First, Unknown, Zero};
    case Op::s_mul:
    case Op::imul:
    case Op::mul16: return {Zero, Unknown, Unknown, true};
    case Op::s_and:
    case Op::s_umin:
    case Op::mask_and:
    case Op::iand:
    case Op::umin: return {Zero, First, First, true};
    case Op::s_or:
    case Op::mask_or:
    case Op::ior:
    case Op::umax: return {First, Ones, First, true};
    case Op::s_xor:
    case Op::mask_xor:
    case Op::ixor: return {First, Unknown, Zero, true};
    case Op::mask_and_not:
    case Op::and_not: return {First, Zero, Zero};
    case Op::s_shl:
    case Op::s_shr:
    case Op::s_sar:
    case Op::shl:
    case Op::shr:
    case Op::sar: return {First};
    case Op::imin:
    case Op::imax: return {Unknown, Unknown, First, true};
    case Op::ieq: return {Unknown, Unknown, Ones};
    case Op::ilt:
    case Op::s_ne:
    case Op::s_slt: return {Unknown, Unknown, Zero};
    case Op::s_ult: return {Zero, Unknown, Zero};
    default: return {};
    }
}

} // namespace

Id Folder::simplify(const Instr& instr) {
    if (const Id simpler = simplify_by_algebra(instr))
        return simpler;
    if (instr.type == Type::Scalar)
        return simplify_scalar(instr);
    if (instr.type == Type::Mask)
        return simplify_mask(instr);
    if (instr.op == Op::select)
        return simplify_select(instr);
    const Id simpler = simplify_float(instr);
    return simpler ? simpler : simplify_integer(instr);
}

Id Folder::simplify_by_algebra(const Instr& instr) {
    const Id a = instr.args[0];
    const Id b = instr.args[1];
    if (!b || (a != b && !function_[b].is_constant()))
        return 0;
    const Algebra algebra = algebra_of(instr.op);
    Gives gives = Gives::Unknown;
    if (a == b)
        gives = algebra.with_itself;
    else if (bits(b) == 0)
        gives = algebra.with_zero;
    else if (bits(b) == all_ones(function_[b].type))
        gives = algebra.with_ones;
    if (gives == Gives::First)
        return a;
    if (gives != Gives::Unknown)
        return constant(instr.type, gives == Gives::Zero ? 0 : all_ones(instr.type));

    const Instr inner = function_[a];
    if (a != b && algebra.associative && inner.op == instr.op && function_[inner.args[1]].is_constant())
        return add(instr.op, inner.args[0], add(instr.op, inner.args[1], b));
    return 0;
}

Id Folder::simplify_scalar(const Instr& instr) {
    const auto [a, b, c, unused] = instr.args;
    const std::optional<uint64_t> right = bits(b);
    switch (instr.op) {
    case Op::s_sub: return right ? add(Op::s_add, a, constant(Type::Scalar, -*right)) : 0;
    case Op::s_mul:
        if (right && std::has_single_bit(*right))
            return add(Op::s_shl, a, constant(Type::Scalar, std::countr_zero(*right)));
        return 0;
    case Op::s_select:
        if (bits(a))
            return bits(a) == 0 ? c : b;
        return b == c ? b : 0;
    case Op::any:
    case Op::all:
        if (const Id inverse = operand_of(Op::mask_not, a)) {
            const Id opposite = add(instr.op == Op::any ? Op::all : Op::any, inverse);
            return add(Op::s_eq, opposite, constant(Type::Scalar, 0));
        }
        return 0;
    case Op::first_lane:
        if (const Id scalar = operand_of(Op::splat, a))
            return add(Op::s_and, scalar, constant(Type::Scalar, all_ones(Type::Vector)));
        return 0;
    default: return 0;
    }
}

// Pushes mask_not outwards, until a select, a branch or a mask_and_not absorbs it.
Id Folder::simplify_mask(const Instr& instr) {
    const Id a = instr.args[0];
    const Id b = instr.args[1];
    const Id not_a = operand_of(Op::mask_not, a);
    const Id not_b = operand_of(Op::mask_not, b);
    switch (instr.op) {
    case Op::mask_not: return not_a;
    case Op::mask_and:
        if (not_b)
            return add(Op::mask_and_not, a, not_b);
        return not_a ? add(Op::mask_and_not, b, not_a) : 0;
    case Op::mask_and_not:
        if (bits(a) == 0)
            return a;
        if (bits(a) == function_.full_mask())
            return add(Op::mask_not, b);
        if (not_b)
            return add(Op::mask_and, a, not_b);
        return not_a ? add(Op::mask_not, add(Op::mask_or, not_a, b)) : 0;
    case Op::mask_or:
        if (not_b)
            return add(Op::mask_not, add(Op::mask_and_not, not_b, a));
        return not_a ? add(Op::mask_not, add(Op::mask_and_not, not_a, b)) : 0;
    case Op::mask_xor: return bits(b) == function_.full_mask() ? add(Op::mask_not, a) : 0;
    case Op::sign_mask: return operand_of(Op::mask_to_vector, a);
    case Op::bits_to_mask: return operand_of(Op::mask_to_bits, a);
    case Op::ilt: return bits(b) == 0 ? add(Op::sign_mask, a) : 0;
    case Op::ieq:
        if (const Id mask = operand_of(Op::mask_to_vector, a); mask && bits(b) == 0)
            return add(Op::mask_not, mask);
        return 0;
    default: return 0;
    }
}

Id Folder::simplify_select(const Instr& instr) {
    const auto [mask, on, off, unused] = instr.args;
    if (on == off)
        return on;
    if (const std::optional<uint64_t> lanes = bits(mask)) {
        Instr blend(Op::blend, off, on);
        blend.imm = static_cast<int64_t>(*lanes);
        return add(blend);
    }
    if (const Id inverse = operand_of(Op::mask_not, mask))
        return add(Op::select, inverse, off, on);
    if (operand_of(Op::select, on) == mask)
        return add(Op::select, mask, function_[on].args[1], off);
    if (operand_of(Op::select, off) == mask)
        return add(Op::select, mask, on, function_[off].args[2]);
    return bits(on) == all_ones(Type::Vector) && bits(off) == 0 ? add(Op::mask_to_vector, mask) : 0;
}

Id Folder::negated(Id id) const {
    const Id operand = operand_of(Op::ixor, id);
    return operand && bits(function_[id].args[1]) == kSignBit ? operand : 0;
}

Id Folder::simplify_float(const Instr& instr) {
    const auto [a, b, c, unused] = instr.args;
    switch (instr.op) {
    case Op::fadd:
        if (bits(b) == kSignBit)
            return a;
        if (negated(b))
            return add(Op::fsub, a, negated(b));
        return negated(a) ? add(Op::fsub, b, negated(a)) : 0;
    case Op::fsub:
        if (bits(b) == 0)
            return a;
        return negated(b) ? add(Op::fadd, a, negated(b)) : 0;
    case Op::fmul:
    case Op::fdiv: return bits(b) == kFloatOne ? a : 0;
    case Op::fma:
    case Op::fnma: {
        const Op opposite = instr.op == Op::fma ? Op::fnma : Op::fma;
        if (bits(b) == kFloatOne)
            return add(instr.op == Op::fma ? Op::fadd : Op::fsub, c, a);
        if (negated(a))
            return add(opposite, negated(a), b, c);
        if (negated(b))
            return add(opposite, a, negated(b), c);
        return instr.op == Op::fma && negated(c) ? add(Op::fms, a, b, negated(c)) : 0;
    }
    default: return 0;
    }
}

Id Folder::simplify_integer(const Instr& instr) {
    const Id a = instr.args[0];
    const Id b = instr.args[1];
    const std::optional<uint64_t> right = bits(b);
    switch (instr.op) {
    case Op::imul:
        if (right && std::has_single_bit(*right))
            return add(Op::shl, a, constant(Type::Vector, std::countr_zero(*right)));
        return 0;
    case Op::iand:
        // The mask keeps every bit that the shift left.
        if (right && function_[a].op == Op::shr) {
            const uint64_t count = bits(function_[a].args[1]).value_or(0);
            return count < 32 && (all_ones(Type::Vector) >> count & ~*right) == 0 ? a : 0;
        }
        return 0;
    case Op::shl16:
    case Op::shr16:
    case Op::sar16: return instr.imm == 0 ? a : 0;
    case Op::quad_swizzle: {
        const Instr& source = function_[a];
        const bool uniform =
            source.op == Op::splat || (source.op == Op::load_splat && source.bytes == kLaneBytes);
        return uniform || instr.imm == kIdentitySwizzle ? a : 0;
    }
    case Op::zip_low32:
    case Op::zip_high32: {
        // It undoes the parting of two vectors into their even and their odd lanes.
        const Instr& even = function_[a];
        const Instr& odd = function_[b];
        const bool were_parted = even.op == Op::quad_shuffle && odd.op == Op::quad_shuffle &&
                                 even.args == odd.args && even.imm == kEvenLanes && odd.imm == kOddLanes;
        return were_parted ? even.args[instr.op == Op::zip_high32] : 0;
    }
    case Op::blend:
        if (instr.imm == 0 || a == b)
            return a;
        return static_cast<uint64_t>(instr.imm) == function_.full_mask() ? b : 0;
    default: return 0;
    }
}

} // namespace tepui::cpu::simd
