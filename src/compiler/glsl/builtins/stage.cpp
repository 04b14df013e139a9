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
    call.is_constant = false;
    return call.b.zero(call.function.result->components, 32);
}

template <ir::InterpolateAt kAt>
Value interpolate(BuiltinCall& call) {
    const Operand& input = call.arguments[0];
    if (!input.place || input.place->mode != ir::Mode::shader_in)
        call.c.fail("only an input can be interpolated");
    if (input.lanes.count)
        call.c.require({440}, "interpolating a part of a vector");
    // A member of a block is a variable of its own.
    for (const ir::Deref* part = input.place; part && call.c.language.es; part = part->parent()) {
        if (part->op == Op::deref_member)
            call.c.fail("a member of a structure cannot be interpolated in GLSL ES");
    }
    const bool is_component = input.place->parent() && input.place->parent()->type->is_vector();
    ir::Deref* vector = is_component ? input.place->parent() : input.place;
    const Value sources[] = {vector, call[1]};
    const Value value = call.b.intrinsic(Op::interpolate_deref, {sources, call.function.parameters.size()},
                                         {.at = kAt}, vector->type->components);
    if (is_component)
        return call.b.splat(ir::library::extract(call.b, value, input.place->source(1)),
                            input.type->components);
    return input.lanes.count ? call.b.swizzle(value, input.lanes.span()) : value;
}

template <Op kOp>
Value to_stream(BuiltinCall& call) {
    const int64_t stream = call[0] ? constant_integer(call.c, call.arguments[0], "a stream") : 0;
    // One that does not exist is for the linker to refuse.
    call.b.intrinsic(kOp, {}, {.stream = static_cast<uint8_t>(std::min<uint64_t>(stream, UINT8_MAX))});
    return nullptr;
}

Value read_clock(BuiltinCall& call) {
    const Value time = call.b.intrinsic(Op::clock, {}, {}, 1, 64);
    return ir::library::bitcast(call.b, time, call.function.result->bit_size);
}

Value is_helper(BuiltinCall& call) {
    return call.b.intrinsic(Op::load_system_value, {}, {.builtin = ir::Builtin::HelperInvocation}, 1, 1);
}

constexpr Availability kArbClock{0, 0, {ARB_shader_clock}};
constexpr Availability kExtClock{0, 0, {EXT_shader_clock}};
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
    {"interpolateAtCentroid", "T(ref T)", "f", kSampleInterpolation.in(kFragment),
     interpolate<ir::InterpolateAt::Centroid>},
    {"interpolateAtSample", "T(ref T, int)", "f", kSampleInterpolation.in(kFragment),
     interpolate<ir::InterpolateAt::Sample>},
    {"interpolateAtOffset", "T(ref T, vec2)", "f", kSampleInterpolation.in(kFragment),
     interpolate<ir::InterpolateAt::Offset>},
    {"EmitVertex", "void()", "f", kAlways.in(kGeometry), to_stream<Op::emit_vertex>},
    {"EndPrimitive", "void()", "f", kAlways.in(kGeometry), to_stream<Op::end_primitive>},
    {"EmitStreamVertex", "void(int)", "f", kVertexStreams.in(kGeometry), to_stream<Op::emit_vertex>},
    {"EndStreamPrimitive", "void(int)", "f", kVertexStreams.in(kGeometry), to_stream<Op::end_primitive>},
    {"clock2x32ARB", "uvec2()", "u", kArbClock, read_clock},
    {"clockARB", "uint64_t()", "m", kArbClock, read_clock},
    {"clock2x32EXT", "highp uvec2()", "u", kExtClock, read_clock},
    {"clockEXT", "uint64_t()", "m", kExtClock, read_clock},
    {"helperInvocationEXT", "bool()", "b", kDemotion, is_helper},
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
