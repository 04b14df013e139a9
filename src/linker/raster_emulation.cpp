#include "linker/raster_emulation.h"

#include "compiler/ir/library.h"
#include "linker/fixed_code.h"

namespace tepui::linker {

namespace {

using ir::Builder;
using ir::Builtin;
using ir::Mode;
using ir::Op;
using ir::Value;
using ir::Variable;

constexpr unsigned kPatternBits = 16;
constexpr unsigned kAlpha = 3;
// The nearest point of a line, in homogeneous window coordinates.
constexpr char kLineCenter[] = "gl_LineCenter";

Value uniform(Stage& stage, Builder& b, unsigned components, const char* name) {
    return load(b, declare(stage, Mode::uniform, floats(components), name));
}

// The centre moves only along the line, so its slopes give the direction.
Value line_coverage(Stage& fragment, Builder& b) {
    const Value given = load(b, declare(fragment, Mode::shader_in, floats(3), kLineCenter));
    const Value center = b.fdiv(b.channels(given, 0, 2), b.channel(given, 2));
    const Value by_x = b.intrinsic(Op::ddx, {center}, {}, 2), by_y = b.intrinsic(Op::ddy, {center}, {}, 2);
    const Value is_flat = b.fge(ir::library::dot(b, by_x, by_x), ir::library::dot(b, by_y, by_y));
    const Value along = ir::library::normalize(b, b.bcsel(is_flat, by_x, by_y));
    const Value away = b.fsub(frag_coord(fragment, b), center);
    const Value distance = b.fabs(b.fsub(b.fmul(b.channel(away, 0), b.channel(along, 1)),
                                         b.fmul(b.channel(away, 1), b.channel(along, 0))));
    const Value width = uniform(fragment, b, 1, "gl_LineWidth");
    const Value reach = b.fmul(b.fadd(width, b.imm_float(1)), b.imm_float(0.5));
    return b.fmin(b.fsub(reach, distance), width);
}

// The square is a pixel wider than the disc, so coverage ends at its sides.
Value point_coverage(Stage& fragment, Builder& b) {
    const Value place =
        load(b, declare(fragment, Mode::system_value, floats(2), "gl_PointCoord", Builtin::PointCoord));
    const Value pixel = b.fabs(b.intrinsic(Op::ddx, {b.channel(place, 0)}, {}, 1)), half = b.imm_float(0.5);
    return b.fdiv(b.fsub(half, ir::library::length(b, b.fsub(place, half))), pixel);
}

void scale_alpha(Builder& b, ir::Deref* color, unsigned alpha, Value factor) {
    for (uint32_t index = 0; color->type->is_array() && index < color->type->length; ++index)
        scale_alpha(b, b.deref_child(color, index), alpha, factor);
    if (color->type->is_array() || alpha >= color->type->components)
        return;
    const Value value = b.load(color);
    b.store(color, ir::library::insert(b, value, b.imm(alpha), b.fmul(b.channel(value, alpha), factor)));
}

// Coverage is found first, since the shader may discard the neighbours that its slopes need.
void smooth(Stage& fragment, bool is_line) {
    Variable* coverage = fragment.shader->add_variable(Mode::shader_temp, floats(1));
    Builder start = fragment.build_at_start();
    start.store(start.deref(coverage),
                start.fsat(is_line ? line_coverage(fragment, start) : point_coverage(fragment, start)));
    Builder b = fragment.build_at_end();
    const Value covered = load(b, coverage);
    b.intrinsic(Op::terminate, {b.fge(b.imm_float(0), covered)});
    for (Variable* color : float_colors(fragment))
        scale_alpha(b, b.deref(color), kAlpha - color->component, covered);
}

void stipple_line(Stage& fragment) {
    Builder b = fragment.build_at_end();
    const Value counter = uniform(fragment, b, 4, "gl_StippleCounter");
    const Value steps = ir::library::dot(b, b.ffloor(frag_coord(fragment, b)), b.channels(counter, 0, 2));
    const Value periods = b.fmul(b.fadd(steps, b.channel(counter, 2)), b.channel(counter, 3));
    discard_unless_set(b, b.channels(uniform(fragment, b, 4, "gl_LineStipple"), 0, 2),
                       b.ffloor(b.fmul(b.ffract(periods), b.imm_float(kPatternBits))));
}

void face_backwards(Stage& fragment) {
    Variable* facing = fragment.shader->find_builtin(Mode::system_value, Builtin::FrontFacing);
    if (!facing)
        return;
    make_temporary(*facing);
    Builder b = fragment.build_at_start();
    b.store(b.deref(facing), b.imm_bool(false));
}

} // namespace

void prepare_smoothing(Stage& vertex, const RasterEmulation& emulation) {
    if (emulation.smooth_points && vertex.writes("gl_PointSize")) {
        Variable* size = vertex.find(Mode::shader_out, "gl_PointSize");
        vertex.before_each_vertex(
            [&](Builder& b) { b.store(b.deref(size), b.fadd(load(b, size), b.imm_float(1))); });
    }
    if (!emulation.smooth_lines)
        return;
    Variable* position = declare(vertex, Mode::shader_out, floats(4), "gl_Position", Builtin::Position);
    Variable* center = declare(vertex, Mode::shader_out, floats(3), kLineCenter);
    vertex.written_outputs.insert(center);
    vertex.before_each_vertex([&](Builder& b) {
        const Value clip = load(b, position), w = b.channel(clip, 3);
        const Value mapping = uniform(vertex, b, 4, "gl_ViewportMapping");
        const Value window = b.fadd(b.fmul(b.channels(clip, 0, 2), b.channels(mapping, 0, 2)),
                                    b.fmul(b.channels(mapping, 2, 2), w));
        b.store(b.deref(center), b.vec({window, w}));
    });
}

void take_given_color(Stage& fragment, Variable& color, unsigned index) {
    make_temporary(color);
    Variable* colors = declare(fragment, Mode::uniform, ir::array_type(floats(4), 2), "gl_GivenColors");
    Builder b = fragment.build_at_start();
    b.store(b.deref(&color), b.load(b.deref_child(b.deref(colors), index)));
}

void emulate_raster(Stage& fragment, const RasterEmulation& emulation) {
    if (emulation.back_facing)
        face_backwards(fragment);
    if (emulation.smooths())
        smooth(fragment, emulation.smooth_lines);
    if (emulation.line_stipple)
        stipple_line(fragment);
}

} // namespace tepui::linker
