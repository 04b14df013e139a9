#pragma once

#include "drivers/cpu/geometry/chunk.h"
#include "drivers/cpu/geometry/topology.h"

// From shaded vertices to binned primitives.
namespace tepui::cpu {

// Assembled primitives, as byte offsets into their shaded vertices.
struct PrimitiveBatch {
    static constexpr uint32_t kCapacity = 1024;
    static constexpr uint32_t kPadding = 8;

    const uint8_t* vertices;
    uint32_t first; // the number of the first primitive in its run
    uint32_t count;
    std::array<std::array<uint32_t, kCapacity + kPadding>, 3> offsets; // zero in the padding

    // `positions` are those of primitive_vertices, counted in vertices of `stride` bytes.
    void add(const std::array<uint32_t, 3>& positions, uint32_t stride) {
        for (unsigned corner = 0; corner < 3; ++corner)
            offsets[corner][count] = positions[corner] * stride;
        ++count;
    }

    const Vertex* vertex(unsigned corner, uint32_t primitive) const {
        return reinterpret_cast<const Vertex*>(vertices + offsets[corner][primitive]);
    }
};

// What a run of primitives shares.
struct Setup {
    Setup(Chunk& target, const PassItem& draw, hal::Topology run_topology)
        : chunk(target), item(draw), state(*draw.shading.state),
          format(state.vertex->program.vertex_format()), topology(run_topology) {}

    // For PrimitiveId, where one patch or polygon makes them all.
    static constexpr unsigned kOneId = polygon_shift(hal::Topology::Polygon);

    Chunk& chunk;
    const PassItem& item;
    const DrawState& state;
    const VertexFormat& format;
    hal::Topology topology;
    uint32_t run_count = 0; // of vertices
    // Primitive n of the run has the id first_id + (n >> id_shift).
    uint32_t first_id = 0;
    unsigned id_shift = 0;
};

// The assembled primitive whose varyings a drawn one has.
struct Source {
    std::array<const Vertex*, 3> vertices;
    uint32_t number; // in its run
    bool back_facing = false;
    const Smoothing* smoothing = nullptr;
};

// A point of the source in the window, with its values by PlaneLane.
struct Corner {
    int32_t x;
    int32_t y;
    Float4 values;
};

// Planes through `origin`. With (dx, dy) in pixels from there, `second` has the weight x1 * dx + y1 * dy, and
// `third` the weight x2 * dx + y2 * dy.
struct Planes {
    Corner origin;
    Float4 second;
    Float4 third;
    float x1 = 0;
    float y1 = 0;
    float x2 = 0;
    float y2 = 0;
};

struct Outline {
    Shape shape;
    Box bounds;
    std::array<int32_t, 3> x{};
    std::array<int32_t, 3> y{};
};

// Gets the triangles that survive culling, if there are any, before their varyings are read.
using AfterCulling = FunctionRef<void(std::span<const uint16_t>)>;

// Counts, captures and draws what the last geometry stage has made.
void deliver(
    const Setup& setup, PrimitiveBatch& batch, unsigned stream = 0,
    AfterCulling after_culling = [](std::span<const uint16_t>) {});

// Culls, sets up and bins triangles, several at a time.
void set_up_triangles(const Setup& setup, const PrimitiveBatch& batch, AfterCulling after_culling);

// The general ways, one primitive at a time.
void clip_triangle(const Setup& setup, Source source);
void clip_line(const Setup& setup, const Source& source);
void clip_point(const Setup& setup, const Source& source);

void add_line(const Setup& setup, const Source& source, const Corner& start, const Corner& end);
void add_point(const Setup& setup, const Source& source, const Corner& centre, const Vertex& sized_by);
// The corners may wind either way.
void add_triangle(const Setup& setup, const Source& source, const Planes& planes,
                  const std::array<Corner, 3>& corners);
// Does nothing if the bounds are empty.
void add_primitive(const Setup& setup, const Source& source, const Planes& planes, const Outline& outline);

// Twice the signed area, in square subpixels.
inline int64_t doubled_area(const Corner& a, const Corner& b, const Corner& c) {
    return int64_t{b.x - a.x} * (c.y - a.y) - int64_t{c.x - a.x} * (b.y - a.y);
}

// What to add to the triangle's depths, if the state asks for a bias.
float depth_bias(const DrawState& state, const Planes& planes);

} // namespace tepui::cpu
