#include "compiler/backend/integer_arithmetic.h"

#include "compiler/ir/rewrite.h"

#include <algorithm>

namespace tepui::compiler::backend {
namespace {

using namespace ir;

// Both estimates fall short by less than 2^-19 of the quotient, so after the second at most one is missing.
Value divide(Builder& b, Value dividend, Value divisor, bool wants_remainder) {
    const Value reciprocal = b.fmul(b.fdiv(b.imm_float(1), b.u2f(divisor)), b.imm_float(1 - 0x1p-20));
    const Value first = b.f2u(b.fmul(b.u2f(dividend), reciprocal));
    const Value rest = b.isub(dividend, b.imul(first, divisor));
    const Value second = b.f2u(b.fmul(b.u2f(rest), reciprocal));
    const Value remainder = b.isub(rest, b.imul(second, divisor));
    const Value result = wants_remainder ? b.umin(remainder, b.isub(remainder, divisor))
                                         : b.iadd(b.iadd(first, second), b.b2i(b.uge(remainder, divisor)));
    return b.bcsel(b.ieq(divisor, b.imm(0)), b.imm(0), result);
}

Value divide_signed(Builder& b, Value dividend, Value divisor, bool wants_remainder) {
    const Value sign = b.ishr(wants_remainder ? dividend : b.ixor(dividend, divisor), b.imm(31));
    return b.isub(b.ixor(divide(b, b.iabs(dividend), b.iabs(divisor), wants_remainder), sign), sign);
}

Value high_product(Builder& b, Value x, Value y) {
    const auto low = [&](Value word) { return b.iand(word, b.imm(UINT16_MAX)); };
    const auto high = [&](Value word) { return b.ushr(word, b.imm(16)); };
    const Value first = b.iadd(b.imul(high(x), low(y)), high(b.imul(low(x), low(y))));
    const Value second = b.iadd(b.imul(low(x), high(y)), low(first));
    return b.iadd(b.imul(high(x), high(y)), b.iadd(high(first), high(second)));
}

Value signed_high_product(Builder& b, Value x, Value y) {
    const auto if_negative = [&](Value word, Value other) { return b.iand(b.ishr(word, b.imm(31)), other); };
    return b.isub(high_product(b, x, y), b.iadd(if_negative(x, y), if_negative(y, x)));
}

// Combines the two halves of each field of 2 bits, then of 4, and so on.
Value combine_halves(Builder& b, Value word, bool exchanges) {
    for (unsigned width = 1; width < 32; width *= 2) {
        const Value mask = b.imm(UINT32_MAX / ((1u << width) + 1));
        const Value low = b.iand(word, mask), high = b.iand(b.ushr(word, b.imm(width)), mask);
        word = b.iadd(exchanges ? b.ishl(low, b.imm(width)) : low, high);
    }
    return word;
}

Value expand(Builder& b, const Instr& instr) {
    const Value x = instr.source(0), y = instr.source(instr.source_count - 1);
    switch (instr.op) {
    case Op::udiv:
    case Op::umod: return divide(b, x, y, instr.op == Op::umod);
    case Op::idiv:
    case Op::irem: return divide_signed(b, x, y, instr.op == Op::irem);
    case Op::umul_high: return high_product(b, x, y);
    case Op::imul_high: return signed_high_product(b, x, y);
    case Op::bit_count:
    case Op::bit_reverse: return combine_halves(b, x, instr.op == Op::bit_reverse);
    case Op::find_lsb: return b.find_msb(b.iand(x, b.ineg(x)));
    default: return nullptr;
    }
}

} // namespace

bool expand_integer_arithmetic(Shader& shader, std::span<const Op> lacking) {
    return rewrite_instrs(shader, [&](Builder& b, Instr* instr) {
        if (!std::ranges::count(lacking, instr->op) || instr->source(0)->bit_size != 32)
            return false;
        b.move_before(instr);
        b.exact = true;
        const Value result = expand(b, *instr);
        if (result)
            replace(instr, result);
        return result != nullptr;
    });
}

} // namespace tepui::compiler::backend
