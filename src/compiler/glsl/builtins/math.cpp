// The built-in functions that compute a value from their arguments alone.
#include "compiler/glsl/builtins/function_table.h"

namespace tepui::glsl {
namespace {

using ir::Builder;
using ir::Op;
using ir::Scalar;
using ir::Value;
using enum ir::Op;
namespace library = ir::library;

bool is_signed(const BuiltinCall& call) {
    return call.type(0)->scalar == Scalar::Int;
}

Op select(const BuiltinCall& call, Op for_float, Op for_int, Op for_uint) {
    return call.type(0)->scalar == Scalar::Float ? for_float : is_signed(call) ? for_int : for_uint;
}

template <Op kFloat, Op kInt = kFloat, Op kUint = kInt>
Value alu(BuiltinCall& call) {
    return call.b.alu(select(call, kFloat, kInt, kUint),
                      {call.values.data(), call.function.parameters.size()});
}

template <Op kOp>
Value root(BuiltinCall& call) {
    if (call.c.language.needs(Workaround::AbsoluteRoots))
        call.values[0] = call.b.fabs(call[0]);
    return alu<kOp>(call);
}

template <Op kFloat, Op kInt, Op kUint>
Value swapped(BuiltinCall& call) {
    std::swap(call.values[0], call.values[1]);
    return alu<kFloat, kInt, kUint>(call);
}

template <Value (*kFunction)(Builder&, Value)>
Value lib(BuiltinCall& call) {
    return kFunction(call.b, call[0]);
}

template <Value (*kFunction)(Builder&, Value, Value)>
Value lib(BuiltinCall& call) {
    return kFunction(call.b, call[0], call[1]);
}

template <Value (*kFunction)(Builder&, Value, Value, Value)>
Value lib(BuiltinCall& call) {
    return kFunction(call.b, call[0], call[1], call[2]);
}

template <Value (*kFunction)(Builder&, Value, Value&)>
Value with_output(BuiltinCall& call) {
    return kFunction(call.b, call[0], call.values[1]);
}

Value minimum(BuiltinCall& call, Value x, Value y) {
    return call.b.alu(select(call, fmin, imin, umin), std::array{x, y});
}

Value maximum(BuiltinCall& call, Value x, Value y) {
    return call.b.alu(select(call, fmax, imax, umax), std::array{x, y});
}

Value clamp_integer(BuiltinCall& call) {
    return minimum(call, maximum(call, call[0], call[1]), call[2]);
}

Value min3(BuiltinCall& call) {
    return minimum(call, minimum(call, call[0], call[1]), call[2]);
}

Value max3(BuiltinCall& call) {
    return maximum(call, maximum(call, call[0], call[1]), call[2]);
}

Value mid3(BuiltinCall& call) {
    const Value low = minimum(call, call[0], call[1]);
    return maximum(call, low, minimum(call, maximum(call, call[0], call[1]), call[2]));
}

Value choose(BuiltinCall& call) {
    return call.b.bcsel(call[2], call[1], call[0]);
}

Value same_bits(BuiltinCall& call) {
    return library::bitcast(call.b, call[0], call.function.result->bit_size);
}

template <bool kSigned>
Value pack(BuiltinCall& call) {
    return library::pack_normalized(call.b, call[0], kSigned);
}

template <bool kSigned>
Value unpack(BuiltinCall& call) {
    return library::unpack_normalized(call.b, call[0], call.function.result->components, kSigned);
}

Value multiply_columns(BuiltinCall& call) {
    call.matrix = load_columns(call.c, call.arguments[0]);
    const Columns right = load_columns(call.c, call.arguments[1]);
    for (unsigned index = 0; index < right.count; ++index)
        call.matrix.columns[index] = call.b.fmul(call.matrix.columns[index], right.columns[index]);
    return nullptr;
}

Value outer_product(BuiltinCall& call) {
    call.matrix = library::outer_product(call.b, call[0], call[1]);
    return nullptr;
}

template <Columns (*kFunction)(Builder&, const Columns&)>
Value matrix_function(BuiltinCall& call) {
    call.matrix = kFunction(call.b, load_columns(call.c, call.arguments[0]));
    return nullptr;
}

Value determinant(BuiltinCall& call) {
    return library::determinant(call.b, load_columns(call.c, call.arguments[0]));
}

Value add_with_carry(BuiltinCall& call) {
    const Value sum = call.b.iadd(call[0], call[1]);
    call.values[2] = call.b.b2i(call.b.ult(sum, call[0]));
    return sum;
}

Value subtract_with_borrow(BuiltinCall& call) {
    call.values[2] = call.b.b2i(call.b.ult(call[0], call[1]));
    return call.b.isub(call[0], call[1]);
}

Value multiply_extended(BuiltinCall& call) {
    call.values[2] = call.b.alu(is_signed(call) ? imul_high : umul_high, std::array{call[0], call[1]});
    call.values[3] = call.b.imul(call[0], call[1]);
    return nullptr;
}

Value extract_bits(BuiltinCall& call) {
    return library::bitfield_extract(call.b, call[0], call[1], call[2], is_signed(call));
}

Value insert_bits(BuiltinCall& call) {
    return library::bitfield_insert(call.b, call[0], call[1], call[2], call[3]);
}

Value most_significant_bit(BuiltinCall& call) {
    return is_signed(call) ? library::find_signed_msb(call.b, call[0]) : call.b.find_msb(call[0]);
}

constexpr Availability kIntegerMix{450, 310, {EXT_shader_integer_mix, ARB_ES3_1_compatibility}};
constexpr Availability kBitEncoding{330, 300, {ARB_shader_bit_encoding, ARB_gpu_shader5}};
constexpr Availability kBitFunctions{400, 310, {ARB_gpu_shader5, MESA_shader_integer_functions}};
constexpr Availability kPackUnorm16{400, 300, {ARB_shading_language_packing, ARB_gpu_shader5}};
constexpr Availability kPack8{400, 310, {ARB_shading_language_packing, ARB_gpu_shader5}};
constexpr Availability kPack16{420, 300, {ARB_shading_language_packing}};
constexpr Availability kTrinary{0, 0, {AMD_shader_trinary_minmax}};

constexpr FunctionRow kRows[] = {
    {"radians", "T(T)", "f", kAlways, lib<library::radians>},
    {"degrees", "T(T)", "f", kAlways, lib<library::degrees>},
    {"sin", "T(T)", "f", kAlways, alu<fsin>},
    {"cos", "T(T)", "f", kAlways, alu<fcos>},
    {"tan", "T(T)", "f", kAlways, lib<library::tan>},
    {"asin", "T(T)", "f", kAlways, lib<library::asin>},
    {"acos", "T(T)", "f", kAlways, lib<library::acos>},
    {"atan", "T(T)", "f", kAlways, lib<library::atan>},
    {"atan", "T(T, T)", "f", kAlways, lib<library::atan2>},
    {"sinh", "T(T)", "f", kGlsl130, lib<library::sinh>},
    {"cosh", "T(T)", "f", kGlsl130, lib<library::cosh>},
    {"tanh", "T(T)", "f", kGlsl130, lib<library::tanh>},
    {"asinh", "T(T)", "f", kGlsl130, lib<library::asinh>},
    {"acosh", "T(T)", "f", kGlsl130, lib<library::acosh>},
    {"atanh", "T(T)", "f", kGlsl130, lib<library::atanh>},

    {"pow", "T(T, T)", "f", kAlways, alu<fpow>},
    {"exp", "T(T)", "f", kAlways, lib<library::exp>},
    {"log", "T(T)", "f", kAlways, lib<library::log>},
    {"exp2", "T(T)", "f", kAlways, alu<fexp2>},
    {"log2", "T(T)", "f", kAlways, alu<flog2>},
    {"sqrt", "T(T)", "fd", kAlways, root<fsqrt>},
    {"inversesqrt", "T(T)", "fd", kAlways, root<frsq>},

    {"abs", "T(T)", "fd", kAlways, alu<fabs>},
    {"abs", "T(T)", "il", kGpuShader4, alu<iabs>},
    {"sign", "T(T)", "fd", kAlways, alu<fsign>},
    {"sign", "T(T)", "il", kGpuShader4, alu<isign>},
    {"floor", "T(T)", "fd", kAlways, alu<ffloor>},
    {"ceil", "T(T)", "fd", kAlways, alu<fceil>},
    {"fract", "T(T)", "fd", kAlways, alu<ffract>},
    {"trunc", "T(T)", "fd", kGlsl130, alu<ftrunc>},
    {"truncate", "T(T)", "f", {0, 0, {EXT_gpu_shader4}}, alu<ftrunc>},
    {"round", "T(T)", "fd", kGpuShader4, alu<fround>},
    {"roundEven", "T(T)", "fd", kGlsl130, alu<fround>},
    {"mod", "T(T, T)", "fd", kAlways, lib<library::mod>},
    {"mod", "T(T, S)", "fd", kAlways, lib<library::mod>},
    {"modf", "T(T, out T)", "fd", kGlsl130, with_output<library::modf>},
    {"min", "T(T, T)", "fd", kAlways, alu<fmin>},
    {"min", "T(T, S)", "fd", kAlways, alu<fmin>},
    {"min", "T(T, T)", "iulm", kGpuShader4, alu<imin, imin, umin>},
    {"min", "T(T, S)", "iulm", kGpuShader4, alu<imin, imin, umin>},
    {"max", "T(T, T)", "fd", kAlways, alu<fmax>},
    {"max", "T(T, S)", "fd", kAlways, alu<fmax>},
    {"max", "T(T, T)", "iulm", kGpuShader4, alu<imax, imax, umax>},
    {"max", "T(T, S)", "iulm", kGpuShader4, alu<imax, imax, umax>},
    {"clamp", "T(T, T, T)", "fd", kAlways, lib<library::clamp>},
    {"clamp", "T(T, S, S)", "fd", kAlways, lib<library::clamp>},
    {"clamp", "T(T, T, T)", "iulm", kGpuShader4, clamp_integer},
    {"clamp", "T(T, S, S)", "iulm", kGpuShader4, clamp_integer},
    {"min3", "T(T, T, T)", "fiu", kTrinary, min3},
    {"max3", "T(T, T, T)", "fiu", kTrinary, max3},
    {"mid3", "T(T, T, T)", "fiu", kTrinary, mid3},
    {"mix", "T(T, T, T)", "fd", kAlways, lib<library::mix>},
    {"mix", "T(T, T, S)", "fd", kAlways, lib<library::mix>},
    {"mix", "T(T, T, B)", "fdlm", kGlsl130, choose},
    {"mix", "T(T, T, B)", "iub", kIntegerMix, choose},
    {"step", "T(T, T)", "fd", kAlways, lib<library::step>},
    {"step", "T(S, T)", "fd", kAlways, lib<library::step>},
    {"smoothstep", "T(T, T, T)", "fd", kAlways, lib<library::smoothstep>},
    {"smoothstep", "T(S, S, T)", "fd", kAlways, lib<library::smoothstep>},
    {"isnan", "B(T)", "fd", kGlsl130, lib<library::is_nan>},
    {"isinf", "B(T)", "fd", kGlsl130, lib<library::is_inf>},
    {"fma", "T(T, T, T)", "f", kGpuShader5, alu<ffma>},
    {"fma", "T(T, T, T)", "d", kAlways, alu<ffma>},
    {"frexp", "highp T(T, out I)", "f", kBitFunctions, with_output<library::frexp>},
    {"frexp", "T(T, out I)", "d", kAlways, with_output<library::frexp>},
    {"ldexp", "highp T(T, I)", "f", kBitFunctions, lib<library::ldexp>},
    {"ldexp", "T(T, I)", "d", kAlways, lib<library::ldexp>},

    {"floatBitsToInt", "highp I(T)", "f", kBitEncoding, same_bits},
    {"floatBitsToUint", "highp U(T)", "f", kBitEncoding, same_bits},
    {"intBitsToFloat", "highp F(T)", "i", kBitEncoding, same_bits},
    {"uintBitsToFloat", "highp F(T)", "u", kBitEncoding, same_bits},
    {"doubleBitsToInt64", "L(T)", "d", kInt64, same_bits},
    {"doubleBitsToUint64", "UL(T)", "d", kInt64, same_bits},
    {"int64BitsToDouble", "D(T)", "l", kDoubles, same_bits},
    {"uint64BitsToDouble", "D(T)", "m", kDoubles, same_bits},
    {"packUnorm2x16", "highp uint(vec2)", "u", kPackUnorm16, pack<false>},
    {"packSnorm2x16", "highp uint(vec2)", "u", kPack16, pack<true>},
    {"packUnorm4x8", "highp uint(vec4)", "u", kPack8, pack<false>},
    {"packSnorm4x8", "highp uint(vec4)", "u", kPack8, pack<true>},
    {"packHalf2x16", "highp uint(vec2)", "u", kPack16, lib<library::pack_half>},
    {"unpackUnorm2x16", "highp vec2(uint)", "u", kPackUnorm16, unpack<false>},
    {"unpackSnorm2x16", "highp vec2(uint)", "u", kPack16, unpack<true>},
    {"unpackUnorm4x8", "mediump vec4(uint)", "u", kPack8, unpack<false>},
    {"unpackSnorm4x8", "mediump vec4(uint)", "u", kPack8, unpack<true>},
    {"unpackHalf2x16", "mediump vec2(uint)", "u", kPack16, lib<library::unpack_half>},
    {"packDouble2x32", "double(uvec2)", "d", kDoubles, same_bits},
    {"unpackDouble2x32", "uvec2(double)", "d", kDoubles, same_bits},
    {"packInt2x32", "int64_t(ivec2)", "l", kInt64, same_bits},
    {"packUint2x32", "uint64_t(uvec2)", "l", kInt64, same_bits},
    {"unpackInt2x32", "ivec2(int64_t)", "l", kInt64, same_bits},
    {"unpackUint2x32", "uvec2(uint64_t)", "l", kInt64, same_bits},

    {"length", "S(T)", "fd", kAlways, lib<library::length>},
    {"distance", "S(T, T)", "fd", kAlways, lib<library::distance>},
    {"dot", "S(T, T)", "fd", kAlways, lib<library::dot>},
    {"cross", "V3(V3, V3)", "fd", kAlways, lib<library::cross>},
    {"normalize", "T(T)", "fd", kAlways, lib<library::normalize>},
    {"faceforward", "T(T, T, T)", "fd", kAlways, lib<library::face_forward>},
    {"reflect", "T(T, T)", "fd", kAlways, lib<library::reflect>},
    {"refract", "T(T, T, S)", "fd", kAlways, lib<library::refract>},

    {"matrixCompMult", "M(M, M)", "fd", kAlways, multiply_columns},
    {"outerProduct", "VW(V, W)", "fd", kGlsl120, outer_product},
    {"transpose", "M'(M)", "fd", kGlsl120, matrix_function<library::transpose>},
    {"determinant", "S(Q)", "fd", {150, 300}, determinant},
    {"inverse", "Q(Q)", "fd", {140, 300}, matrix_function<library::inverse>},

    {"lessThan", "B(V, V)", "fdiulm", kAlways, alu<flt, ilt, ult>},
    {"lessThanEqual", "B(V, V)", "fdiulm", kAlways, swapped<fge, ige, uge>},
    {"greaterThan", "B(V, V)", "fdiulm", kAlways, swapped<flt, ilt, ult>},
    {"greaterThanEqual", "B(V, V)", "fdiulm", kAlways, alu<fge, ige, uge>},
    {"equal", "B(V, V)", "fdiulmb", kAlways, alu<feq, ieq>},
    {"notEqual", "B(V, V)", "fdiulmb", kAlways, alu<fne, ine>},
    {"any", "S(V)", "b", kAlways, lib<library::any>},
    {"all", "S(V)", "b", kAlways, lib<library::all>},
    {"not", "V(V)", "b", kAlways, alu<inot>},

    {"uaddCarry", "highp T(T, T, out T)", "u", kBitFunctions, add_with_carry},
    {"usubBorrow", "highp T(T, T, out T)", "u", kBitFunctions, subtract_with_borrow},
    {"umulExtended", "highp void(T, T, out T, out T)", "u", kBitFunctions, multiply_extended},
    {"imulExtended", "highp void(T, T, out T, out T)", "i", kBitFunctions, multiply_extended},
    {"bitfieldExtract", "T(T, int, int)", "iu", kBitFunctions, extract_bits},
    {"bitfieldInsert", "T(T, T, int, int)", "iu", kBitFunctions, insert_bits},
    {"bitfieldReverse", "highp T(T)", "iu", kBitFunctions, alu<bit_reverse>},
    {"bitCount", "lowp I(T)", "iu", kBitFunctions, alu<bit_count>},
    {"findLSB", "lowp I(T)", "iu", kBitFunctions, alu<find_lsb>},
    {"findMSB", "lowp I(T)", "iu", kBitFunctions, most_significant_bit},
};

} // namespace

std::span<const FunctionRow> math_functions() {
    return kRows;
}

} // namespace tepui::glsl
