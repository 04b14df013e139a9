#include "drivers/vc4/compiler/translator.h"
#include "util/log.h"

#include <algorithm>
#include <numbers>

namespace tepui::vc4 {

namespace {

using enum ir::Op;

constexpr std::pair<ir::Op, AddOp> kAdderOps[] = {
    {fadd, AddOp::Fadd},    {fsub, AddOp::Fsub}, {fmin, AddOp::Fmin}, {fmax, AddOp::Fmax},
    {fabs, AddOp::Fmaxabs}, {f2i, AddOp::Ftoi},  {f2u, AddOp::Ftoi},  {i2f, AddOp::Itof},
    {u2f, AddOp::Itof},     {iadd, AddOp::Add},  {isub, AddOp::Sub},  {imin, AddOp::Min},
    {imax, AddOp::Max},     {inot, AddOp::Not},  {iand, AddOp::And},  {ior, AddOp::Or},
    {ixor, AddOp::Xor},     {ishl, AddOp::Shl},  {ishr, AddOp::Asr},  {ushr, AddOp::Shr},
};

// A comparison is a subtraction, and a condition on its flags.
struct Comparison {
    ir::Op op;
    AddOp subtraction;
    Condition condition;
};

constexpr Comparison kComparisons[] = {
    {feq, AddOp::Fsub, Condition::Zero},     {fne, AddOp::Fsub, Condition::NotZero},
    {flt, AddOp::Fsub, Condition::Negative}, {fge, AddOp::Fsub, Condition::NotNegative},
    {ieq, AddOp::Sub, Condition::Zero},      {ine, AddOp::Sub, Condition::NotZero},
    {ilt, AddOp::Sub, Condition::Negative},  {ige, AddOp::Sub, Condition::NotNegative},
    {ult, AddOp::Sub, Condition::Carry},     {uge, AddOp::Sub, Condition::NoCarry},
};

const Comparison* find_comparison(ir::Op op) {
    const Comparison* found = std::ranges::find(kComparisons, op, &Comparison::op);
    return found == std::end(kComparisons) ? nullptr : found;
}

constexpr float kTurnsPerRadian = std::numbers::inv_pi_v<float> / 2;

} // namespace

// A comparison is made again where it is used, so its boolean is usually dead.
Condition Translator::test(ir::Value boolean) {
    if (boolean->op == inot)
        return inverse(test(boolean->source(0)));
    if (flags_owner == boolean)
        return tested_;
    const Comparison* comparison = find_comparison(boolean->op);
    if (comparison)
        set_flags(comparison->subtraction, get(boolean->source(0)), get(boolean->source(1)));
    else
        set_flags(AddOp::Or, get(boolean), get(boolean));
    flags_owner = boolean;
    return tested_ = comparison ? comparison->condition : Condition::NotZero;
}

Operand Translator::arithmetic(const ir::Instr& instr) {
    const Operand a = get(instr.source_count ? instr.source(0) : nullptr);
    const Operand b = instr.source_count > 1 ? get(instr.source(1)) : a;
    for (const auto& [op, adder_op] : kAdderOps) {
        if (op == instr.op)
            return alu(adder_op, a, b);
    }
    if (find_comparison(instr.op))
        return select(test(const_cast<ir::Value>(&instr)), literal(kTrue), literal(0));
    switch (instr.op) {
    case ir::Op::fmul: return fmul(a, b);
    case ffma: return fadd(fmul(a, b), get(instr.source(2)));
    case fneg: return fsub(number(0), a);
    case fdiv: return a == number(1) ? reciprocal(b) : fmul(a, reciprocal(b));
    case frsq: return reciprocal_root(a);
    case fsqrt: return fmul(a, reciprocal_root(a));
    case fexp2: return special(Write::Exp2, a);
    case flog2: return special(Write::Log2, a);
    case fpow: return power(a, b);
    case fsin: return sine_of_turns(fmul(a, number(kTurnsPerRadian)));
    case fcos: return sine_of_turns(fadd(fmul(a, number(kTurnsPerRadian)), number(0.25f)));
    case fsat: return saturate(a);
    case ftrunc: return truncate(a);
    case ffloor: return floor(a);
    case fceil: return ceil(a);
    case fround: return floor(fadd(a, number(0.5f)));
    case ffract: return fract(a);
    case fsign:
    case isign: return sign(a, instr.op == fsign);
    case ineg: return alu(AddOp::Sub, literal(0), a);
    case iabs: return alu(AddOp::Max, a, alu(AddOp::Sub, literal(0), a));
    case imul: return multiply_integers(a, b);
    case idiv:
    case udiv: return divide_integers(a, b);
    case irem:
    case umod: return alu(AddOp::Sub, a, multiply_integers(divide_integers(a, b), b));
    case umin:
    case umax:
        set_flags(AddOp::Sub, a, b);
        return select(instr.op == umin ? Condition::Carry : Condition::NoCarry, a, b);
    case bcsel: return select(test(instr.source(0)), b, get(instr.source(2)));
    case b2f: return select(test(instr.source(0)), number(1), number(0));
    case b2i: return select(test(instr.source(0)), literal(1), literal(0));
    case ddx: return derivative(a, 1);
    case ddy: return flips_y_ ? fsub(number(0), derivative(a, 2)) : derivative(a, 2);
    default:
        throw CompileError{strprintf("VideoCore IV cannot do %s", std::string(info(instr.op).name).c_str())};
    }
}

} // namespace tepui::vc4
