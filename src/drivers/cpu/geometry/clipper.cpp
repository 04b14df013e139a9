#include "drivers/cpu/geometry/setup.h"
#include "util/bits.h"

#include <algorithm>
#include <cmath>

// Only positions are clipped. A new vertex is known by its weights in the source, whose varyings all of the
// pieces share.
namespace tepui::cpu {

namespace {

constexpr unsigned kMaxClipPlanes = 4 + 2 + 1 + 8;
constexpr unsigned kMaxVertices = 3 + kMaxClipPlanes;
constexpr double kLeastW = 1e-30;

using Double3 = std::array<double, 3>;
using Double4 = std::array<double, 4>;

struct ClipVertex {
    Double4 position;
    Double3 weights;
    const Vertex* original; // null for one made by clipping
    bool starts_boundary;   // the edge to the next vertex is drawn in line mode
};

// Inside is where normal . position + distances . weights is not negative.
struct ClipPlane {
    Double4 normal{};
    Double3 distances{};

    double distance(const ClipVertex& vertex) const {
        double sum = 0;
        for (unsigned axis = 0; axis < normal.size(); ++axis)
            sum += normal[axis] * vertex.position[axis];
        for (unsigned corner = 0; corner < distances.size(); ++corner)
            sum += distances[corner] * vertex.weights[corner];
        return sum;
    }
};

template <typename T, size_t kCapacity>
class BoundedList {
public:
    // Rounding can make a polygon seem concave, and so cross a plane more than twice.
    void push_back(const T& value) {
        if (size_ < kCapacity)
            values_[size_++] = value;
    }
    size_t size() const { return size_; }
    T* begin() { return values_.data(); }
    T* end() { return values_.data() + size_; }
    // Indices wrap, as a polygon's do.
    const T& operator[](size_t index) const { return values_[index % size_]; }

private:
    std::array<T, kCapacity> values_;
    size_t size_ = 0;
};

using Polygon = BoundedList<ClipVertex, kMaxVertices>;
using ClipPlanes = BoundedList<ClipPlane, kMaxClipPlanes>;

ClipVertex source_vertex(const Source& source, unsigned corner, bool starts_boundary = true) {
    const Vertex* vertex = source.vertices[corner];
    ClipVertex result{
        {vertex->clip[0], vertex->clip[1], vertex->clip[2], vertex->clip[3]}, {}, vertex, starts_boundary};
    result.weights[corner] = 1;
    return result;
}

Double3 distances_at(const Source& source, uint32_t offset, unsigned index) {
    const auto of = [&](unsigned corner) { return source.vertices[corner]->at<float>(offset)[index]; };
    return {of(0), of(1), of(2)};
}

bool is_discarded(const Setup& setup, const Source& source) {
    for (const Vertex* vertex : source.vertices) {
        if (!std::ranges::all_of(vertex->clip, [](float value) { return std::isfinite(value); }))
            return true;
    }
    for (unsigned index : SetBits(setup.format.cull_mask)) {
        if (std::ranges::max(distances_at(source, setup.format.cull_distances, index)) < 0)
            return true;
    }
    return false;
}

// The sides are those of the guard band. The scissor does the rest, so wide points and lines slide off the
// viewport, and do not vanish as their centres leave it.
ClipPlanes clip_planes(const Setup& setup, const Source& source) {
    const VertexKey& key = setup.state.vertex->key;
    ClipPlanes planes;
    planes.push_back({{0, 0, 0, 1}, {-kLeastW, -kLeastW, -kLeastW}});
    if (key.depth_clip) {
        planes.push_back({{0, 0, 1, key.depth_zero_to_one ? 0.0 : 1.0}});
        planes.push_back({{0, 0, -1, 1}});
    }
    for (unsigned axis = 0; axis < 2; ++axis) {
        const double scale = setup.state.viewport.scale[axis];
        const double centre = setup.state.viewport.offset[axis] - kGuardBandCentre;
        for (double sign : {-1.0, 1.0}) {
            ClipPlane plane;
            plane.normal[axis] = sign * scale;
            plane.normal[3] = kGuardBandRadius + sign * centre;
            planes.push_back(plane);
        }
    }
    for (unsigned index : SetBits(key.clip_mask))
        planes.push_back({{}, distances_at(source, setup.format.clip_distances, index)});
    return planes;
}

// Always from the inside, so that two triangles cut a shared edge at the same point.
ClipVertex intersect(const ClipPlane& plane, const ClipVertex& inside, const ClipVertex& outside) {
    const double t = plane.distance(inside) / (plane.distance(inside) - plane.distance(outside));
    ClipVertex result{};
    for (unsigned axis = 0; axis < result.position.size(); ++axis)
        result.position[axis] = inside.position[axis] + t * (outside.position[axis] - inside.position[axis]);
    for (unsigned corner = 0; corner < result.weights.size(); ++corner)
        result.weights[corner] =
            inside.weights[corner] + t * (outside.weights[corner] - inside.weights[corner]);
    result.position[3] = std::max(result.position[3], kLeastW);
    return result;
}

void clip_polygon(Polygon& polygon, const ClipPlane& plane) {
    const auto is_inside = [&](const ClipVertex& vertex) { return plane.distance(vertex) >= 0; };
    if (std::ranges::all_of(polygon, is_inside))
        return;
    Polygon clipped;
    for (size_t index = 0; index < polygon.size(); ++index) {
        const ClipVertex& from = polygon[index];
        const ClipVertex& to = polygon[index + 1];
        if (is_inside(from))
            clipped.push_back(from);
        if (is_inside(from) != is_inside(to)) {
            ClipVertex crossing = is_inside(from) ? intersect(plane, from, to) : intersect(plane, to, from);
            crossing.starts_boundary = !is_inside(from) && from.starts_boundary;
            clipped.push_back(crossing);
        }
    }
    polygon = clipped;
}

Corner project(const Setup& setup, const ClipVertex& vertex) {
    const auto corner = [&](int32_t x, int32_t y, double z, double inverse_w) {
        return Corner{x,
                      y,
                      {static_cast<float>(z), static_cast<float>(inverse_w),
                       static_cast<float>(vertex.weights[1] * inverse_w),
                       static_cast<float>(vertex.weights[2] * inverse_w)}};
    };
    // Its neighbours may not come through here, and must meet it exactly.
    if (const Vertex* shaded = vertex.original; shaded && !shaded->needs_clipping())
        return corner(shaded->x, shaded->y, shaded->z, shaded->inverse_w);

    const double inverse_w = 1 / vertex.position[3];
    const auto window = [&](unsigned axis) {
        return vertex.position[axis] * inverse_w * setup.state.viewport.scale[axis] +
               setup.state.viewport.offset[axis];
    };
    const auto snap = [](double coordinate) {
        const double in_band = std::fmin(std::fmax(coordinate, kGuardBandCentre - kGuardBandRadius),
                                         kGuardBandCentre + kGuardBandRadius);
        return static_cast<int32_t>(std::lrint(in_band * kSubpixels));
    };
    return corner(snap(window(0)), snap(window(1)), window(2), inverse_w);
}

Planes triangle_planes(const Corner& a, const Corner& b, const Corner& c) {
    const double scale = kSubpixels / static_cast<double>(doubled_area(a, b, c));
    const auto gradient = [scale](int32_t difference) { return static_cast<float>(difference * scale); };
    return {a,
            b.values,
            c.values,
            gradient(c.y - a.y),
            gradient(a.x - c.x),
            gradient(a.y - b.y),
            gradient(b.x - a.x)};
}

using Corners = BoundedList<Corner, kMaxVertices>;

// The depth bias of the fan's largest triangle, which rounding has harmed least.
void bias_polygon(const Setup& setup, Corners& corners) {
    size_t largest = 1;
    const auto area = [&](size_t second) {
        return std::abs(doubled_area(corners[0], corners[second], corners[second + 1]));
    };
    for (size_t second = 2; second + 1 < corners.size(); ++second)
        largest = area(second) > area(largest) ? second : largest;
    if (area(largest) == 0)
        return;
    const float bias =
        depth_bias(setup.state, triangle_planes(corners[0], corners[largest], corners[largest + 1]));
    for (Corner& corner : corners)
        corner.values[kPlaneZ] += bias;
}

bool starts_stipple(const Setup& setup, const Source& source, const Vertex& start) {
    if (setup.state.vertex->program.geometry.shader)
        return start.at<Routing>(setup.format.routing)->emitted & Routing::kStartsStrip;
    return source.number == 0 || setup.topology == hal::Topology::Lines ||
           setup.topology == hal::Topology::LinesAdjacency;
}

// A bit for each corner that starts an edge which line mode draws.
unsigned visible_edges(const Setup& setup, const Source& source) {
    unsigned edges = boundary_edges(setup.topology, source.number, setup.run_count);
    if (setup.format.has_edge_flag && takes_edge_flags(setup.topology)) {
        for (unsigned corner = 0; corner < 3; ++corner) {
            if (source.vertices[corner]->at<Routing>(setup.format.routing)->edge_flag == 0)
                edges &= ~(1u << corner);
        }
    }
    return edges;
}

} // namespace

void clip_triangle(const Setup& setup, Source source) {
    if (is_discarded(setup, source))
        return;
    const unsigned edges = visible_edges(setup, source);
    Polygon polygon;
    for (unsigned corner = 0; corner < 3; ++corner)
        polygon.push_back(source_vertex(source, corner, edges >> corner & 1));
    for (const ClipPlane& plane : clip_planes(setup, source))
        clip_polygon(polygon, plane);
    if (polygon.size() < 3)
        return;

    Corners corners;
    for (const ClipVertex& vertex : polygon)
        corners.push_back(project(setup, vertex));
    int64_t area = 0;
    for (size_t second = 1; second + 1 < corners.size(); ++second)
        area += doubled_area(corners[0], corners[second], corners[second + 1]);
    const hal::RasterState& raster = setup.state.raster;
    source.back_facing = raster.front_is_positive ? area <= 0 : area >= 0;
    const hal::Face face = source.back_facing ? hal::Face::Back : hal::Face::Front;
    if (raster.cull.has(face))
        return;
    const hal::PolygonMode mode = raster.polygon_mode[static_cast<unsigned>(face)];
    if (raster.depth_bias.has(mode))
        bias_polygon(setup, corners);
    if (source.number % (1u << setup.id_shift) == 0)
        setup.chunk.stipple_position = 0;

    for (size_t index = 0; index < corners.size(); ++index) {
        const ClipVertex& vertex = polygon[index];
        if (mode == hal::PolygonMode::Line && vertex.starts_boundary) {
            add_line(setup, source, corners[index], corners[index + 1]);
        } else if (mode == hal::PolygonMode::Point && vertex.starts_boundary && vertex.original) {
            add_point(setup, source, corners[index], *vertex.original);
        } else if (mode == hal::PolygonMode::Fill && index >= 2) {
            const std::array<Corner, 3> piece{corners[0], corners[index - 1], corners[index]};
            add_triangle(setup, source, triangle_planes(piece[0], piece[1], piece[2]), piece);
        }
    }
}

void clip_line(const Setup& setup, const Source& source) {
    const bool reversed = setup.state.raster.provoking_vertex_last;
    ClipVertex start = source_vertex(source, reversed ? 1 : 0);
    ClipVertex end = source_vertex(source, reversed ? 0 : 1);
    if (starts_stipple(setup, source, *start.original))
        setup.chunk.stipple_position = 0;
    if (start.original->needs_clipping() || end.original->needs_clipping()) {
        if (is_discarded(setup, source))
            return;
        for (const ClipPlane& plane : clip_planes(setup, source)) {
            const bool start_inside = plane.distance(start) >= 0;
            const bool end_inside = plane.distance(end) >= 0;
            if (!start_inside && !end_inside)
                return;
            if (!start_inside)
                start = intersect(plane, end, start);
            else if (!end_inside)
                end = intersect(plane, start, end);
        }
    }
    add_line(setup, source, project(setup, start), project(setup, end));
}

void clip_point(const Setup& setup, const Source& source) {
    const Vertex& vertex = *source.vertices[0];
    const Float4& clip = vertex.clip;
    if (setup.state.raster.points_clip_by_center &&
        std::max(std::fabs(clip[0]), std::fabs(clip[1])) > clip[3])
        return;
    const ClipVertex centre = source_vertex(source, 0);
    if (vertex.needs_clipping()) {
        if (is_discarded(setup, source))
            return;
        for (const ClipPlane& plane : clip_planes(setup, source)) {
            if (plane.distance(centre) < 0)
                return;
        }
    }
    add_point(setup, source, project(setup, centre), vertex);
}

} // namespace tepui::cpu
