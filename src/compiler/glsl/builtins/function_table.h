#pragma once

#include "compiler/glsl/builtins/functions.h"

namespace tepui::glsl {

// A family of overloads. Its signature is "RESULT(PARAMETER, ...)", in GLSL's type names and these:
//
//   T   a scalar or vector of one of the row's kinds     V   the same, but no scalar
//   S   a scalar of that kind                            M   a matrix of that kind
//   B I U F D L UL   T's shape of bool, int, uint, float, double, int64_t, uint64_t
//   V3  a 3-component vector of that kind                Q   a square M
//   M'  M transposed                                     W   a vector of any size; and VW, V times W
//   transposed
//
// `out` or `ref` may precede a parameter, and a precision the result.
struct FunctionRow {
    std::string_view name;
    std::string_view signature;
    std::string_view kinds; // f, d, i, u, b, l (int64_t), m (uint64_t); a shader gets those it has
    Availability available;
    ir::Value (*emit)(BuiltinCall& call);
};

std::span<const FunctionRow> math_functions();
std::span<const FunctionRow> stage_functions();
std::span<const FunctionRow> memory_functions();
std::span<const FunctionRow> subgroup_functions();

// The form of a sum, a minimum or a maximum for this kind of scalar.
ir::AtomicOp atomic_for(ir::AtomicOp op, ir::Scalar scalar);

// Texture and image functions depend on their first argument's shape, so rules make them and no table.

Function* texture_overloads(Context& c, std::string_view name, const Type* sampler);
std::optional<Availability> image_function_availability(std::string_view name);
Function* image_overload(Context& c, std::string_view name, const Type* image);

} // namespace tepui::glsl
