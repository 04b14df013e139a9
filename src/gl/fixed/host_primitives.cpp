// Assembles, clips and culls primitives on the host, for selection and feedback.

#include "gl/draw/primitives.h"
#include "gl/fixed/compatibility.h"
#include "gl/fixed/host_vertex.h"

#include <algorithm>
#include <cmath>

namespace tepui::gl {
namespace {

// `has_edge` is for the edge that starts at the vertex.
struct Corner : HostVertex {
    bool has_edge = true;
};
using Corners = std::vector<Corner>;

template <size_t count>
void blend(std::array<float, count>& values, const std::array<float, count>& others, float weight) {
    for (size_t index = 0; index < count; ++index)
        values[index] = std::lerp(values[index], others[index], weight);
}

Corner crossing(Corner from, const Corner& to, float weight) {
    blend(from.clip, to.clip, weight);
    blend(from.clip_distances, to.clip_distances, weight);
    blend(from.colors[0], to.colors[0], weight);
    blend(from.colors[1], to.colors[1], weight);
    blend(from.texture_coords[0], to.texture_coords[0], weight);
    return from;
}

// A line is a polygon that is not closed.
void clip(const State& state, Corners& corners, bool closed) {
    for (unsigned boundary = 0; boundary < kClipBoundaries; ++boundary) {
        const auto distance = [&](const Corner& corner) { return distance_inside(state, corner, boundary); };
        if (std::ranges::all_of(corners, [&](const Corner& corner) { return distance(corner) >= 0; }))
            continue;
        Corners kept;
        for (size_t index = 0; index < corners.size(); ++index) {
            const Corner& here = corners[index];
            const Corner& next = corners[(index + 1) % corners.size()];
            if (distance(here) >= 0)
                kept.push_back(here);
            if ((distance(here) < 0) != (distance(next) < 0) && (closed || index + 1 < corners.size()))
                kept.push_back(crossing(here, next, distance(here) / (distance(here) - distance(next))));
        }
        corners = std::move(kept);
    }
}

class Assembler {
public:
    Assembler(Context& context, Corners vertices)
        : context_(context), state_(context.state), vertices_(std::move(vertices)) {}

    void report(const Primitive& primitive) {
        Corners corners;
        for (const uint32_t index : primitive.corners) {
            corners.push_back(vertices_[index]);
            if (state_.lighting.shade_model == GL_FLAT)
                corners.back().colors = vertices_[primitive.provoking].colors;
        }
        if (corners.size() > 2)
            return report_polygon(std::move(corners));
        const GLenum line = primitive.continues ? GL_LINE_TOKEN : GL_LINE_RESET_TOKEN;
        report_open(primitive.corners.size() == 1 ? GL_POINT_TOKEN : line, std::move(corners));
    }

private:
    std::vector<ReportedVertex> project(const Corners& corners, unsigned side) const {
        std::vector<ReportedVertex> projected;
        for (const Corner& corner : corners)
            projected.push_back(
                {window_position(state_, corner.clip), corner.colors[side], corner.texture_coords[0]});
        return projected;
    }

    void report_open(GLenum token, Corners corners) {
        clip(state_, corners, false);
        if (!corners.empty())
            report_primitive(context_, token, project(corners, 0));
    }

    unsigned face_of(std::span<const ReportedVertex> polygon) const {
        float area = 0;
        for (size_t index = 0; index < polygon.size(); ++index) {
            const Vec4& from = polygon[index].window;
            const Vec4& to = polygon[(index + 1) % polygon.size()].window;
            area += from[0] * to[1] - to[0] * from[1];
        }
        const bool is_upside_down = state_.transform.clip_origin == GL_UPPER_LEFT;
        return ((area > 0) != is_upside_down) == (state_.polygon.front_face == GL_CCW) ? 0 : 1;
    }

    void report_polygon(Corners corners) {
        clip(state_, corners, true);
        std::vector<ReportedVertex> polygon = project(corners, 0);
        const unsigned face = face_of(polygon);
        if (polygon.size() < 3 || is_culled(state_, face))
            return;
        if (face == 1 && is_two_sided(context_))
            polygon = project(corners, face);
        if (state_.polygon.modes[face] == GL_FILL)
            return report_primitive(context_, GL_POLYGON_TOKEN, polygon);
        for (size_t index = 0; index < polygon.size(); ++index) {
            const std::array edge{polygon[index], polygon[(index + 1) % polygon.size()]};
            if (corners[index].has_edge && state_.polygon.modes[face] == GL_POINT)
                report_primitive(context_, GL_POINT_TOKEN, std::span(edge).first(1));
            else if (corners[index].has_edge)
                report_primitive(context_, index == 0 ? GL_LINE_RESET_TOKEN : GL_LINE_TOKEN, edge);
        }
    }

    Context& context_;
    const State& state_;
    const Corners vertices_;
};

} // namespace

void report_elements(Context& context, GLenum mode, std::span<const uint32_t> indices) {
    const auto fetch = [&](unsigned attribute, uint32_t index) {
        return fetch_attribute(context, attribute, index);
    };
    Corners corners;
    for (const HostVertex& vertex :
         transform_vertices(context, indices, context.compatibility->render_mode.mode == GL_SELECT, fetch))
        corners.push_back({vertex, starts_edge(context, mode, indices[corners.size()])});
    Assembler assembler(context, std::move(corners));
    for_each_primitive(context.state, mode, indices.size(),
                       [&](const Primitive& primitive) { assembler.report(primitive); });
}

} // namespace tepui::gl
