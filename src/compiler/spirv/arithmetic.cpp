#include "compiler/spirv/operands.h"

#include <algorithm>
#include <cmath>

namespace tepui::spirv {
namespace {

namespace library = ir::library;
using ir::Builder;
using ir::Op;

constexpr Class kBool = Class::Bool;
constexpr Class kInteger = Class::Integer;
constexpr Class kFloat = Class::Float;

template <Op op>
Value swapped(Builder& b, const Operands& x) {
    const Value sources[] = {x[1], x[0]};
    return b.alu(op, sources);
}

template <Op op>
Value direct(Builder& b, const Operands& x) {
    return b.alu(op, x.all());
}

// An unordered comparison is the opposite ordered one, negated. Only `exact` keeps the passes from undoing
// it.
template <VectorRule::Formula comparison>
Value negated(Builder& b, const Operands& x) {
    b.exact = true;
    return b.inot(comparison(b, x));
}

Value ordered_not_equal(Builder& b, const Operands& x) {
    b.exact = true;
    const Value less = b.flt(x[0], x[1]);
    return b.ior(less, b.flt(x[1], x[0]));
}

// Takes the divisor's sign.
Value signed_modulo(Builder& b, const Operands& x) {
    const Value zero = b.imm(0, x[0]->bit_size);
    const Value remainder = b.irem(x[0], x[1]);
    const Value signs_differ = b.ilt(b.ixor(remainder, x[1]), zero);
    const Value must_adjust = b.iand(signs_differ, b.ine(remainder, zero));
    return b.bcsel(must_adjust, b.iadd(remainder, x[1]), remainder);
}

Value float_remainder(Builder& b, const Operands& x) {
    b.exact = true;
    return b.fsub(x[0], b.fmul(x[1], b.ftrunc(b.fdiv(x[0], x[1]))));
}

// What would be a denormal half becomes a zero of the same sign.
Value quantize_to_half(Builder& b, const Operands& x) {
    constexpr double kSmallestNormalHalf = 0x1p-14;
    require(x[0]->bit_size == 32, "the operand does not have 32 bits");
    b.exact = true;
    const Value rounded = b.f2f(b.convert(Op::f2f, x[0], 16));
    const Value is_tiny = b.flt(b.fabs(x[0]), b.imm_float(kSmallestNormalHalf));
    return b.bcsel(is_tiny, b.iand(x[0], b.imm_float(-0.0)), rounded);
}

template <Op op, bool fine>
Value derivative(Builder& b, const Operands& x) {
    require(b.shader.stage == ir::Stage::Fragment, "only a fragment shader has derivatives");
    return b.intrinsic(op, x.all(), {.fine = fine}, x[0]->components, x[0]->bit_size);
}

template <bool fine>
Value width(Builder& b, const Operands& x) {
    require(b.shader.stage == ir::Stage::Fragment, "only a fragment shader has derivatives");
    return library::fwidth(b, x[0], fine);
}

constexpr VectorRule kRules[] = {
    {spv::OpFNegate, kFloat, Op::fneg},
    {spv::OpFAdd, kFloat, Op::fadd},
    {spv::OpFSub, kFloat, Op::fsub},
    {spv::OpFMul, kFloat, Op::fmul},
    {spv::OpFDiv, kFloat, Op::fdiv},
    {spv::OpFRem, kFloat, float_remainder},
    {spv::OpFMod, kFloat, library_call<library::mod>},
    {spv::OpDot, kFloat, library_call<library::dot>},
    {spv::OpQuantizeToF16, kFloat, quantize_to_half},

    {spv::OpSNegate, kInteger, Op::ineg},
    {spv::OpIAdd, kInteger, Op::iadd},
    {spv::OpISub, kInteger, Op::isub},
    {spv::OpIMul, kInteger, Op::imul},
    {spv::OpUDiv, kInteger, Op::udiv},
    {spv::OpSDiv, kInteger, Op::idiv},
    {spv::OpUMod, kInteger, Op::umod},
    {spv::OpSRem, kInteger, Op::irem},
    {spv::OpSMod, kInteger, signed_modulo},
    {spv::OpBitwiseOr, kInteger, Op::ior},
    {spv::OpBitwiseXor, kInteger, Op::ixor},
    {spv::OpBitwiseAnd, kInteger, Op::iand},
    {spv::OpNot, kInteger, Op::inot},
    {spv::OpBitReverse, kInteger, Op::bit_reverse},

    {spv::OpAny, kBool, library_call<library::any>},
    {spv::OpAll, kBool, library_call<library::all>},
    {spv::OpLogicalEqual, kBool, [](Builder& b, const Operands& x) { return b.inot(b.ixor(x[0], x[1])); }},
    {spv::OpLogicalNotEqual, kBool, Op::ixor},
    {spv::OpLogicalOr, kBool, Op::ior},
    {spv::OpLogicalAnd, kBool, Op::iand},
    {spv::OpLogicalNot, kBool, Op::inot},

    {spv::OpIEqual, kInteger, Op::ieq},
    {spv::OpINotEqual, kInteger, Op::ine},
    {spv::OpULessThan, kInteger, Op::ult},
    {spv::OpSLessThan, kInteger, Op::ilt},
    {spv::OpUGreaterThanEqual, kInteger, Op::uge},
    {spv::OpSGreaterThanEqual, kInteger, Op::ige},
    {spv::OpUGreaterThan, kInteger, swapped<Op::ult>},
    {spv::OpSGreaterThan, kInteger, swapped<Op::ilt>},
    {spv::OpULessThanEqual, kInteger, swapped<Op::uge>},
    {spv::OpSLessThanEqual, kInteger, swapped<Op::ige>},

    {spv::OpIsNan, kFloat, library_call<library::is_nan>},
    {spv::OpIsInf, kFloat, library_call<library::is_inf>},
    {spv::OpFOrdEqual, kFloat, Op::feq},
    {spv::OpFOrdNotEqual, kFloat, ordered_not_equal},
    {spv::OpFOrdLessThan, kFloat, Op::flt},
    {spv::OpFOrdGreaterThan, kFloat, swapped<Op::flt>},
    {spv::OpFOrdLessThanEqual, kFloat, swapped<Op::fge>},
    {spv::OpFOrdGreaterThanEqual, kFloat, Op::fge},
    {spv::OpFUnordEqual, kFloat, negated<ordered_not_equal>},
    {spv::OpFUnordNotEqual, kFloat, Op::fne},
    {spv::OpFUnordLessThan, kFloat, negated<direct<Op::fge>>},
    {spv::OpFUnordGreaterThan, kFloat, negated<swapped<Op::fge>>},
    {spv::OpFUnordLessThanEqual, kFloat, negated<swapped<Op::flt>>},
    {spv::OpFUnordGreaterThanEqual, kFloat, negated<direct<Op::flt>>},

    {spv::OpDPdx, kFloat, derivative<Op::ddx, false>},
    {spv::OpDPdy, kFloat, derivative<Op::ddy, false>},
    {spv::OpFwidth, kFloat, width<false>},
    {spv::OpDPdxCoarse, kFloat, derivative<Op::ddx, false>},
    {spv::OpDPdyCoarse, kFloat, derivative<Op::ddy, false>},
    {spv::OpFwidthCoarse, kFloat, width<false>},
    {spv::OpDPdxFine, kFloat, derivative<Op::ddx, true>},
    {spv::OpDPdyFine, kFloat, derivative<Op::ddy, true>},
    {spv::OpFwidthFine, kFloat, width<true>},
};

Value convert(Context& context, const Instruction& instruction, Op op, Class from, Class to) {
    const unsigned bit_size = context.result_vector(instruction, to)->bit_size;
    return context.b.convert(op, context.vector(instruction[0], from), bit_size);
}

// Where the nearest result lies on the wrong side, its neighbour is the one.
Value convert_float(Context& context, const Instruction& instruction) {
    Builder& b = context.b;
    const auto mode = context.decorations.of(instruction.result).get(spv::DecorationFPRoundingMode);
    b.exact |= mode.has_value();
    const Value nearest = convert(context, instruction, Op::f2f, kFloat, kFloat);
    if (mode.value_or(spv::FPRoundingModeRTE) == spv::FPRoundingModeRTE)
        return nearest;
    require(mode == spv::FPRoundingModeRTZ, "the rounding mode is neither RTE nor RTZ");
    const Value x = context.vector(instruction[0]);
    const Value is_too_far = b.flt(b.fabs(x), b.fabs(b.convert(Op::f2f, nearest, x->bit_size)));
    return b.isub(nearest, b.convert(Op::b2i, is_too_far, nearest->bit_size));
}

Value bitcast(Context& context, const Instruction& instruction) {
    const ir::Type* type = context.result_vector(instruction);
    const Value value = context.vector(instruction[0]);
    require(value->bit_size > 1 && type->bit_size > 1, "booleans have no bits");
    require(value->bit_size * value->components == type->bit_size * type->components,
            "the operand and the result differ in size");
    return library::bitcast(context.b, value, type->bit_size);
}

Value bit_count(Context& context, const Instruction& instruction) {
    const unsigned bit_size = context.result_vector(instruction, kInteger)->bit_size;
    const Value count = context.b.bit_count(context.vector(instruction[0], kInteger));
    return bit_size == count->bit_size ? count : context.b.convert(Op::u2u, count, bit_size);
}

Value shift(Context& context, const Instruction& instruction, Op op) {
    const Value base = context.vector(instruction[0], kInteger);
    const Value sources[] = {base, context.word(instruction[1], base->components)};
    return context.b.alu(op, sources);
}

Value bitfield(Context& context, const Instruction& instruction) {
    const bool is_insert = instruction.op == spv::OpBitFieldInsert;
    const Operands x(context, instruction, kInteger, 1 + is_insert);
    const Value offset = context.word(instruction[1 + is_insert]);
    const Value count = context.word(instruction[2 + is_insert]);
    if (is_insert)
        return library::bitfield_insert(context.b, x[0], x[1], offset, count);
    return library::bitfield_extract(context.b, x[0], offset, count,
                                     instruction.op == spv::OpBitFieldSExtract);
}

void extended_arithmetic(Context& context, const Instruction& instruction) {
    Builder& b = context.b;
    const Operands x(context, instruction, kInteger, 2);
    const auto define_with_flag = [&](Value low, Value flag) {
        define_pair(context, instruction, low, b.convert(Op::b2i, flag, low->bit_size));
    };
    if (instruction.op == spv::OpIAddCarry) {
        const Value sum = b.iadd(x[0], x[1]);
        return define_with_flag(sum, b.ult(sum, x[0]));
    }
    if (instruction.op == spv::OpISubBorrow) {
        const Value difference = b.isub(x[0], x[1]);
        return define_with_flag(difference, b.ult(x[0], x[1]));
    }
    const Value high = b.alu(instruction.op == spv::OpSMulExtended ? Op::imul_high : Op::umul_high, x.all());
    define_pair(context, instruction, b.imul(x[0], x[1]), high);
}

// An operand of a product, which must have the result's float size.
Matrix factor(Context& context, const Instruction& instruction, unsigned index, bool is_matrix) {
    const Id id = instruction[index];
    const Matrix result = is_matrix ? context.matrix(id) : Matrix{{context.vector(id, kFloat)}, 1};
    require(result.columns[0]->bit_size == context.value_type(instruction.type)->bit_size,
            "the operands differ in size");
    return result;
}

Matrix scale(Context& context, const Instruction& instruction) {
    Matrix result = factor(context, instruction, 0, instruction.op == spv::OpMatrixTimesScalar);
    const Value scalar = factor(context, instruction, 1, false).columns[0];
    require(scalar->components == 1, "the factor is not a scalar");
    for (unsigned index = 0; index < result.count; ++index)
        result.columns[index] = context.b.fmul(result.columns[index], scalar);
    return result;
}

Matrix multiply(Context& context, const Instruction& instruction, bool left_is_matrix, bool right_is_matrix) {
    const Matrix left = factor(context, instruction, 0, left_is_matrix);
    const Matrix right = factor(context, instruction, 1, right_is_matrix);
    if (!left_is_matrix && !right_is_matrix)
        return library::outer_product(context.b, left.columns[0], right.columns[0]);
    const unsigned inner = left_is_matrix ? left.count : left.columns[0]->components;
    require(inner == right.columns[0]->components, "the operands' inner dimensions differ");
    if (!left_is_matrix)
        return {{library::multiply(context.b, left.columns[0], right)}, 1};
    return library::multiply(context.b, left, right);
}

} // namespace

bool apply_rule(Context& context, const Instruction& instruction, std::span<const VectorRule> rules) {
    const auto rule = std::ranges::find(rules, instruction.info->value, &VectorRule::opcode);
    if (rule == rules.end())
        return false;
    const Operands x(context, instruction, rule->operands, instruction.info->required_operands);
    context.define_result(instruction,
                          rule->formula ? rule->formula(context.b, x) : context.b.alu(rule->op, x.all()));
    return true;
}

void translate_arithmetic(Context& context, const Instruction& instruction) {
    if (apply_rule(context, instruction, kRules))
        return;
    const auto define = [&](const auto& result) { context.define_result(instruction, result); };
    switch (instruction.op) {
    case spv::OpConvertFToU: return define(convert(context, instruction, Op::f2u, kFloat, kInteger));
    case spv::OpConvertFToS: return define(convert(context, instruction, Op::f2i, kFloat, kInteger));
    case spv::OpConvertSToF: return define(convert(context, instruction, Op::i2f, kInteger, kFloat));
    case spv::OpConvertUToF: return define(convert(context, instruction, Op::u2f, kInteger, kFloat));
    case spv::OpConvertPtrToU:
    case spv::OpConvertUToPtr:
    case spv::OpUConvert: return define(convert(context, instruction, Op::u2u, kInteger, kInteger));
    case spv::OpSConvert: return define(convert(context, instruction, Op::i2i, kInteger, kInteger));
    case spv::OpFConvert: return define(convert_float(context, instruction));
    case spv::OpBitcast: return define(bitcast(context, instruction));
    case spv::OpBitCount: return define(bit_count(context, instruction));
    case spv::OpShiftRightLogical: return define(shift(context, instruction, Op::ushr));
    case spv::OpShiftRightArithmetic: return define(shift(context, instruction, Op::ishr));
    case spv::OpShiftLeftLogical: return define(shift(context, instruction, Op::ishl));
    case spv::OpBitFieldInsert:
    case spv::OpBitFieldSExtract:
    case spv::OpBitFieldUExtract: return define(bitfield(context, instruction));
    case spv::OpIAddCarry:
    case spv::OpISubBorrow:
    case spv::OpUMulExtended:
    case spv::OpSMulExtended: return extended_arithmetic(context, instruction);
    case spv::OpVectorTimesScalar:
    case spv::OpMatrixTimesScalar: return define(scale(context, instruction));
    case spv::OpVectorTimesMatrix: return define(multiply(context, instruction, false, true));
    case spv::OpMatrixTimesVector: return define(multiply(context, instruction, true, false));
    case spv::OpMatrixTimesMatrix: return define(multiply(context, instruction, true, true));
    case spv::OpOuterProduct: return define(multiply(context, instruction, false, false));
    case spv::OpSDot:
    case spv::OpUDot:
    case spv::OpSUDot:
    case spv::OpSDotAccSat:
    case spv::OpUDotAccSat:
    case spv::OpSUDotAccSat: return translate_dot_product(context, instruction);
    case spv::OpSelect: return translate_select(context, instruction);
    default: fail_unsupported();
    }
}

} // namespace tepui::spirv
