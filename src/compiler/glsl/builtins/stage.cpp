// The built-in functions that belong to a stage, or reach outside the invocation.
#include "compiler/glsl/builtins/function_table.h"

namespace tepui::glsl {
namespace {

using ir::Op;
using ir::Value;

template <Op kOp, bool kFine = false>
Value derivative(BuiltinCall& call) {
    if (call.arguments[0].constant)
        return call.b.zero(call[0]->components, call[0]->bit_size);
    return call.b.intrinsic(kOp, {call[0]}, {.fine = kFine}, call[0]->components);
}

template <bool kFine>
Value width(BuiltinCall& call) {
    return call.arguments[0].constant ? derivative<Op::ddx>(call)
                                      : ir::library::fwidth(call.b, call[0], kFine);
}

Value fixed_transform(BuiltinCall& call) {
    Context& c = call.c;
    const Operand matrix = variable(c, *c.names.intern("gl_ModelViewProjectionMatrix"));
    return load(c, binary(c, TokenKind::Star, matrix, variable(c, *c.names.intern("gl_Vertex"))));
}

// The specification allows this much since 4.40, and no program relies on more.
Value noise(BuiltinCall& call) {
    return call.b.zero(call.function.result->components, 32);
}

constexpr Availability kDerivatives = Availability{110, 300, {OES_standard_derivatives}}.in(kFragment);
constexpr Availability kDerivativeControl = Availability{450, 0, {ARB_derivative_control}}.in(kFragment);

constexpr FunctionRow kRows[] = {
    {"dFdx", "T(T)", "f", kDerivatives, derivative<Op::ddx>},
    {"dFdy", "T(T)", "f", kDerivatives, derivative<Op::ddy>},
    {"fwidth", "T(T)", "f", kDerivatives, width<false>},
    {"dFdxCoarse", "T(T)", "f", kDerivativeControl, derivative<Op::ddx>},
    {"dFdyCoarse", "T(T)", "f", kDerivativeControl, derivative<Op::ddy>},
    {"fwidthCoarse", "T(T)", "f", kDerivativeControl, width<false>},
    {"dFdxFine", "T(T)", "f", kDerivativeControl, derivative<Op::ddx, true>},
    {"dFdyFine", "T(T)", "f", kDerivativeControl, derivative<Op::ddy, true>},
    {"fwidthFine", "T(T)", "f", kDerivativeControl, width<true>},
    {"ftransform", "vec4()", "f", kCompatibility.in(kVertex), fixed_transform},
    {"noise1", "float(T)", "f", kDesktop, noise},
    {"noise2", "vec2(T)", "f", kDesktop, noise},
    {"noise3", "vec3(T)", "f", kDesktop, noise},
    {"noise4", "vec4(T)", "f", kDesktop, noise},
};

} // namespace

std::span<const FunctionRow> stage_functions() {
    return kRows;
}

} // namespace tepui::glsl
