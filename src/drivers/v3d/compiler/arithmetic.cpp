#include "drivers/v3d/compiler/translator.h"
#include "util/bits.h"
#include "util/log.h"

#include <numbers>

namespace tepui::v3d {
namespace {

using ir::Op;

constexpr uint32_t kSign = 1u << 31;
// Shifts take their count modulo 32, and this one is a small constant.
constexpr uint32_t kBy31 = UINT32_MAX;

std::optional<Opcode> direct_opcode(Op op) {
    switch (op) {
    case Op::ffloor: return Opcode::FFloor;
    case Op::fceil: return Opcode::FCeil;
    case Op::ftrunc: return Opcode::FTruncate;
    case Op::fround: return Opcode::FRound;
    case Op::frsq: return Opcode::InverseRoot;
    case Op::fexp2: return Opcode::Exp2;
    case Op::flog2: return Opcode::Log2;
    case Op::fadd: return Opcode::FAdd;
    case Op::fsub: return Opcode::FSub;
    case Op::fmul: return Opcode::FMul;
    case Op::fmin: return Opcode::FMin;
    case Op::fmax: return Opcode::FMax;
    case Op::ineg: return Opcode::Negate;
    case Op::iadd: return Opcode::Add;
    case Op::isub: return Opcode::Sub;
    case Op::imin: return Opcode::Min;
    case Op::imax: return Opcode::Max;
    case Op::umin: return Opcode::UMin;
    case Op::umax: return Opcode::UMax;
    case Op::inot: return Opcode::Not;
    case Op::iand: return Opcode::And;
    case Op::ior: return Opcode::Or;
    case Op::ixor: return Opcode::Xor;
    case Op::ishl: return Opcode::ShiftLeft;
    case Op::ishr: return Opcode::ShiftSigned;
    case Op::ushr: return Opcode::ShiftRight;
    default: return std::nullopt;
    }
}

struct ComparisonForm {
    Op op;
    Opcode opcode;
    Test test;
    bool swaps;
    Condition holds;
};

constexpr ComparisonForm kComparisons[] = {
    {Op::feq, Opcode::FCompare, Test::Zero, false, Condition::IfA},
    {Op::fne, Opcode::FCompare, Test::Zero, false, Condition::IfNotA},
    {Op::flt, Opcode::FCompare, Test::Negative, false, Condition::IfA},
    {Op::fge, Opcode::FCompare, Test::Carry, true, Condition::IfA},
    {Op::ieq, Opcode::Sub, Test::Zero, false, Condition::IfA},
    {Op::ine, Opcode::Sub, Test::Zero, false, Condition::IfNotA},
    {Op::ilt, Opcode::Min, Test::Carry, true, Condition::IfA},
    {Op::ige, Opcode::Min, Test::Carry, true, Condition::IfNotA},
    {Op::ult, Opcode::Sub, Test::Carry, false, Condition::IfA},
    {Op::uge, Opcode::Sub, Test::Carry, false, Condition::IfNotA},
};

const ComparisonForm* comparison_of(ir::Value value) {
    for (const ComparisonForm& form : kComparisons) {
        if (form.op == value->op)
            return &form;
    }
    return nullptr;
}

// Whether anything but arithmetic on floats takes the value, and so could see the sign of a zero.
bool shows_bits(ir::Value value) {
    for (const ir::Use* use = value->first_use; use; use = use->next) {
        if (ir::info(use->user->op).source_kind != ir::ValueKind::Float)
            return true;
    }
    return false;
}

} // namespace

// A comparison is made again where it is used, so that its boolean is seldom needed.
Condition Translator::test(ir::Value condition) {
    if (condition->op == Op::inot)
        return test(condition->source(0)) == Condition::IfA ? Condition::IfNotA : Condition::IfA;
    if (const ComparisonForm* form = comparison_of(condition)) {
        e.test(form->opcode, form->test, operand(condition->source(form->swaps)),
               operand(condition->source(!form->swaps)));
        return form->holds;
    }
    e.test(Opcode::Move, Test::Zero, operand(condition));
    return Condition::IfNotA;
}

// Each half turn changes the sign.
Operand Translator::sine(Operand radians, bool is_cosine) {
    Operand half_turns = e.compute(Opcode::FMul, radians, e.number(std::numbers::inv_pi_v<float>));
    half_turns = is_cosine ? e.compute(Opcode::FAdd, half_turns, e.number(0.5f)) : half_turns;
    const Operand sign =
        e.compute(Opcode::ShiftLeft, e.compute(Opcode::ToNearestInt, half_turns), e.literal(kBy31));
    const Operand rest = e.compute(Opcode::FSub, half_turns, e.compute(Opcode::FRound, half_turns));
    return e.compute(Opcode::Xor, e.compute(Opcode::Sine, rest), sign);
}

Operand Translator::convert(const ir::Instr* instr) {
    const ir::Value source = instr->source(0);
    Operand value = operand(source);
    const unsigned from = source->bit_size;
    const bool is_from_float = instr->op == Op::f2f || instr->op == Op::f2i || instr->op == Op::f2u;
    if (from < 32 && is_from_float) {
        value = value.unpack == Unpack::None ? value : e.copy(value);
        value.unpack = Unpack::Low;
    } else if (from < 32 && (instr->op == Op::i2i || instr->op == Op::i2f)) {
        value = e.compute(Opcode::ShiftSigned, e.compute(Opcode::ShiftLeft, value, e.literal(-from)),
                          e.literal(-from));
    } else if (from < 32) {
        value = e.compute(Opcode::And, value, e.literal(low_bits(from)));
    }
    switch (instr->op) {
    case Op::f2i:
        return source->op == Op::fround ? e.compute(Opcode::ToNearestInt, operand(source->source(0)))
                                        : e.compute(Opcode::ToInt, value);
    case Op::f2u: return e.compute(Opcode::ToUint, value);
    case Op::i2f: value = e.compute(Opcode::FromInt, value); break;
    case Op::u2f: value = e.compute(Opcode::FromUint, value); break;
    case Op::f2f: break;
    default: return value;
    }
    return instr->bit_size == 16 ? e.compute(Opcode::PackHalves, value, value) : value;
}

Operand Translator::arithmetic(ir::Instr* instr) {
    if (instr->op >= Op::f2f && instr->op <= Op::u2u)
        return convert(instr);
    const bool is_narrow =
        instr->source_count && instr->source(0)->bit_size != 32 && instr->source(0)->bit_size != 1;
    if (instr->as<ir::Intrinsic>() || instr->components != 1 || is_narrow)
        throw CompileError{strprintf("V3D's compiler cannot do %s of this kind",
                                     std::string(ir::info(instr->op).name).c_str())};
    if (comparison_of(instr))
        return e.select(test(instr), e.literal(UINT32_MAX), e.literal(0));
    const ir::Value first = instr->source(0), last = instr->source(instr->source_count - 1);
    Operand a = operand(first);
    const Operand b = instr->source_count > 1 ? operand(instr->source(1)) : Operand{};
    // With a comparison, one conditional move does for the boolean and the operation.
    if (instr->op == Op::iand && comparison_of(last) && last->has_one_use())
        return e.select(test(last), a, e.literal(0));
    if (instr->op == Op::ior && comparison_of(last) && last->has_one_use())
        return e.select(test(last), e.literal(UINT32_MAX), a);
    if (const std::optional<Opcode> opcode = direct_opcode(instr->op))
        return e.compute(*opcode, a, b);
    switch (instr->op) {
    case Op::fneg:
        return instr->exact || shows_bits(instr) ? e.compute(Opcode::Xor, a, e.literal(kSign))
                                                 : e.compute(Opcode::FSub, e.number(0), a);
    case Op::fabs:
        a = a.unpack == Unpack::Low || a.unpack == Unpack::High ? e.copy(a) : a;
        return {a.kind, a.index, Unpack::Absolute};
    case Op::fsat: return e.compute(Opcode::FMin, e.compute(Opcode::FMax, a, e.number(0)), e.number(1));
    case Op::fsign: {
        const Operand one = e.compute(Opcode::Or, e.compute(Opcode::And, a, e.literal(kSign)), e.number(1));
        e.test(Opcode::FCompare, Test::Zero, a, e.number(0));
        return e.select(Condition::IfA, e.number(0), one);
    }
    case Op::ffract: return e.compute(Opcode::FSub, a, e.compute(Opcode::FFloor, a));
    case Op::fsqrt: return e.compute(Opcode::Reciprocal, e.compute(Opcode::InverseRoot, a));
    case Op::fsin:
    case Op::fcos: return sine(a, instr->op == Op::fcos);
    case Op::fpow: return e.compute(Opcode::Exp2, e.compute(Opcode::FMul, e.compute(Opcode::Log2, a), b));
    case Op::fdiv: {
        const Operand reciprocal = e.compute(Opcode::Reciprocal, b);
        return a == e.number(1) ? reciprocal : e.compute(Opcode::FMul, a, reciprocal);
    }
    case Op::ffma: return e.compute(Opcode::FAdd, e.compute(Opcode::FMul, a, b), operand(last));
    case Op::iabs: return e.compute(Opcode::Max, a, e.compute(Opcode::Negate, a));
    case Op::isign:
        return e.compute(Opcode::Min, e.compute(Opcode::Max, a, e.literal(UINT32_MAX)), e.literal(1));
    case Op::imul: return e.multiply(a, b);
    case Op::find_msb: return e.compute(Opcode::Sub, e.literal(31), e.compute(Opcode::LeadingZeros, a));
    case Op::bcsel: return e.select(test(first), b, operand(last));
    case Op::b2f:
    case Op::b2i: {
        const Operand one = instr->op == Op::b2f ? e.number(1) : e.literal(1);
        return comparison_of(first) ? e.select(test(first), one, e.literal(0))
                                    : e.compute(Opcode::And, a, one);
    }
    default: internal_error("%s has not been lowered for V3D", std::string(ir::info(instr->op).name).c_str());
    }
}

} // namespace tepui::v3d
