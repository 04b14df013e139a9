#include "gl/fixed/compatibility.h"
#include "gl/fixed/host_vertex.h"
#include "gl/state/value.h"
#include "util/bits.h"

#include <cmath>

// Assembles, clips and culls primitives on the host, for selection and feedback.
namespace tepui::gl {
namespace {

using Vertices = std::vector<HostVertex>;

HostVertex crossing(const HostVertex& from, float from_distance, const HostVertex& to, float to_distance) {
    const float t = from_distance / (from_distance - to_distance);
    HostVertex result;
    for (const auto member :
         {&HostVertex::eye, &HostVertex::clip, &HostVertex::color, &HostVertex::texture_coords}) {
        for (unsigned index = 0; index < 4; ++index)
            (result.*member)[index] = std::lerp((from.*member)[index], (to.*member)[index], t);
    }
    return result;
}

// A line is a polygon that is not closed.
Vertices clip(const State& state, Vertices vertices, bool closed) {
    for (unsigned boundary = 0; boundary < kClipBoundaries; ++boundary) {
        Vertices kept;
        for (size_t index = 0; index < vertices.size(); ++index) {
            const HostVertex& here = vertices[index];
            const HostVertex& next = vertices[(index + 1) % vertices.size()];
            const float here_distance = distance_inside(state, here, boundary);
            const float next_distance = distance_inside(state, next, boundary);
            if (here_distance >= 0)
                kept.push_back(here);
            if ((here_distance < 0) != (next_distance < 0) && (closed || index + 1 < vertices.size()))
                kept.push_back(crossing(here, here_distance, next, next_distance));
        }
        vertices = std::move(kept);
    }
    return vertices;
}

std::vector<ReportedVertex> project(const State& state, const Vertices& vertices) {
    std::vector<ReportedVertex> projected;
    for (const HostVertex& vertex : vertices)
        projected.push_back({window_position(state, vertex.clip), vertex.color, vertex.texture_coords});
    return projected;
}

void report_open(Context& context, GLenum token, const Vertices& vertices) {
    const Vertices clipped = clip(context.state, vertices, false);
    if (!clipped.empty())
        report_primitive(context, token, project(context.state, clipped));
}

void report_polygon(Context& context, const Vertices& vertices) {
    const State& state = context.state;
    const std::vector<ReportedVertex> corners = project(state, clip(state, vertices, true));
    const auto edge = [&](size_t index) {
        return std::array{corners[index], corners[(index + 1) % corners.size()]};
    };
    float area = 0;
    for (size_t index = 0; index < corners.size(); ++index) {
        const auto [from, to] = edge(index);
        area += from.window[0] * to.window[1] - to.window[0] * from.window[1];
    }
    const unsigned face = (area > 0) == (state.polygon.front_face == GL_CCW) ? 0 : 1;
    if (corners.size() < 3 || (state.has(Cap::CullFace) && face_bits(state.polygon.cull_face) >> face & 1))
        return;
    if (state.polygon.modes[face] == GL_FILL)
        return report_primitive(context, GL_POLYGON_TOKEN, corners);
    for (size_t index = 0; index < corners.size(); ++index) {
        if (state.polygon.modes[face] == GL_POINT)
            report_primitive(context, GL_POINT_TOKEN, {&corners[index], 1});
        else
            report_primitive(context, index == 0 ? GL_LINE_RESET_TOKEN : GL_LINE_TOKEN, edge(index));
    }
}

// Reports the primitive that the vertex `last` completes, if there is one.
void assemble(Context& context, GLenum mode, const Vertices& all, size_t last) {
    const size_t count = last + 1;
    const auto back = [&](size_t steps) { return all[last - steps]; };
    const bool is_strip = mode == GL_LINE_STRIP || mode == GL_LINE_LOOP;
    if (mode == GL_POINTS)
        report_open(context, GL_POINT_TOKEN, {back(0)});
    if ((mode == GL_LINES && count % 2 == 0) || (is_strip && count >= 2))
        report_open(context, is_strip && count > 2 ? GL_LINE_TOKEN : GL_LINE_RESET_TOKEN, {back(1), back(0)});
    if (mode == GL_LINE_LOOP && count >= 2 && count == all.size())
        report_open(context, GL_LINE_TOKEN, {back(0), all[0]});
    if (mode == GL_TRIANGLES && count % 3 == 0)
        report_polygon(context, {back(2), back(1), back(0)});
    if (mode == GL_TRIANGLE_STRIP && count >= 3)
        report_polygon(context, {back(1 + count % 2), back(2 - count % 2), back(0)});
    if (mode == GL_TRIANGLE_FAN && count >= 3)
        report_polygon(context, {all[0], back(1), back(0)});
    if (mode == GL_QUADS && count % 4 == 0)
        report_polygon(context, {back(3), back(2), back(1), back(0)});
    if (mode == GL_QUAD_STRIP && count >= 4 && count % 2 == 0)
        report_polygon(context, {back(3), back(2), back(0), back(1)});
    if (mode == GL_POLYGON && count == all.size())
        report_polygon(context, all);
}

} // namespace

void report_immediate_vertices(Context& context) {
    const Immediate& immediate = context.compatibility->immediate;
    VertexAttributes attributes = context.state.current.attributes;
    Vertices vertices(immediate.values[kPositionAttribute].size());
    for (size_t index = 0; index < vertices.size(); ++index) {
        for (const unsigned attribute : SetBits(immediate.varying))
            attributes[attribute] = immediate.values[attribute][index];
        vertices[index] = transform_vertex(context, attributes);
    }
    for (size_t index = 0; index < vertices.size(); ++index)
        assemble(context, immediate.mode, vertices, index);
}

} // namespace tepui::gl
