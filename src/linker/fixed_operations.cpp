#include "linker/fixed_operations.h"

#include "compiler/ir/library.h"
#include "linker/stage.h"
#include "util/bits.h"

namespace tepui::linker {

namespace {

using ir::Builder;
using ir::Builtin;
using ir::Mode;
using ir::Value;
using ir::Variable;

constexpr unsigned kClipPlanes = 8;
constexpr unsigned kStippleSize = 32;

constexpr struct {
    const char* input;
    const char* front;
    const char* back;
} kColors[] = {
    {"gl_Color", "gl_FrontColor", "gl_BackColor"},
    {"gl_SecondaryColor", "gl_FrontSecondaryColor", "gl_BackSecondaryColor"},
};

const ir::Type* floats(unsigned components) {
    return ir::vector_type(ir::Scalar::Float, components);
}

// The stage's variable of this name, which is added if the source does not use it.
Variable* declare(Stage& stage, Mode mode, const ir::Type* type, const char* name,
                  Builtin builtin = Builtin::None) {
    Variable* variable = stage.find(mode, name);
    if (!variable)
        variable = stage.shader->add_variable(mode, type, name);
    variable->builtin = builtin;
    variable->static_use = true;
    return variable;
}

Value load(Builder& builder, Variable* variable) {
    return builder.load(builder.deref(variable));
}

// Turns an input into a temporary, for the caller to fill, and returns a new input in its place.
Variable* intercept(Stage& stage, Variable& input) {
    Variable* replacement = stage.shader->add_variable(input.mode, input.type);
    *replacement = input;
    input = {.type = input.type, .mode = Mode::shader_temp};
    return replacement;
}

void clamp_colors(Stage& vertex) {
    for (const auto& color : kColors) {
        for (const char* name : {color.front, color.back}) {
            if (Variable* output = vertex.find(Mode::shader_out, name)) {
                Builder builder = vertex.build_at_end();
                builder.store(builder.deref(output), builder.fsat(load(builder, output)));
            }
        }
    }
}

// Without gl_ClipVertex, the position is clipped against planes in clip coordinates.
void write_clip_distances(Stage& vertex, uint8_t planes) {
    Variable* eye_point =
        vertex.writes("gl_ClipVertex") ? vertex.find(Mode::shader_out, "gl_ClipVertex") : nullptr;
    Variable* point = eye_point
                          ? eye_point
                          : declare(vertex, Mode::shader_out, floats(4), "gl_Position", Builtin::Position);
    Variable* equations = declare(vertex, Mode::uniform, ir::array_type(floats(4), kClipPlanes),
                                  eye_point ? "gl_ClipPlane" : "gl_ClipSpacePlane");
    Variable* distances = declare(vertex, Mode::shader_out, ir::array_type(floats(1), std::bit_width(planes)),
                                  "gl_ClipDistance", Builtin::ClipDistance);
    Builder builder = vertex.build_at_end();
    for (const unsigned plane : SetBits(planes)) {
        const Value equation = builder.load(builder.deref_child(builder.deref(equations), plane));
        builder.store(builder.deref_child(builder.deref(distances), plane),
                      ir::library::dot(builder, equation, load(builder, point)));
    }
}

void select_color_by_face(Stage& fragment, Variable& color, const char* back_name) {
    Variable* front = intercept(fragment, color);
    Variable* back = declare(fragment, Mode::shader_in, color.type, back_name);
    back->interpolation = front->interpolation;
    Variable* facing = declare(fragment, Mode::system_value, ir::vector_type(ir::Scalar::Bool),
                               "gl_FrontFacing", Builtin::FrontFacing);
    Builder builder = fragment.build_at_start();
    builder.store(builder.deref(&color),
                  builder.bcsel(load(builder, facing), load(builder, front), load(builder, back)));
}

void choose_colors(const Stage* vertex, Stage& fragment, const FixedOperations& operations) {
    for (const auto& color : kColors) {
        Variable* input = fragment.find(Mode::shader_in, color.input);
        if (input && operations.flat_color)
            input->interpolation = ir::Interpolation::Flat;
        if (input && operations.two_sided_color && vertex && vertex->writes(color.back))
            select_color_by_face(fragment, *input, color.back);
    }
}

void replace_sprite_coords(Stage& fragment, uint8_t replaced) {
    Variable* coords = fragment.find(Mode::shader_in, "gl_TexCoord");
    if (!coords)
        return;
    Variable* input = intercept(fragment, *coords);
    Variable* point = declare(fragment, Mode::system_value, floats(2), "gl_PointCoord", Builtin::PointCoord);
    Builder builder = fragment.build_at_start();
    for (unsigned unit = 0; unit < coords->type->length; ++unit) {
        const Value value =
            replaced >> unit & 1
                ? builder.vec({load(builder, point), builder.imm_float(0), builder.imm_float(1)})
                : builder.load(builder.deref_child(builder.deref(input), unit));
        builder.store(builder.deref_child(builder.deref(coords), unit), value);
    }
}

// It comes last, so that stippled fragments still feed their neighbours' derivatives.
void stipple(Stage& fragment) {
    Variable* position = declare(fragment, Mode::system_value, floats(4), "gl_FragCoord", Builtin::FragCoord);
    Variable* rows =
        declare(fragment, Mode::uniform, ir::array_type(ir::vector_type(ir::Scalar::Uint), kStippleSize),
                "gl_PolygonStipple");
    Builder builder = fragment.build_at_end();
    const Value cell = builder.iand(builder.f2u(builder.channels(load(builder, position), 0, 2)),
                                    builder.imm(kStippleSize - 1));
    const Value row = builder.load(builder.deref_array(builder.deref(rows), builder.channel(cell, 1)));
    const Value bit = builder.iand(builder.ushr(row, builder.channel(cell, 0)), builder.imm(1));
    builder.intrinsic(ir::Op::terminate, {builder.ieq(bit, builder.imm(0))});
}

Value relates(Builder& builder, uint8_t relations, Value alpha, Value reference) {
    using enum FixedOperations::Relation;
    switch (relations) {
    case kLess: return builder.flt(alpha, reference);
    case kGreater: return builder.flt(reference, alpha);
    case kEqual: return builder.feq(alpha, reference);
    case kLess | kEqual: return builder.fge(reference, alpha);
    case kGreater | kEqual: return builder.fge(alpha, reference);
    case kLess | kGreater: return builder.fne(alpha, reference);
    default: return builder.imm_bool(true);
    }
}

void test_alpha(Stage& fragment, uint8_t failing) {
    Variable* output =
        fragment.find(Mode::shader_out, fragment.writes("gl_FragData") ? "gl_FragData" : "gl_FragColor");
    if (!output)
        return;
    Variable* reference = declare(fragment, Mode::uniform, floats(1), "gl_AlphaReference");
    Builder builder = fragment.build_at_end();
    ir::Deref* color =
        output->type->is_array() ? builder.deref_child(builder.deref(output), 0) : builder.deref(output);
    const Value alpha = builder.fsat(builder.channel(builder.load(color), 3));
    builder.intrinsic(ir::Op::terminate, {relates(builder, failing, alpha, load(builder, reference))});
}

} // namespace

void add_fixed_operations(Stage* vertex, Stage* fragment, const FixedOperations& operations) {
    if (vertex)
        clamp_colors(*vertex);
    if (vertex && operations.clip_planes && !vertex->writes("gl_ClipDistance"))
        write_clip_distances(*vertex, operations.clip_planes);
    if (!fragment)
        return;
    choose_colors(vertex, *fragment, operations);
    if (operations.sprite_coords)
        replace_sprite_coords(*fragment, operations.sprite_coords);
    if (operations.polygon_stipple)
        stipple(*fragment);
    if (operations.failing_alpha)
        test_alpha(*fragment, operations.failing_alpha);
}

} // namespace tepui::linker
