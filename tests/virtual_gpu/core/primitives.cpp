#include "virtual_gpu/core/primitives.h"

#include "util/bits.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu {
namespace {

using Vertices = std::span<const ClipSpaceVertex* const>;
using Position = std::array<double, 4>;

constexpr unsigned kStippleBits = 16;
// A line that starts at a pixel's centre has its later pixels at whole distances, which rounding may shorten.
constexpr double kRoundingRoom = 1.0 / 64;

template <typename Distance>
PlaneDistances distances_of(Vertices vertices, Distance distance) {
    PlaneDistances distances{};
    for (size_t corner = 0; corner < vertices.size(); ++corner)
        distances[corner] = distance(*vertices[corner]);
    return distances;
}

bool is_dropped(const PrimitiveSetup& setup, Vertices vertices) {
    const auto all = [&](auto is_outside) {
        return std::all_of(vertices.begin(), vertices.end(), is_outside);
    };
    for (unsigned index : SetBits(setup.cull_mask)) {
        if (all([&](const ClipSpaceVertex* vertex) { return vertex->distances[index] < 0; }))
            return true;
    }
    for (unsigned axis = 0; axis < 2; ++axis) {
        const double band = setup.discard_band[axis];
        for (float side : {-1.0f, 1.0f}) {
            if (band != 0 && all([&](const ClipSpaceVertex* vertex) {
                    return side * vertex->position[axis] > band * vertex->position[3];
                }))
                return true;
        }
    }
    return false;
}

std::vector<PlaneDistances> clip_planes(const PrimitiveSetup& setup, Vertices vertices) {
    std::vector<PlaneDistances> planes;
    if (setup.clips_near)
        planes.push_back(distances_of(vertices, [&](const ClipSpaceVertex& vertex) {
            return double{vertex.position[2]} + (setup.depth_zero_to_one ? 0 : vertex.position[3]);
        }));
    if (setup.clips_far)
        planes.push_back(distances_of(vertices, [](const ClipSpaceVertex& vertex) {
            return double{vertex.position[3]} - vertex.position[2];
        }));
    for (unsigned index : SetBits(setup.clip_mask))
        planes.push_back(
            distances_of(vertices, [&](const ClipSpaceVertex& vertex) { return vertex.distances[index]; }));
    return planes;
}

void draw_stippled(PrimitiveSetup& setup, std::span<const Position> ends,
                   std::span<const PlaneDistances> planes, FunctionRef<void(const Quad&)> shade) {
    const auto travel = [&](unsigned axis) {
        return std::abs(ends[1][axis] / ends[1][3] - ends[0][axis] / ends[0][3]);
    };
    const double length = std::max(travel(0), travel(1));
    rasterize(setup.raster, ends, planes, [&](Quad quad) {
        uint32_t any = 0;
        for (Fragment& fragment : quad.fragments) {
            const double along =
                std::max(setup.stipple_position + fragment.linear_weights[1] * length + kRoundingRoom, 0.0);
            const auto bit = static_cast<unsigned>(std::fmod(along / setup.stipple.factor, kStippleBits));
            any |= fragment.coverage = setup.stipple.pattern >> bit & 1 ? fragment.coverage : 0;
        }
        if (any)
            shade(quad);
    });
    setup.stipple_position += length;
}

} // namespace

bool draw_primitive(PrimitiveSetup& setup, Vertices vertices, FunctionRef<void(const Quad&)> shade) {
    if (is_dropped(setup, vertices))
        return false;
    std::array<Position, 3> storage;
    const std::span<Position> positions = std::span(storage).first(vertices.size());
    for (size_t corner = 0; corner < vertices.size(); ++corner) {
        const std::array<float, 4>& from = vertices[corner]->position;
        for (unsigned axis = 0; axis < 3; ++axis)
            positions[corner][axis] = from[axis] * setup.scale[axis] + from[3] * setup.offset[axis];
        positions[corner][3] = from[3];
    }
    if (vertices.size() == 2 && setup.stipple != hal::LineStipple{})
        draw_stippled(setup, positions, clip_planes(setup, vertices), shade);
    else
        rasterize(setup.raster, positions, clip_planes(setup, vertices), shade);
    return true;
}

} // namespace tepui::virtual_gpu
