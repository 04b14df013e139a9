#include "drivers/intel/compiler/translator.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::intel {

using ir::Op;

namespace {

// Operations that are one instruction.
struct Direct {
    Op op;
    Opcode opcode;
    Type type;
    Condition condition = Condition::None;
    MathFunction function = MathFunction::None;
};

constexpr Direct math(Op op, MathFunction function) {
    return {op, Opcode::Math, Type::F, Condition::None, function};
}

constexpr Direct kDirect[] = {
    {Op::fadd, Opcode::Add, Type::F},
    {Op::fmul, Opcode::Mul, Type::F},
    {Op::ffloor, Opcode::Rndd, Type::F},
    {Op::fceil, Opcode::Rndu, Type::F},
    {Op::ftrunc, Opcode::Rndz, Type::F},
    {Op::fround, Opcode::Rnde, Type::F},
    {Op::ffract, Opcode::Frc, Type::F},
    {Op::iadd, Opcode::Add, Type::D},
    {Op::imul, Opcode::Mul, Type::D},
    {Op::inot, Opcode::Not, Type::UD},
    {Op::iand, Opcode::And, Type::UD},
    {Op::ior, Opcode::Or, Type::UD},
    {Op::ixor, Opcode::Xor, Type::UD},
    {Op::ishl, Opcode::Shl, Type::D},
    {Op::ishr, Opcode::Asr, Type::D},
    {Op::ushr, Opcode::Shr, Type::UD},
    {Op::bit_count, Opcode::Cbit, Type::UD},
    {Op::bit_reverse, Opcode::Bfrev, Type::UD},
    {Op::find_lsb, Opcode::Fbl, Type::UD},
    {Op::fmin, Opcode::Sel, Type::F, Condition::Less},
    {Op::fmax, Opcode::Sel, Type::F, Condition::GreaterEqual},
    {Op::imin, Opcode::Sel, Type::D, Condition::Less},
    {Op::imax, Opcode::Sel, Type::D, Condition::GreaterEqual},
    {Op::umin, Opcode::Sel, Type::UD, Condition::Less},
    {Op::umax, Opcode::Sel, Type::UD, Condition::GreaterEqual},
    math(Op::fsqrt, MathFunction::Sqrt),
    math(Op::frsq, MathFunction::Rsq),
    math(Op::fexp2, MathFunction::Exp),
    math(Op::flog2, MathFunction::Log),
    math(Op::fsin, MathFunction::Sin),
    math(Op::fcos, MathFunction::Cos),
    math(Op::fpow, MathFunction::Pow),
};

constexpr Direct kComparisons[] = {
    {Op::feq, Opcode::Cmp, Type::F, Condition::Equal},
    {Op::fne, Opcode::Cmp, Type::F, Condition::NotEqual},
    {Op::flt, Opcode::Cmp, Type::F, Condition::Less},
    {Op::fge, Opcode::Cmp, Type::F, Condition::GreaterEqual},
    {Op::ieq, Opcode::Cmp, Type::D, Condition::Equal},
    {Op::ine, Opcode::Cmp, Type::D, Condition::NotEqual},
    {Op::ilt, Opcode::Cmp, Type::D, Condition::Less},
    {Op::ige, Opcode::Cmp, Type::D, Condition::GreaterEqual},
    {Op::ult, Opcode::Cmp, Type::UD, Condition::Less},
    {Op::uge, Opcode::Cmp, Type::UD, Condition::GreaterEqual},
};

constexpr uint32_t kOne = std::bit_cast<uint32_t>(1.0f), kSign = 1u << 31;
constexpr unsigned kLongestConjunction = 16;
constexpr uint8_t kTopRow = 0b01000100, kBottomRow = 0b11101110; // of a quad, as swizzles

const Direct* find(std::span<const Direct> table, Op op) {
    const auto found = std::ranges::find(table, op, &Direct::op);
    return found == table.end() ? nullptr : &*found;
}

// The low part of each lane's word.
Operand narrowed(const Operand& operand, Type type) {
    const auto step = static_cast<uint8_t>(size_of(Type::UD) / size_of(type));
    return operand.is_scalar()
               ? retyped(operand, type)
               : region(retyped(operand, type), kLanesPerRegister * step, kLanesPerRegister, step);
}

Operand absolute(Operand operand) {
    operand.bits &= ~kSign;
    operand.absolute = operand.file != File::Immediate;
    operand.negated = false;
    return operand;
}

// Lists the comparisons that the value is the conjunction of, if nothing else needs them.
bool list_comparisons(ir::Value condition, std::vector<ir::Value>& found, unsigned depth = 0) {
    if ((depth && !condition->has_one_use()) || depth == kLongestConjunction)
        return false;
    if (condition->op == Op::iand)
        return list_comparisons(condition->source(0), found, depth + 1) &&
               list_comparisons(condition->source(1), found, depth + 1);
    found.push_back(condition);
    return find(kComparisons, condition->op) && found.size() <= kLongestConjunction;
}

bool is_tested(const ir::Instr& value) {
    for (const ir::Use* use = value.first_use; use; use = use->next) {
        if ((use->user->op == Op::if_ || use->user->op == Op::bcsel) && use == use->user->sources)
            return true;
    }
    return false;
}

} // namespace

// Each comparison after the first runs in the lanes where all before it held.
bool Translator::compare(ir::Value condition, const Operand& target) {
    std::vector<ir::Value> comparisons;
    if (condition->bit_size != 1 || !list_comparisons(condition, comparisons))
        return false;
    Predicate predicate = Predicate::None;
    for (ir::Value comparison : comparisons) {
        const Direct* entry = find(kComparisons, comparison->op);
        e_.compare(entry->condition, read(comparison->source(0), entry->type),
                   read(comparison->source(1), entry->type), target)
            .predicate = std::exchange(predicate, Predicate::Lane);
    }
    return true;
}

Operand Translator::choose(ir::Instr& instr) {
    const ir::Value condition = instr.source(0);
    Operand chosen = read(instr.source(1), Type::F), other = read(instr.source(2), Type::F);
    const bool has_modifiers = chosen.negated || chosen.absolute || other.negated || other.absolute;
    const Operand zero = immediate(0, Type::F);
    // Between two constants, a mask spares the register that one of them would need.
    if (chosen.file == File::Immediate && other == zero)
        return masked(read(condition, Type::UD), chosen.bits);
    if (other.file == File::Immediate && chosen == zero)
        return e_.compute(Opcode::And,
                          {negated(e_.in_register(read(condition, Type::UD))), immediate(other.bits)});
    if (test(condition))
        std::swap(chosen, other);
    const Type type = has_modifiers ? Type::F : Type::UD;
    return select(Condition::None, retyped(chosen, type), retyped(other, type));
}

// True is -1, and a conversion compacts where the bits of 1.0 would not.
Operand Translator::masked(const Operand& condition, uint32_t bits) {
    if (bits != kOne)
        return e_.compute(Opcode::And, {condition, immediate(bits)});
    return e_.emit(Opcode::Mov, e_.value(Type::F), {negated(retyped(condition, Type::D))}).target;
}

Operand Translator::function(MathFunction which, std::initializer_list<Operand> sources) {
    const Operand result = e_.compute(Opcode::Math, sources);
    e_.last().function = which;
    return result;
}

// Without a condition, f0.0 chooses.
Operand Translator::select(Condition condition, const Operand& first, const Operand& second) {
    const bool swaps = first.file == File::Immediate;
    const Operand result = e_.compute(Opcode::Sel, {swaps ? second : first, swaps ? first : second});
    e_.last().condition = condition;
    if (condition == Condition::None) {
        e_.last().predicate = Predicate::Lane;
        e_.last().inverts = swaps;
    }
    return result;
}

Operand Translator::high_product(ir::Instr& instr, Type type, Type wide_type) {
    const Operand products = region(e_.registers(2 * e_.value_registers, wide_type), 4, 4, 1),
                  result = e_.value();
    e_.emit_narrow({{.opcode = Opcode::Mul,
                     .target = products,
                     .sources = {read(instr.source(0), type), read(instr.source(1), type)}}});
    e_.emit_narrow({{.opcode = Opcode::Mov,
                     .target = result,
                     .sources = {region(shifted(retyped(products, Type::UD), sizeof(uint32_t)), 8, 4, 2)}}});
    return result;
}

Operand Translator::derivative(const ir::Intrinsic& instr) {
    const Operand source = read(instr.source(0), Type::F);
    if (source.is_scalar())
        return immediate(0);
    if (instr.op == Op::ddy && instr.imm.fine) {
        Operand top = region(source, 4, 4, 1), bottom = top;
        top.swizzle = kTopRow;
        bottom.swizzle = kBottomRow;
        e_.compute(Opcode::Add, {bottom, negated(top)});
        e_.last().in_vectors = true;
        return e_.last().target;
    }
    const uint8_t width = instr.imm.fine ? 2 : 4;
    const Operand first = region(source, width, width, 0);
    return e_.compute(Opcode::Add, {shifted(first, instr.op == Op::ddx ? sizeof(float) : 2 * sizeof(float)),
                                    negated(first)});
}

Operand Translator::conversion(ir::Instr& instr) {
    const ir::Value source = instr.source(0);
    const auto convert = [&](Type to, const Operand& from) {
        return e_.emit(Opcode::Mov, e_.value(to), {from}).target;
    };
    const auto extended = [&] {
        const Type type = source->bit_size == 8 ? Type::B : Type::W;
        return source->bit_size == 32
                   ? read(source, Type::D)
                   : convert(Type::D, narrowed(e_.in_register(read(source, Type::UD)), type));
    };
    switch (instr.op) {
    case Op::b2f: return masked(read(source, Type::UD), kOne);
    case Op::b2i: return masked(read(source, Type::UD), 1);
    case Op::f2i: return convert(Type::D, read(source, Type::F));
    case Op::f2u: return convert(Type::UD, read(source, Type::F));
    case Op::i2f: return convert(Type::F, extended());
    case Op::u2f: return convert(Type::F, read(source, Type::UD));
    case Op::i2i: return extended();
    case Op::u2u: return read(source, Type::UD);
    case Op::f2f: {
        if (instr.bit_size > source->bit_size)
            return convert(Type::F, narrowed(e_.in_register(read(source, Type::UD)), Type::HF));
        if (instr.bit_size == source->bit_size)
            return read(source, Type::F);
        const Operand halves = e_.value();
        e_.emit_narrow({{.opcode = Opcode::Mov,
                         .target = narrowed(halves, Type::HF),
                         .sources = {e_.in_register(read(source, Type::F))}}});
        return halves;
    }
    default: refuse(instr);
    }
}

Operand Translator::integer_arithmetic(ir::Instr& instr) {
    const auto source = [&](unsigned index, Type type = Type::D) { return read(instr.source(index), type); };
    switch (instr.op) {
    case Op::isub: return e_.compute(Opcode::Add, {source(0), negated(source(1))});
    case Op::ineg: return e_.compute(Opcode::Mov, {negated(source(0))});
    case Op::iabs: return e_.compute(Opcode::Mov, {absolute(e_.in_register(source(0)))});
    case Op::isign:
        return select(Condition::Less, select(Condition::GreaterEqual, source(0), immediate(-1, Type::D)),
                      immediate(1, Type::D));
    case Op::find_msb:
        return e_.compute(Opcode::Add,
                          {negated(retyped(e_.compute(Opcode::Lzd, {source(0, Type::UD)}), Type::D)),
                           immediate(31, Type::D)});
    case Op::imul_high: return high_product(instr, Type::D, Type::Q);
    case Op::umul_high: return high_product(instr, Type::UD, Type::UQ);
    case Op::idiv:
    case Op::irem:
    case Op::udiv:
    case Op::umod: {
        const Type type = instr.op == Op::idiv || instr.op == Op::irem ? Type::D : Type::UD;
        const Operand result = e_.value(type);
        e_.emit_narrow({{.opcode = Opcode::Math,
                         .function = instr.op == Op::idiv || instr.op == Op::udiv ? MathFunction::Quotient
                                                                                  : MathFunction::Remainder,
                         .target = result,
                         .sources = {source(0, type), source(1, type)}}});
        return result;
    }
    default: return conversion(instr);
    }
}

Operand Translator::float_arithmetic(ir::Instr& instr) {
    const auto source = [&](unsigned index) { return read(instr.source(index), Type::F); };
    switch (instr.op) {
    case Op::fneg: return negated(source(0));
    case Op::fabs: return absolute(source(0));
    case Op::fsub: return e_.compute(Opcode::Add, {source(0), negated(source(1))});
    case Op::ffma: return e_.compute(Opcode::Mad, {source(2), source(0), source(1)});
    case Op::fdiv:
        return source(0) == immediate(kOne, Type::F) ? function(MathFunction::Inv, {source(1)})
                                                     : function(MathFunction::Fdiv, {source(0), source(1)});
    case Op::fsat:
        e_.compute(Opcode::Mov, {e_.in_register(source(0))});
        e_.last().saturates = true;
        return e_.last().target;
    case Op::fsign: {
        const Operand sign = e_.compute(Opcode::And, {read(instr.source(0), Type::UD), immediate(kSign)});
        const Operand unit = e_.compute(Opcode::Or, {sign, immediate(kOne)});
        tested_ = nullptr;
        e_.compare(Condition::NotEqual, source(0), immediate(0, Type::F));
        return select(Condition::None, unit, immediate(0));
    }
    case Op::bcsel: return choose(instr);
    default: return integer_arithmetic(instr);
    }
}

Operand Translator::arithmetic(ir::Instr& instr) {
    Operand result;
    // A later test may compare again, and leave this one unused.
    if (instr.bit_size == 1 && compare(&instr, result = e_.value())) {
        tested_ = &instr;
        return result;
    }
    if (const Direct* entry = find(kDirect, instr.op)) {
        const Operand first = read(instr.source(0), entry->type);
        if (instr.source_count == 1)
            result = e_.compute(entry->opcode, {first});
        else if (entry->opcode == Opcode::Sel)
            result = select(entry->condition, first, read(instr.source(1), entry->type));
        else
            result = e_.compute(entry->opcode, {first, read(instr.source(1), entry->type)});
        e_.last().function = entry->function;
        if (instr.bit_size == 1 && instr.source_count == 2 && is_logic(entry->opcode) && is_tested(instr)) {
            e_.last().condition = Condition::NotEqual;
            tested_ = &instr;
        }
    } else {
        result = float_arithmetic(instr);
    }
    const bool is_narrow = instr.bit_size > 1 && instr.bit_size < 32;
    return is_narrow ? e_.compute(Opcode::And, {retyped(e_.without_modifiers(result), Type::UD),
                                                immediate(low_bits(instr.bit_size))})
                     : result;
}

} // namespace tepui::intel
