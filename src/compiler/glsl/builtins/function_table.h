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
    uint32_t variant = 0;
};

std::span<const FunctionRow> math_functions();
std::span<const FunctionRow> stage_functions();

// The texture functions depend on their sampler's shape, so rules make them and no table.
// Where a function of this name is available, or nothing if there is none.
std::optional<Availability> texture_function_availability(const Context& c, std::string_view name);
Function* texture_overloads(Context& c, std::string_view name, const Type* sampler);

} // namespace tepui::glsl
