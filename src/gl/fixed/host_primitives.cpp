// Assembles, clips and culls primitives on the host, for selection and feedback.

#include "gl/fixed/compatibility.h"
#include "gl/fixed/host_vertex.h"
#include "gl/program/selection.h"
#include "gl/state/value.h"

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
    Assembler(Context& context, GLenum mode, Corners vertices)
        : context_(context), state_(context.state), mode_(mode), vertices_(std::move(vertices)) {}

    // Reports the primitive that the vertex `last` completes, if there is one.
    void complete(size_t last) {
        const size_t count = last + 1;
        const bool is_strip = mode_ == GL_LINE_STRIP || mode_ == GL_LINE_LOOP;
        if (mode_ == GL_POINTS)
            report_open(GL_POINT_TOKEN, gather({last}, last, last));
        if ((mode_ == GL_LINES && count % 2 == 0) || (is_strip && count >= 2))
            report_open(is_strip && count > 2 ? GL_LINE_TOKEN : GL_LINE_RESET_TOKEN,
                        gather({last - 1, last}, last - 1, last));
        if (mode_ == GL_LINE_LOOP && count >= 2 && count == vertices_.size())
            report_open(GL_LINE_TOKEN, gather({last, 0}, last, 0));
        if (mode_ == GL_TRIANGLES && count % 3 == 0)
            report_polygon(gather({last - 2, last - 1, last}, last - 2, last));
        if (mode_ == GL_TRIANGLE_STRIP && count >= 3)
            report_polygon(gather({last - 1 - count % 2, last - 2 + count % 2, last}, last - 2, last));
        if (mode_ == GL_TRIANGLE_FAN && count >= 3)
            report_polygon(gather({0, last - 1, last}, last - 1, last));
        if (mode_ == GL_QUADS && count % 4 == 0)
            report_polygon(gather({last - 3, last - 2, last - 1, last}, last - 3, last));
        if (mode_ == GL_QUAD_STRIP && count >= 4 && count % 2 == 0)
            report_polygon(gather({last - 3, last - 2, last, last - 1}, last - 3, last));
        if (mode_ == GL_POLYGON && count == vertices_.size())
            report_polygon(shaded(vertices_, 0));
    }

private:
    Corners shaded(Corners corners, size_t provoking) const {
        for (Corner& corner : corners)
            corner.colors =
                state_.lighting.shade_model == GL_FLAT ? vertices_[provoking].colors : corner.colors;
        return corners;
    }

    // The last two are the provoking vertex under each convention.
    Corners gather(std::initializer_list<size_t> indices, size_t first, size_t last) const {
        Corners corners;
        corners.reserve(indices.size());
        for (const size_t index : indices)
            corners.push_back(vertices_[index]);
        return shaded(std::move(corners),
                      state_.lighting.provoking_vertex == GL_FIRST_VERTEX_CONVENTION ? first : last);
    }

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

    bool is_two_sided() const {
        if (program_of_stage(context_, ir::Stage::Vertex) || state_.has(Cap::VertexProgram))
            return state_.has(Cap::ProgramTwoSide);
        return state_.has(Cap::Lighting) && state_.lighting.two_side;
    }

    void report_polygon(Corners corners) {
        clip(state_, corners, true);
        std::vector<ReportedVertex> polygon = project(corners, 0);
        const unsigned face = face_of(polygon);
        if (polygon.size() < 3 ||
            (state_.has(Cap::CullFace) && face_bits(state_.polygon.cull_face) >> face & 1))
            return;
        if (face == 1 && is_two_sided())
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
    const GLenum mode_;
    const Corners vertices_;
};

} // namespace

void report_elements(Context& context, GLenum mode, std::span<const uint32_t> indices) {
    const auto fetch = [&](unsigned attribute, uint32_t index) {
        return fetch_attribute(context, attribute, index);
    };
    const bool has_edge_flags = mode == GL_TRIANGLES || mode == GL_QUADS || mode == GL_POLYGON;
    Corners corners;
    for (const HostVertex& vertex :
         transform_vertices(context, indices, context.compatibility->render_mode.mode == GL_SELECT, fetch))
        corners.push_back(
            {vertex, !has_edge_flags || fetch(kEdgeFlagAttribute, indices[corners.size()])[0] != 0});
    Assembler assembler(context, mode, std::move(corners));
    for (size_t index = 0; index < indices.size(); ++index)
        assembler.complete(index);
}

} // namespace tepui::gl
