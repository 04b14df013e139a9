#pragma once

#include "compiler/ir/builder.h"

// The built-in functions that GLSL and SPIR-V share and that are not opcodes, with GLSL's meaning. They take
// any float size, splat scalar arguments, and fold to constants when their arguments are constants.
namespace tepui::ir::library {

Value dot(Builder& b, Value x, Value y);
Value any(Builder& b, Value x);
Value all(Builder& b, Value x);
Value length(Builder& b, Value x);
Value distance(Builder& b, Value x, Value y);
Value normalize(Builder& b, Value x);
Value cross(Builder& b, Value x, Value y);
Value face_forward(Builder& b, Value normal, Value incident, Value reference);
Value reflect(Builder& b, Value incident, Value normal);
Value refract(Builder& b, Value incident, Value normal, Value eta);

Value mod(Builder& b, Value x, Value y);
Value clamp(Builder& b, Value x, Value low, Value high);
Value mix(Builder& b, Value x, Value y, Value weight);
Value step(Builder& b, Value edge, Value x);
Value smoothstep(Builder& b, Value low, Value high, Value x);
Value is_nan(Builder& b, Value x);
Value is_inf(Builder& b, Value x);
Value ldexp(Builder& b, Value x, Value exponent);
Value frexp(Builder& b, Value x, Value& exponent);
Value modf(Builder& b, Value x, Value& whole);
Value fwidth(Builder& b, Value x, bool fine);

Value radians(Builder& b, Value x);
Value degrees(Builder& b, Value x);
Value exp(Builder& b, Value x);
Value log(Builder& b, Value x);
Value tan(Builder& b, Value x);
Value asin(Builder& b, Value x);
Value acos(Builder& b, Value x);
Value atan(Builder& b, Value x);
Value atan2(Builder& b, Value y, Value x);
Value sinh(Builder& b, Value x);
Value cosh(Builder& b, Value x);
Value tanh(Builder& b, Value x);
Value asinh(Builder& b, Value x);
Value acosh(Builder& b, Value x);
Value atanh(Builder& b, Value x);

Value bitfield_extract(Builder& b, Value x, Value offset, Value count, bool is_signed);
Value bitfield_insert(Builder& b, Value base, Value insert, Value offset, Value count);
Value find_signed_msb(Builder& b, Value x);
// The same bits as components of another size, lowest first.
Value bitcast(Builder& b, Value x, unsigned bit_size);
// Two or four floats to and from one 32-bit word.
Value pack_normalized(Builder& b, Value x, bool is_signed);
Value unpack_normalized(Builder& b, Value word, unsigned components, bool is_signed);
Value pack_half(Builder& b, Value x);
Value unpack_half(Builder& b, Value word);

// A component chosen at run time. An index out of range reads some component, and writes none.
Value extract(Builder& b, Value vector, Value index);
Value insert(Builder& b, Value vector, Value index, Value scalar);

struct Matrix {
    std::array<Value, kMaxComponents> columns{};
    unsigned count = 0;
};

Value multiply(Builder& b, const Matrix& matrix, Value vector);
Value multiply(Builder& b, Value vector, const Matrix& matrix);
Matrix multiply(Builder& b, const Matrix& left, const Matrix& right);
Matrix outer_product(Builder& b, Value column, Value row);
Matrix transpose(Builder& b, const Matrix& matrix);
Value determinant(Builder& b, const Matrix& matrix);
Matrix inverse(Builder& b, const Matrix& matrix);

} // namespace tepui::ir::library
