#include "drivers/freedreno/compiler/translator.h"

#include "compiler/ir/builder.h"
#include "drivers/gpu_base/compile_error.h"

namespace tepui::freedreno {

using ir::Op;
using enum Operation;

namespace {

constexpr uint64_t kLargestHalfWord = 0xffff;

// Those that are one instruction, with its form for halves if that differs.
constexpr struct {
    Op op;
    Operation full;
    Operation half = full;
} kDirect[] = {{Op::fsign, SignF},
               {Op::ffloor, Floor},
               {Op::fceil, Ceil},
               {Op::ftrunc, Truncate},
               {Op::fround, Round},
               {Op::fsqrt, Root},
               {Op::fsin, Sine},
               {Op::fcos, Cosine},
               {Op::frsq, InverseRoot, InverseRoot16},
               {Op::fexp2, Exp2, Exp16},
               {Op::flog2, Log2, Log16},
               {Op::fadd, AddF},
               {Op::fmul, MulF},
               {Op::fmin, MinF},
               {Op::fmax, MaxF},
               {Op::ffma, MadF32, MadF16},
               {Op::iadd, AddU},
               {Op::isub, SubU},
               {Op::imin, MinS},
               {Op::imax, MaxS},
               {Op::umin, MinU},
               {Op::umax, MaxU},
               {Op::iand, And},
               {Op::ior, Or},
               {Op::ixor, Xor},
               {Op::ishl, ShiftLeft},
               {Op::ishr, ShiftSigned},
               {Op::ushr, ShiftRight},
               {Op::bit_reverse, Reverse}};

Operand negated(Operand value) {
    value.negate = !value.negate;
    return value;
}

bool fits_half_word(ir::Value value) {
    if (const std::optional<uint64_t> bits = ir::constant_bits(value))
        return *bits <= kLargestHalfWord;
    if (value->op == Op::ushr)
        return ir::constant_bits(value->source(1)).value_or(0) % 32 >= 16;
    if (value->op == Op::iand || value->op == Op::umin)
        return fits_half_word(value->source(0)) || fits_half_word(value->source(1));
    return value->op == Op::b2i;
}

// Such a boolean can be a half itself.
bool only_selects_halves(const ir::Instr& condition) {
    for (const ir::Use* use = condition.first_use; use; use = use->next) {
        if (use->user->op != Op::bcsel || use->user->bit_size != 16)
            return false;
    }
    return true;
}

DataType float_type(unsigned bit_size) {
    return bit_size == 16 ? DataType::F16 : DataType::F32;
}

DataType unsigned_type(unsigned bit_size) {
    return bit_size == 16 ? DataType::U16 : DataType::U32;
}

} // namespace

Instruction* Translator::sole_definition(ir::Value ir_value) {
    // These may be another value's registers.
    constexpr Op kAliases[] = {Op::fneg, Op::fabs, Op::f2f, Op::u2u, Op::i2i, Op::b2i};
    if (!ir_value->has_one_use() || !ir::is_alu(ir_value->op) || std::ranges::count(kAliases, ir_value->op))
        return nullptr;
    Instruction* definition = out_.definition_of(scalar(ir_value));
    const bool is_plain = definition && definition->info().kind == NumberKind::Float &&
                          !definition->is(Form::Special) && !definition->is_comparison() &&
                          definition->target.is_half == definition->sources[0].is_half;
    return is_plain ? definition : nullptr;
}

Operand Translator::saturate(ir::Value source) {
    Operand result = scalar(source);
    Instruction* definition = sole_definition(source);
    if (!definition) {
        result = out_.compute(MaxF, {result, float_literal(0, result.is_half)});
        definition = out_.definition_of(result);
    }
    definition->saturates = true;
    return result;
}

Operand Translator::resize_float(const ir::Instr& instr) {
    Operand source = scalar(instr.source(0));
    const bool is_half_result = instr.bit_size == 16;
    if (source.is_half == is_half_result)
        return source;
    if (source.kind == Operand::Constant && !instr.exact) {
        source.is_half = is_half_result;
        return source;
    }
    // A colour may leave as the half that it is made from.
    bool is_color = false;
    for (const ir::Use* use = instr.first_use; use; use = use->next)
        is_color |= shader_.stage == ir::Stage::Fragment && use->user->op == Op::store_output;
    Instruction* definition = instr.exact || is_color ? nullptr : sole_definition(instr.source(0));
    if (definition && definition->is(Form::Binary))
        return definition->target = out_.variable(is_half_result);
    // The modifiers of a float survive the conversion.
    Operand result = out_.convert({source.kind, source.number, source.is_half},
                                  float_type(instr.source(0)->bit_size), float_type(instr.bit_size));
    result.negate = source.negate;
    result.absolute = source.absolute;
    return result;
}

void Translator::compare(const Operand& target, const ir::Instr& comparison) {
    using enum Condition;
    // In the order of the IR's opcodes, from feq.
    constexpr std::pair<Operation, Condition> kComparisons[] = {
        {CompareF, Equal}, {CompareF, NotEqual},    {CompareF, Less}, {CompareF, GreaterEqual},
        {CompareS, Equal}, {CompareS, NotEqual},    {CompareS, Less}, {CompareS, GreaterEqual},
        {CompareU, Less},  {CompareU, GreaterEqual}};
    const auto [operation, condition] =
        kComparisons[static_cast<size_t>(comparison.op) - static_cast<size_t>(Op::feq)];
    out_.compute_into(target, operation, {scalar(comparison.source(0)), scalar(comparison.source(1))},
                      condition);
}

Operand Translator::select(const ir::Instr& instr) {
    Operand condition = scalar(instr.source(0));
    if (instr.bit_size == 16 && !condition.is_half)
        condition = out_.convert(condition, DataType::U32, DataType::U16);
    return out_.compute(instr.bit_size == 16 ? Select16 : Select32,
                        {scalar(instr.source(1)), condition, scalar(instr.source(2))});
}

// The hardware multiplies halves of words.
Operand Translator::multiply(ir::Value x, ir::Value y) {
    Operand product = out_.compute(MulLow, {scalar(x), scalar(y)});
    if (!fits_half_word(y))
        product = out_.compute(MadHigh, {scalar(x), scalar(y), product});
    if (!fits_half_word(x))
        product = out_.compute(MadHigh, {scalar(y), scalar(x), product});
    return product;
}

// Counting the leading zeros of zero gives -1.
Operand Translator::search_bits(const ir::Instr& instr) {
    const Operand x = scalar(instr.source(0));
    if (instr.op == Op::find_lsb)
        return out_.compute(LeadingZeros, {out_.compute(Reverse, {x})});
    if (instr.op == Op::find_msb) {
        const Operand zeros = out_.compute(LeadingZeros, {x});
        return out_.compute(Select32, {out_.compute(SubU, {literal(31), zeros}), x, zeros});
    }
    const auto count = [&](const Operand& word) {
        return out_.compute(CountBits, {out_.convert(word, DataType::U32, DataType::U16)});
    };
    const Operand sum = out_.compute(AddU, {count(x), count(out_.compute(ShiftRight, {x, literal(16)}))});
    return out_.convert(sum, DataType::U16, DataType::U32);
}

Operand Translator::arithmetic(const ir::Instr& instr) {
    using enum DataType;
    const auto source = [&](unsigned index) { return scalar(instr.source(index)); };
    if (const auto* direct = std::ranges::find(kDirect, instr.op, [](const auto& row) { return row.op; });
        direct != std::end(kDirect)) {
        const Operation operation = instr.bit_size == 16 ? direct->half : direct->full;
        return instr.source_count == 1   ? out_.compute(operation, {source(0)})
               : instr.source_count == 2 ? out_.compute(operation, {source(0), source(1)})
                                         : out_.compute(operation, {source(0), source(1), source(2)});
    }
    if (instr.op >= Op::feq && instr.op <= Op::uge) {
        const Operand result = out_.variable(only_selects_halves(instr));
        compare(result, instr);
        return result;
    }
    switch (instr.op) {
    case Op::fneg: return negated(source(0));
    case Op::fabs: return {source(0).kind, source(0).number, source(0).is_half, 1, false, true};
    case Op::fsat: return saturate(instr.source(0));
    case Op::fsub: return out_.compute(AddF, {source(0), negated(source(1))});
    case Op::fdiv: return out_.compute(Reciprocal, {source(1)});
    case Op::ineg: return out_.compute(SubU, {literal(0), source(0)});
    case Op::iabs: {
        const Operand result = out_.compute(ModifyS, {out_.in_register(source(0))});
        out_.definition_of(result)->sources[0].absolute = true;
        return result;
    }
    case Op::imul: return multiply(instr.source(0), instr.source(1));
    case Op::inot:
        return instr.bit_size == 1 ? out_.compute(Xor, {source(0), literal(1)})
                                   : out_.compute(Not, {source(0)});
    case Op::bit_count:
    case Op::find_lsb:
    case Op::find_msb: return search_bits(instr);
    case Op::bcsel: return select(instr);
    case Op::f2f: return resize_float(instr);
    case Op::f2i: return out_.convert(source(0), F32, S32);
    case Op::f2u: return out_.convert(source(0), F32, U32);
    case Op::i2f: return out_.convert(source(0), S32, F32);
    case Op::u2f:
    case Op::b2f: return out_.convert(source(0), U32, float_type(instr.bit_size));
    case Op::b2i: return source(0);
    case Op::u2u:
        return out_.convert(source(0), unsigned_type(instr.source(0)->bit_size),
                            unsigned_type(instr.bit_size));
    default: throw gpu_base::CompileError{"the driver has no " + std::string(ir::info(instr.op).name)};
    }
}

} // namespace tepui::freedreno
