#include "compiler/spirv/operands.h"

#include <spirv/unified1/GLSL.std.450.h>

namespace tepui::spirv {
namespace {

namespace library = ir::library;
using ir::Builder;
using ir::Op;

constexpr Class kInteger = Class::Integer;
constexpr Class kFloat = Class::Float;

// The IR's minimum and maximum give their second source if either is a NaN.
template <Op op>
Value ignoring_nan(Builder& b, Value x, Value y) {
    b.exact = true;
    const Value sources[] = {x, y};
    const Value chosen = b.alu(op, sources);
    return b.bcsel(library::is_nan(b, y), x, chosen);
}

Value clamp_ignoring_nan(Builder& b, const Operands& x) {
    return ignoring_nan<Op::fmin>(b, ignoring_nan<Op::fmax>(b, x[0], x[1]), x[2]);
}

Value shaped(Value value, unsigned components, unsigned bit_size) {
    if (value->components != components || value->bit_size != bit_size)
        fail("the operand does not have %u components of %u bits", components, bit_size);
    return value;
}

Value cross(Builder& b, const Operands& x) {
    return library::cross(b, shaped(x[0], 3, x[0]->bit_size), x[1]);
}

template <unsigned components, bool is_signed>
Value pack(Builder& b, const Operands& x) {
    return library::pack_normalized(b, shaped(x[0], components, 32), is_signed);
}

template <unsigned components, bool is_signed>
Value unpack(Builder& b, const Operands& x) {
    return library::unpack_normalized(b, shaped(x[0], 1, 32), components, is_signed);
}

// clang-format off
constexpr VectorRule kRules[] = {
    {GLSLstd450Round, kFloat, Op::fround},
    {GLSLstd450RoundEven, kFloat, Op::fround},
    {GLSLstd450Trunc, kFloat, Op::ftrunc},
    {GLSLstd450FAbs, kFloat, Op::fabs},
    {GLSLstd450SAbs, kInteger, Op::iabs},
    {GLSLstd450FSign, kFloat, Op::fsign},
    {GLSLstd450SSign, kInteger, Op::isign},
    {GLSLstd450Floor, kFloat, Op::ffloor},
    {GLSLstd450Ceil, kFloat, Op::fceil},
    {GLSLstd450Fract, kFloat, Op::ffract},
    {GLSLstd450Radians, kFloat, library_call<library::radians>},
    {GLSLstd450Degrees, kFloat, library_call<library::degrees>},
    {GLSLstd450Sin, kFloat, Op::fsin},
    {GLSLstd450Cos, kFloat, Op::fcos},
    {GLSLstd450Tan, kFloat, library_call<library::tan>},
    {GLSLstd450Asin, kFloat, library_call<library::asin>},
    {GLSLstd450Acos, kFloat, library_call<library::acos>},
    {GLSLstd450Atan, kFloat, library_call<library::atan>},
    {GLSLstd450Sinh, kFloat, library_call<library::sinh>},
    {GLSLstd450Cosh, kFloat, library_call<library::cosh>},
    {GLSLstd450Tanh, kFloat, library_call<library::tanh>},
    {GLSLstd450Asinh, kFloat, library_call<library::asinh>},
    {GLSLstd450Acosh, kFloat, library_call<library::acosh>},
    {GLSLstd450Atanh, kFloat, library_call<library::atanh>},
    {GLSLstd450Atan2, kFloat, library_call<library::atan2>},
    {GLSLstd450Pow, kFloat, Op::fpow},
    {GLSLstd450Exp, kFloat, library_call<library::exp>},
    {GLSLstd450Log, kFloat, library_call<library::log>},
    {GLSLstd450Exp2, kFloat, Op::fexp2},
    {GLSLstd450Log2, kFloat, Op::flog2},
    {GLSLstd450Sqrt, kFloat, Op::fsqrt},
    {GLSLstd450InverseSqrt, kFloat, Op::frsq},
    {GLSLstd450FMin, kFloat, Op::fmin},
    {GLSLstd450UMin, kInteger, Op::umin},
    {GLSLstd450SMin, kInteger, Op::imin},
    {GLSLstd450NMin, kFloat, library_call<ignoring_nan<Op::fmin>>},
    {GLSLstd450FMax, kFloat, Op::fmax},
    {GLSLstd450UMax, kInteger, Op::umax},
    {GLSLstd450SMax, kInteger, Op::imax},
    {GLSLstd450NMax, kFloat, library_call<ignoring_nan<Op::fmax>>},
    {GLSLstd450FClamp, kFloat, library_call<library::clamp>},
    {GLSLstd450UClamp, kInteger, [](Builder& b, const Operands& x) { return b.umin(b.umax(x[0], x[1]), x[2]); }},
    {GLSLstd450SClamp, kInteger, [](Builder& b, const Operands& x) { return b.imin(b.imax(x[0], x[1]), x[2]); }},
    {GLSLstd450NClamp, kFloat, clamp_ignoring_nan},
    {GLSLstd450FMix, kFloat, library_call<library::mix>},
    {GLSLstd450Step, kFloat, library_call<library::step>},
    {GLSLstd450SmoothStep, kFloat, library_call<library::smoothstep>},
    {GLSLstd450Fma, kFloat, Op::ffma},
    {GLSLstd450PackSnorm4x8, kFloat, pack<4, true>},
    {GLSLstd450PackUnorm4x8, kFloat, pack<4, false>},
    {GLSLstd450PackSnorm2x16, kFloat, pack<2, true>},
    {GLSLstd450PackUnorm2x16, kFloat, pack<2, false>},
    {GLSLstd450UnpackSnorm4x8, kInteger, unpack<4, true>},
    {GLSLstd450UnpackUnorm4x8, kInteger, unpack<4, false>},
    {GLSLstd450UnpackSnorm2x16, kInteger, unpack<2, true>},
    {GLSLstd450UnpackUnorm2x16, kInteger, unpack<2, false>},
    {GLSLstd450PackHalf2x16, kFloat,
     [](Builder& b, const Operands& x) { return library::pack_half(b, shaped(x[0], 2, 32)); }},
    {GLSLstd450UnpackHalf2x16, kInteger,
     [](Builder& b, const Operands& x) { return library::unpack_half(b, shaped(x[0], 1, 32)); }},
    {GLSLstd450PackDouble2x32, kInteger,
     [](Builder& b, const Operands& x) { return library::bitcast(b, shaped(x[0], 2, 32), 64); }},
    {GLSLstd450UnpackDouble2x32, kFloat,
     [](Builder& b, const Operands& x) { return library::bitcast(b, shaped(x[0], 1, 64), 32); }},
    {GLSLstd450Length, kFloat, library_call<library::length>},
    {GLSLstd450Distance, kFloat, library_call<library::distance>},
    {GLSLstd450Cross, kFloat, cross},
    {GLSLstd450Normalize, kFloat, library_call<library::normalize>},
    {GLSLstd450FaceForward, kFloat, library_call<library::face_forward>},
    {GLSLstd450Reflect, kFloat, library_call<library::reflect>},
    {GLSLstd450FindILsb, kInteger, Op::find_lsb},
    {GLSLstd450FindSMsb, kInteger, library_call<library::find_signed_msb>},
    {GLSLstd450FindUMsb, kInteger, Op::find_msb},
};
// clang-format on

Matrix square_matrix(Context& context, Id id) {
    const Matrix matrix = context.matrix(id);
    require(matrix.count == matrix.columns[0]->components, "the matrix is not square");
    return matrix;
}

Value refract(Context& context, const Instruction& instruction) {
    const Operands x(context, instruction, kFloat, 2);
    Value eta = context.scalar(instruction[2], kFloat);
    if (eta->bit_size != x[0]->bit_size)
        eta = context.b.convert(Op::f2f, eta, x[0]->bit_size);
    return library::refract(context.b, x[0], x[1], eta);
}

// Modf and Frexp give their second result through a pointer, or in a struct with the first.
void split(Context& context, const Instruction& instruction, Value (*function)(Builder&, Value, Value&)) {
    Value second = nullptr;
    const Value first = function(context.b, context.vector(instruction[0], kFloat), second);
    if (instruction.info->required_operands == 1)
        return define_pair(context, instruction, first, second);
    const Place place = context.pointer(instruction[1]);
    require(place.type->is_vector(), "the pointer is not to a scalar or vector");
    if (place.type->bit_size != second->bit_size && class_of(place.type) == kInteger)
        second = context.b.convert(Op::i2i, second, place.type->bit_size);
    Object stored = numbers(place.type, {{shaped(second, place.type->components, place.type->bit_size)}, 1});
    store(context, place, stored);
    context.define_result(instruction, first);
}

Value interpolate(Context& context, const Instruction& instruction, ir::InterpolateAt at) {
    const Place input = context.pointer(instruction[0]);
    require(context.shader.stage == ir::Stage::Fragment && input.mode() == ir::Mode::shader_in &&
                input.type->is_vector() && class_of(input.type) == kFloat,
            "the interpolant is not a float input of a fragment shader");
    std::vector<Value> sources = {deref(context, input)};
    if (at == ir::InterpolateAt::Sample)
        sources.push_back(context.word(instruction[1]));
    if (at == ir::InterpolateAt::Offset)
        sources.push_back(shaped(context.vector(instruction[1], kFloat), 2, 32));
    return context.b.intrinsic(Op::interpolate_deref, sources, {.at = at}, input.type->components,
                               input.type->bit_size);
}

void translate_extended(Context& context, const Instruction& instruction) {
    if (apply_rule(context, instruction, kRules))
        return;
    Builder& b = context.b;
    const auto define = [&](const auto& result) { context.define_result(instruction, result); };
    switch (instruction.info->value) {
    case GLSLstd450Determinant:
        return define(library::determinant(b, square_matrix(context, instruction[0])));
    case GLSLstd450MatrixInverse: return define(library::inverse(b, square_matrix(context, instruction[0])));
    case GLSLstd450Refract: return define(refract(context, instruction));
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct: return split(context, instruction, library::modf);
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct: return split(context, instruction, library::frexp);
    case GLSLstd450Ldexp: {
        const Value x = context.vector(instruction[0], kFloat);
        return define(library::ldexp(b, x, context.word(instruction[1], x->components)));
    }
    case GLSLstd450InterpolateAtCentroid:
        return define(interpolate(context, instruction, ir::InterpolateAt::Centroid));
    case GLSLstd450InterpolateAtSample:
        return define(interpolate(context, instruction, ir::InterpolateAt::Sample));
    case GLSLstd450InterpolateAtOffset:
        return define(interpolate(context, instruction, ir::InterpolateAt::Offset));
    default: fail("%s is not supported", instruction.info->name);
    }
}

} // namespace

void translate_glsl_std_450(Context& context, const Instruction& instruction) {
    Instruction extended = instruction;
    extended.info = find_glsl_opcode(instruction[1]);
    extended.operands = instruction.operands.subspan(2);
    if (!extended.info)
        fail("GLSL.std.450 has no instruction %u", instruction[1]);
    if (extended.size() != extended.info->required_operands)
        fail("%s takes %u operands", extended.info->name, extended.info->required_operands);
    translate_extended(context, extended);
}

} // namespace tepui::spirv
