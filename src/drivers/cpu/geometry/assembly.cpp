#include "drivers/cpu/geometry/setup.h"
#include "drivers/cpu/geometry/topology.h"
#include "util/bits.h"
#include "util/worker_pool.h"

#include <algorithm>
#include <numeric>

namespace tepui::cpu {

namespace {

// Indexed batches are larger, to shade fewer vertices twice. The others stay in the first-level cache.
constexpr uint32_t kIndexedVertices = 1024;
constexpr uint32_t kUnsharedTriangles = 80;
constexpr uint32_t kCacheEntries = 2048;
constexpr uint32_t kLargestVertex = 1024;
constexpr uint32_t kMostVectors = kIndexedVertices / simd::kQuadLanes;
// A draw smaller than this is not worth generating a second routine for.
constexpr uint32_t kFewestToSplit = 64;

struct Workspace {
    PrimitiveBatch batch;
    std::array<uint32_t, kIndexedVertices + simd::kMaxLanes> indices;
    // Where a vertex last was in `indices`. An entry is checked against them, so it is never cleared.
    std::array<uint16_t, kCacheEntries> cache;
    std::array<uint16_t, kMostVectors> vectors;
    std::array<AttributeStream, hal::kMaxVertexAttributes> attributes;
    alignas(64) std::array<uint8_t, (kIndexedVertices + simd::kMaxLanes) * kLargestVertex> vertices;
};
static_assert(sizeof(Workspace) <= Task::kScratchBytes);

class Assembler {
public:
    Assembler(Chunk& chunk, const Segment& segment, Workspace& workspace)
        : setup_(chunk, segment), segment_(segment), item_(*segment.item), workspace_(workspace),
          batch_(workspace.batch) {}

    void run() {
        job_ = {.bindings = item_.shading.bindings,
                .viewport = &setup_.state.viewport,
                .attributes = attributes_of_instance(),
                .indices = workspace_.indices.data(),
                .vertices = workspace_.vertices.data(),
                .vectors = workspace_.vectors.data(),
                .instance = segment_.base_instance + segment_.instance,
                .base_vertex = segment_.base_vertex,
                .base_instance = segment_.base_instance,
                .draw_index = segment_.draw_index};
        const VertexVariant& variant = *setup_.state.vertex;
        const unsigned corners = vertices_per_primitive(item_.draw.topology);
        const bool split =
            variant.program.positions_first && corners == 3 && segment_.run_count >= kFewestToSplit;
        const Routine& shade = variant.routine(split ? VertexPart::Positions : VertexPart::Whole);

        batch_.vertices = job_.vertices;
        const uint32_t end = segment_.first_primitive + segment_.primitive_count;
        for (batch_.first = segment_.first_primitive; batch_.first < end; batch_.first += batch_.count) {
            job_.count = assemble(std::min(end - batch_.first, PrimitiveBatch::kCapacity));
            // Spare lanes repeat a vertex, so that they take no branch that the others do not.
            std::fill_n(&workspace_.indices[job_.count], simd::kMaxLanes, workspace_.indices[job_.count - 1]);
            job_.vector_count = divide_up(job_.count, lanes_);
            std::iota(&workspace_.vectors[0], &workspace_.vectors[job_.vector_count], 0);
            shade.run(&job_);
            if (setup_.state.raster.discard)
                continue;
            if (corners == 3)
                add_triangles(split);
            else
                add_points_or_lines(corners);
        }
    }

private:
    // An instanced attribute is the same for the whole segment.
    const AttributeStream* attributes_of_instance() {
        const VertexInputs& inputs = *item_.inputs;
        if (!inputs.instanced)
            return inputs.attributes;
        std::copy_n(inputs.attributes, inputs.attribute_count, workspace_.attributes.begin());
        for (unsigned location : SetBits(inputs.instanced)) {
            AttributeStream& stream = workspace_.attributes[location];
            const uint32_t element =
                segment_.base_instance + segment_.instance / stream.divisor - stream.first;
            stream.data += uint64_t{std::min(element, stream.last)} * stream.stride;
            stream.stride = 0;
        }
        return workspace_.attributes.data();
    }

    // Takes up to `most` primitives into the batch, and returns the number of their vertices.
    uint32_t assemble(uint32_t most) {
        const hal::Topology topology = item_.draw.topology;
        const uint64_t first = segment_.run_first;
        if (!item_.draw.indexed) {
            if (topology == hal::Topology::Triangles)
                return assemble_unshared_triangles(std::min(most, kUnsharedTriangles));
            return assemble_shared(topology, most, [first](uint32_t position) { return first + position; });
        }

        const IndexStream indices = item_.inputs->indices;
        const uint32_t base = segment_.base_vertex;
        const auto triangles_of = [&]<typename Index>(Index) {
            return assemble_shared(hal::Topology::Triangles, most, [=](uint32_t position) {
                return base + indices.read<Index>(first + position);
            });
        };
        if (topology == hal::Topology::Triangles && indices.size > 1 &&
            first + segment_.run_count <= indices.count)
            return indices.size == 2 ? triangles_of(uint16_t{}) : triangles_of(uint32_t{});
        return assemble_shared(topology, most,
                               [=](uint32_t position) { return base + indices[first + position]; });
    }

    uint32_t assemble_unshared_triangles(uint32_t count) {
        const uint32_t stride = setup_.format.stride;
        const auto order =
            primitive_vertices(hal::Topology::Triangles, 0, 3, setup_.state.raster.provoking_vertex_last);
        // Whole arrays, so that the loops are vectorised.
        for (unsigned corner = 0; corner < 3; ++corner) {
            uint32_t offset = order[corner] * stride;
            for (uint32_t triangle = 0; triangle < kUnsharedTriangles; ++triangle, offset += 3 * stride)
                batch_.offsets[corner][triangle] = offset;
        }
        std::iota(&workspace_.indices[0], &workspace_.indices[3 * kUnsharedTriangles],
                  segment_.run_first + 3 * batch_.first);
        batch_.count = count;
        return 3 * count;
    }

    template <typename IndexAt>
    [[gnu::always_inline]] uint32_t assemble_shared(hal::Topology topology, uint32_t most, IndexAt index_at) {
        const uint32_t stride = setup_.format.stride;
        const uint32_t first = batch_.first;
        const uint32_t run_count = segment_.run_count;
        const bool last_provokes = setup_.state.raster.provoking_vertex_last;
        Workspace& workspace = workspace_;
        uint32_t vertices = 0;
        uint32_t count = 0;
        for (; count < most && vertices + 3 <= kIndexedVertices; ++count) {
            const auto positions = primitive_vertices(topology, first + count, run_count, last_provokes);
#pragma GCC unroll 3
            for (unsigned corner = 0; corner < 3; ++corner) {
                const uint32_t index = index_at(positions[corner]);
                uint16_t& entry = workspace.cache[(index ^ index >> 11) % kCacheEntries];
                const uint32_t cached = entry % kIndexedVertices;
                const uint32_t is_new = (cached >= vertices) | (workspace.indices[cached] != index);
                const uint32_t slot = cached + ((vertices - cached) & -is_new);
                workspace.indices[vertices] = index;
                entry = slot;
                vertices += is_new;
                workspace.batch.offsets[corner][count] = slot * stride;
            }
        }
        batch_.count = count;
        return vertices;
    }

    void add_triangles(bool needs_varyings) {
        for (auto& offsets : batch_.offsets)
            std::fill_n(&offsets[batch_.count], PrimitiveBatch::kPadding, 0);
        set_up_triangles(setup_, batch_, [&](std::span<const uint16_t> survivors) {
            if (needs_varyings)
                shade_varyings(survivors);
        });
    }

    // Of the vectors that hold any vertex of these triangles.
    void shade_varyings(std::span<const uint16_t> triangles) {
        // Multiplying by this divides exactly, for offsets as small as a batch's.
        constexpr unsigned kFractionBits = 40;
        const uint64_t per_byte = divide_up(uint64_t{1} << kFractionBits, setup_.format.stride * lanes_);
        std::array<bool, kMostVectors> needed{};
        for (uint16_t triangle : triangles) {
            for (const auto& offsets : batch_.offsets)
                needed[offsets[triangle] * per_byte >> kFractionBits] = true;
        }
        const uint32_t all_vectors = std::exchange(job_.vector_count, 0);
        for (uint32_t vector = 0; vector < all_vectors; ++vector) {
            workspace_.vectors[job_.vector_count] = vector;
            job_.vector_count += needed[vector];
        }
        setup_.state.vertex->routine(VertexPart::Varyings).run(&job_);
    }

    void add_points_or_lines(unsigned corners) {
        for (uint32_t index = 0; index < batch_.count; ++index) {
            const Vertex* first = batch_.vertex(0, index);
            const Source source{{first, batch_.vertex(1, index), first}, batch_.first + index};
            if (corners == 2)
                clip_line(setup_, source);
            else
                clip_point(setup_, source);
        }
    }

    const Setup setup_;
    const Segment& segment_;
    const PassItem& item_;
    Workspace& workspace_;
    PrimitiveBatch& batch_;
    const unsigned lanes_ = vector_lanes();
    VertexJob job_{};
};

} // namespace

void process_geometry(Chunk& chunk, void* scratch) {
    for (const Segment& segment : chunk.segments) {
        if (const TileClear* clear = segment.item->clear) {
            Primitive& marker = chunk.add(clear->box, sizeof(Primitive));
            marker.item = segment.item;
            marker.shape = Shape::Clear;
        } else {
            Assembler(chunk, segment, *static_cast<Workspace*>(scratch)).run();
        }
    }
    chunk.sort_into_bins();
}

} // namespace tepui::cpu
