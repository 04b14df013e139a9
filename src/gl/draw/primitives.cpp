#include "gl/draw/primitives.h"

#include "gl/capture/transform_feedback.h"
#include "gl/context/context.h"
#include "gl/state/value.h"
#include "gl/vertex/immediate.h"

#include <numeric>

namespace tepui::gl {
namespace {

// Why the program or the capture cannot take a mode; or null.
const char* find_objection(const Context& context, GLenum mode) {
    const Executable& executable = *context.draw.executable;
    const PrimitiveMode& given = kPrimitiveModes[mode];
    if (executable.tessellation_output && mode != GL_PATCHES)
        return "tessellation takes only GL_PATCHES";
    if (!executable.tessellation_output && mode == GL_PATCHES)
        return "there is no tessellation evaluation shader";
    if (executable.geometry_input &&
        *executable.geometry_input != executable.tessellation_output.value_or(given.primitive))
        return "the geometry shader takes another kind of primitive";
    if (!is_capturing(context) || context.draw.is_internal)
        return nullptr;
    const GLenum captured =
        has_limited_capture(context)
            ? mode
            : executable.geometry_output.value_or(executable.tessellation_output.value_or(given.captured_as));
    return captured == context.transform_feedback->mode
               ? nullptr
               : "transform feedback records another kind of primitive";
}

} // namespace

void for_each_primitive(const State& state, GLenum mode, uint32_t count,
                        FunctionRef<void(const Primitive&)> visit) {
    const bool provokes_first = state.lighting.provoking_vertex == GL_FIRST_VERTEX_CONVENTION;
    const bool is_strip = mode == GL_LINE_STRIP || mode == GL_LINE_LOOP;
    for (uint32_t last = 0, seen = 1; last < count; ++last, ++seen) {
        // `first` provokes under the other convention.
        const auto found = [&](std::initializer_list<uint32_t> corners, uint32_t first) {
            visit({corners, provokes_first ? first : last, is_strip && seen > 2});
        };
        if (mode == GL_POINTS)
            found({last}, last);
        if ((mode == GL_LINES && seen % 2 == 0) || (is_strip && seen >= 2))
            found({last - 1, last}, last - 1);
        if (mode == GL_TRIANGLES && seen % 3 == 0)
            found({last - 2, last - 1, last}, last - 2);
        if (mode == GL_TRIANGLE_STRIP && seen >= 3)
            found({last - 1 - seen % 2, last - 2 + seen % 2, last}, last - 2);
        if (mode == GL_TRIANGLE_FAN && seen >= 3)
            found({0, last - 1, last}, last - 1);
        if (mode == GL_QUADS && seen % 4 == 0)
            found({last - 3, last - 2, last - 1, last}, last - 3);
        if (mode == GL_QUAD_STRIP && seen >= 4 && seen % 2 == 0)
            found({last - 3, last - 2, last, last - 1}, last - 3);
    }
    if (mode == GL_LINE_LOOP && count >= 2)
        visit({std::array{count - 1, 0u}, provokes_first ? count - 1 : 0, true});
    if (mode == GL_POLYGON && count >= 3) {
        std::vector<uint32_t> corners(count);
        std::iota(corners.begin(), corners.end(), 0);
        visit({corners, 0});
    }
}

bool starts_edge(Context& context, GLenum mode, uint32_t element) {
    const bool has_flags = mode == GL_TRIANGLES || mode == GL_QUADS || mode == GL_POLYGON;
    return !has_flags || fetch_attribute(context, kEdgeFlagAttribute, element)[0] != 0;
}

bool is_culled(const State& state, unsigned face) {
    return state.has(Cap::CullFace) && face_bits(state.polygon.cull_face) >> face & 1;
}

void check_primitive_mode(const Context& context, GLenum mode) {
    if (mode <= GL_TRIANGLE_FAN)
        return;
    const Profile& profile = context.profile;
    if (mode > GL_PATCHES ||
        !(mode <= GL_POLYGON ? profile.is_compatibility()
                             : profile.knows(mode == GL_PATCHES ? GL_PATCH_VERTICES : GL_GEOMETRY_SHADER)))
        invalid_enum("primitive mode", mode);
}

uint32_t find_allowed_modes(const Context& context) {
    const Executable& executable = *context.draw.executable;
    if (!executable.tessellation_output && !executable.geometry_input && !is_capturing(context))
        return ~(1u << GL_PATCHES);
    uint32_t modes = 0;
    for (GLenum mode = 0; mode < std::size(kPrimitiveModes); ++mode)
        modes |= find_objection(context, mode) ? 0 : 1u << mode;
    return modes;
}

void refuse_mode(const Context& context, GLenum mode) {
    invalid_operation("the primitive mode %u cannot be drawn: %s", mode, find_objection(context, mode));
}

bool has_limited_capture(const Context& context) {
    return is_capturing(context) && context.profile.is_es() && !context.profile.knows(GL_GEOMETRY_SHADER);
}

void reserve_captured_vertices(Context& context, const hal::Draw& draw) {
    if (draw.indexed)
        invalid_operation("transform feedback cannot record a draw with indices");
    TransformFeedback& object = *context.transform_feedback;
    const uint32_t corners = object.mode == GL_POINTS ? 1 : object.mode == GL_LINES ? 2 : 3;
    const uint64_t vertices = uint64_t{draw.count - draw.count % corners} * draw.instance_count;
    if (vertices > object.vertices_left)
        invalid_operation("the buffers of transform feedback have room for %ju more vertices",
                          object.vertices_left);
    object.vertices_left -= vertices;
}

} // namespace tepui::gl
