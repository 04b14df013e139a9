#include "compiler/ir/rewrite.h"
#include "compiler/opt/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

// Granlund and Montgomery's method: the reciprocal has 33 bits, of which the highest is added separately.
Value unsigned_quotient(Builder& b, Value dividend, uint32_t divisor) {
    const unsigned bits = std::bit_width(divisor - 1);
    if (std::has_single_bit(divisor))
        return b.ushr(dividend, b.imm(bits));
    const uint64_t reciprocal = (((uint64_t{1} << bits) - divisor) << 32) / divisor + 1;
    const Value high = b.umul_high(dividend, b.imm(reciprocal));
    const Value gap = b.isub(dividend, high);
    const Value sum = b.iadd(high, b.ushr(gap, b.imm(1)));
    return b.ushr(sum, b.imm(bits - 1));
}

Value signed_quotient(Builder& b, Value dividend, uint32_t divisor) {
    const bool is_negative = static_cast<int32_t>(divisor) < 0;
    const Value size = unsigned_quotient(b, b.iabs(dividend), is_negative ? -divisor : divisor);
    const Value sign = b.ishr(dividend, b.imm(31));
    const Value flipped = b.ixor(size, sign);
    return is_negative ? b.isub(sign, flipped) : b.isub(flipped, sign);
}

} // namespace

bool divide_by_constants(Shader& shader) {
    return rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        const bool is_signed = instr->op == Op::idiv || instr->op == Op::irem;
        if (!is_signed && instr->op != Op::udiv && instr->op != Op::umod)
            return false;
        const uint32_t divisor = constant_bits(instr->source(1)).value_or(0);
        if (instr->bit_size != 32 || instr->components != 1 || divisor == 0)
            return false;
        const Value dividend = instr->source(0);
        b.move_before(instr);
        Value result = (is_signed ? signed_quotient : unsigned_quotient)(b, dividend, divisor);
        if (instr->op == Op::irem || instr->op == Op::umod)
            result = b.isub(dividend, b.imul(result, instr->source(1)));
        replace(instr, result);
        return true;
    });
}

} // namespace tepui::compiler
