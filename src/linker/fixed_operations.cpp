#include "linker/fixed_operations.h"

#include "compiler/ir/library.h"
#include "linker/fixed_code.h"
#include "linker/raster_emulation.h"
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

// Turns an input into a temporary, for the caller to fill, and returns a new input in its place.
Variable* intercept(Stage& stage, Variable& input) {
    Variable* replacement = stage.shader->add_variable(input.mode, input.type);
    *replacement = input;
    input = {.type = input.type, .mode = Mode::shader_temp};
    return replacement;
}

void clamp_in_place(Builder& builder, ir::Deref* color) {
    if (color->type->is_vector())
        return builder.store(color, builder.fsat(builder.load(color)));
    for (uint32_t index = 0; index < color->type->length; ++index)
        clamp_in_place(builder, builder.deref_child(color, index));
}

void clamp_vertex_colors(Stage& vertex) {
    for (const auto& color : kColors) {
        for (const char* name : {color.front, color.back}) {
            if (Variable* output = vertex.find(Mode::shader_out, name))
                vertex.before_each_vertex(
                    [&](Builder& builder) { clamp_in_place(builder, builder.deref(output)); });
        }
    }
}

void pass_edge_flag(Stage& vertex, uint8_t location) {
    Variable* input = declare(vertex, Mode::shader_in, floats(1), "gl_EdgeFlagAttribute");
    input->location = location;
    Variable* output = declare(vertex, Mode::shader_out, floats(1), "gl_EdgeFlag", Builtin::EdgeFlag);
    Builder builder = vertex.build_at_end();
    builder.store(builder.deref(output), load(builder, input));
}

void place_host_outputs(Stage& vertex, HostOutputs which) {
    constexpr std::pair<std::string_view, HostLocation> kPlaces[] = {
        {"gl_FrontColor", kHostFrontColor},
        {"gl_BackColor", kHostBackColor},
        {"gl_FrontSecondaryColor", kHostSecondaryColor},
        {"gl_FogFragCoord", kHostFogCoord},
        {"gl_TexCoord", kHostTexCoords},
    };
    for (Variable* output : vertex.variables(Mode::shader_out)) {
        output->location = -1;
        for (const auto& [name, location] : kPlaces) {
            if (which == HostOutputs::All && output->name == name)
                output->location = location;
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
    if (distances->type->length <
        static_cast<uint32_t>(std::bit_width(planes))) // declared, and never written
        distances->type = ir::array_type(floats(1), std::bit_width(planes));
    vertex.before_each_vertex([&](Builder& builder) {
        for (const unsigned plane : SetBits(planes)) {
            const Value equation = builder.load(builder.deref_child(builder.deref(equations), plane));
            builder.store(builder.deref_child(builder.deref(distances), plane),
                          ir::library::dot(builder, equation, load(builder, point)));
        }
    });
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

void sample_pixel_color(Stage& fragment, Variable& color, uint8_t unit) {
    constexpr ir::ImageShape kShape{.dim = ir::Dim::Rect};
    make_temporary(color);
    Variable* texture =
        declare(fragment, Mode::uniform, ir::opaque_type(ir::Type::Kind::SampledTexture, kShape),
                ("gl_PixelTexture" + std::to_string(unit)).c_str());
    Builder builder = fragment.build_at_start();
    const Value mapping = load(builder, declare(fragment, Mode::uniform, floats(4), "gl_PixelMapping"));
    ir::ImageSources sources;
    sources[ir::ImageSource::Image] = builder.deref(texture);
    sources[ir::ImageSource::Coord] =
        builder.fadd(builder.fmul(frag_coord(fragment, builder), builder.channels(mapping, 0, 2)),
                     builder.channels(mapping, 2, 2));
    builder.store(builder.deref(&color), builder.image_op(ir::Op::tex_sample, {kShape}, sources, 4));
}

void choose_colors(const Stage* vertex, Stage& fragment, const FixedOperations& operations) {
    for (const auto& color : kColors) {
        Variable* input = fragment.find(Mode::shader_in, color.input);
        if (input && operations.pixel_texture_unit && color.input == kColors[0].input) {
            sample_pixel_color(fragment, *input, operations.pixel_texture_unit);
            continue;
        }
        if (input && operations.flat_colors >> (&color - kColors) & 1 &&
            input->interpolation == ir::Interpolation::Smooth)
            input->interpolation = ir::Interpolation::Flat;
        if (input && input->interpolation == ir::Interpolation::Flat && operations.emulation.given_colors) {
            take_given_color(fragment, *input, &color - kColors);
            continue;
        }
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
    Variable* rows =
        declare(fragment, Mode::uniform, ir::array_type(floats(4), kStippleSize), "gl_PolygonStipple");
    Builder b = fragment.build_at_end();
    const Value place = b.ffloor(frag_coord(fragment, b));
    const Value cell =
        b.fmul(b.ffract(b.fmul(place, b.imm_float(1.0 / kStippleSize))), b.imm_float(kStippleSize));
    const Value row = b.load(b.deref_array(b.deref(rows), b.f2i(b.channel(cell, 1))));
    discard_unless_set(b, row, b.channel(cell, 0));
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

void test_alpha(Stage& fragment, const FixedOperations& operations) {
    for (Variable* output : float_colors(fragment)) {
        const int alpha_index = 3 - output->component;
        if (output->location > 0 || output->blend_index ||
            alpha_index >= output->type->without_arrays()->components)
            continue;
        Variable* reference = declare(fragment, Mode::uniform, floats(1), "gl_AlphaReference");
        Builder builder = fragment.build_at_end();
        ir::Deref* color =
            output->type->is_array() ? builder.deref_child(builder.deref(output), 0) : builder.deref(output);
        Value alpha = builder.channel(builder.load(color), alpha_index);
        if (!operations.unclamped_alpha)
            alpha = builder.fsat(alpha);
        builder.intrinsic(ir::Op::terminate,
                          {relates(builder, operations.failing_alpha, alpha, load(builder, reference))});
    }
}

void add_to_vertices(Stage& vertex, const FixedOperations& operations) {
    if (!operations.unclamped_vertex_colors)
        clamp_vertex_colors(vertex);
    if (operations.clip_planes && !vertex.writes("gl_ClipDistance"))
        write_clip_distances(vertex, operations.clip_planes);
    if (operations.edge_flag_location && vertex.is(ir::Stage::Vertex))
        pass_edge_flag(vertex, operations.edge_flag_location);
    if (operations.host_outputs != HostOutputs::NotForHost)
        place_host_outputs(vertex, operations.host_outputs);
    if (operations.emulation.smooths())
        prepare_smoothing(vertex, operations.emulation);
}

void add_to_fragments(const Stage* vertex, Stage& fragment, const FixedOperations& operations) {
    choose_colors(vertex, fragment, operations);
    emulate_raster(fragment, operations.emulation);
    if (operations.sprite_coords)
        replace_sprite_coords(fragment, operations.sprite_coords);
    if (operations.polygon_stipple)
        stipple(fragment);
    if (operations.failing_alpha)
        test_alpha(fragment, operations);
    for (Variable* color :
         operations.clamps_fragment_colors ? float_colors(fragment) : std::vector<Variable*>()) {
        Builder builder = fragment.build_at_end();
        clamp_in_place(builder, builder.deref(color));
    }
}

} // namespace

void add_fixed_operations(Stage* vertex, Stage* fragment, const FixedOperations& operations) {
    if (vertex)
        add_to_vertices(*vertex, operations);
    if (fragment)
        add_to_fragments(vertex, *fragment, operations);
}

} // namespace tepui::linker
