#include "drivers/cpu/geometry/joined_draws.h"
#include "drivers/cpu/geometry/later_stages.h"
#include "util/bits.h"
#include "util/worker_pool.h"

#include <algorithm>
#include <numeric>

namespace tepui::cpu {

namespace {

using hal::QueryType;

// Indexed batches are larger, to shade fewer vertices twice. The others stay in the first-level cache.
constexpr uint32_t kIndexedVertices = 1024;
constexpr uint32_t kUnsharedTriangles = 80;
constexpr uint32_t kCacheEntries = 2048;
constexpr uint32_t kLargestVertex = 2048;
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
    JoinedIndices joined_indices;
    alignas(64) std::array<uint8_t, (kIndexedVertices + simd::kMaxLanes) * kLargestVertex> vertices;

    // The place of a vertex among the first `count` of `indices`, to which it is added if it is new.
    [[gnu::always_inline]] uint32_t list(uint32_t index, uint32_t& count) {
        uint16_t& entry = cache[(index ^ index >> 11) % kCacheEntries];
        const uint32_t cached = entry % kIndexedVertices;
        const uint32_t is_new = (cached >= count) | (indices[cached] != index);
        const uint32_t slot = cached + ((count - cached) & -is_new);
        indices[count] = index;
        entry = slot;
        count += is_new;
        return slot;
    }
};
static_assert(sizeof(Workspace) <= Task::kScratchBytes);

class Assembler {
public:
    Assembler(Chunk& chunk, const Segment& segment, const IndexStream& indices, Workspace& workspace)
        : setup_(chunk, *segment.item, segment.item->draw.topology), segment_(segment), item_(*segment.item),
          indices_(indices), workspace_(workspace), batch_(workspace.batch), variant_(*setup_.state.vertex) {
        setup_.run_count = segment.run_count;
        setup_.first_id = segment.run_primitive_id;
        setup_.id_shift = polygon_shift(item_.draw.topology);
        job_ = {.bindings = item_.shading.bindings,
                .viewport = &setup_.state.viewport,
                .indices = workspace.indices.data(),
                .vertices = workspace.vertices.data(),
                .draw = {.attributes = attributes_of_instance(),
                         .instance = segment.base_instance + segment.instance,
                         .base_vertex = segment.base_vertex,
                         .indexed_base_vertex = item_.draw.indexed ? segment.base_vertex : 0,
                         .base_instance = segment.base_instance,
                         .draw_index = segment.draw_index}};
    }

    void run() {
        if (const Counters* counters = item_.shading.counters) {
            counters->add(QueryType::InputVertices, segment_.first_primitive == 0 ? segment_.run_count : 0);
            counters->add(QueryType::InputPrimitives, segment_.primitive_count);
        }
        if (variant_.program.has_later_stages())
            feed_later_stages();
        else
            draw_directly();
    }

private:
    uint32_t end_primitive() const { return segment_.first_primitive + segment_.primitive_count; }

    void draw_directly() {
        const bool split = variant_.program.positions_first &&
                           vertices_per_primitive(item_.draw.topology) == 3 &&
                           segment_.run_count >= kFewestToSplit;
        batch_.vertices = job_.vertices;
        for (batch_.first = segment_.first_primitive; batch_.first < end_primitive();
             batch_.first += batch_.count) {
            shade(assemble(std::min(end_primitive() - batch_.first, PrimitiveBatch::kCapacity)),
                  split ? VertexPart::Positions : VertexPart::Whole);
            deliver(setup_, batch_, 0, [&](std::span<const uint16_t> survivors) {
                if (split)
                    shade_varyings(survivors);
            });
        }
    }

    void feed_later_stages() {
        const auto make_stage =
            variant_.program.evaluation.shader ? make_tessellation_stage : make_geometry_stage;
        const std::unique_ptr<PrimitiveStage> stage = make_stage(setup_.chunk, item_, batch_);
        const uint32_t corners = stage->input_vertices();
        const uint32_t stride = variant_.program.vertex.outputs.stride;
        std::array<const uint8_t*, 4 * kIndexedVertices> records;
        for (uint32_t first = segment_.first_primitive; first < end_primitive();) {
            uint32_t vertices = 0;
            uint32_t count = 0;
            for (; first + count < end_primitive() && vertices + corners <= kIndexedVertices &&
                   (count + 1) * corners <= records.size();
                 ++count) {
                for (uint32_t corner = 0; corner < corners; ++corner) {
                    const uint32_t slot =
                        workspace_.list(index_at(input_position(first + count, corner, corners)), vertices);
                    records[count * corners + corner] = job_.vertices + slot * stride;
                }
            }
            shade(vertices, VertexPart::Varyings);
            for (uint32_t primitive = 0; primitive < count; ++primitive, ++first)
                stage->add({&records[primitive * corners], corners},
                           setup_.first_id + (first >> setup_.id_shift));
        }
        stage->finish();
    }

    uint32_t input_position(uint32_t primitive, uint32_t corner, uint32_t corners) const {
        if (variant_.program.evaluation.shader)
            return primitive * corners + corner;
        return shader_input_position(item_.draw.topology, primitive, corner, segment_.run_count,
                                     setup_.state.raster.provoking_vertex_last);
    }

    uint32_t index_at(uint32_t position) const {
        const uint64_t place = uint64_t{segment_.run_first} + position;
        return item_.draw.indexed ? segment_.base_vertex + indices_[place] : place;
    }

    void shade(uint32_t vertices, VertexPart part) {
        // Spare lanes repeat a vertex, so that they take no branch that the others do not.
        std::fill_n(&workspace_.indices[vertices], simd::kMaxLanes, workspace_.indices[vertices - 1]);
        job_.select_all(vertices);
        variant_.routine(part).run(&job_);
        if (const Counters* counters = item_.shading.counters)
            counters->add(QueryType::VertexInvocations, vertices);
    }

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
            stream.data =
                element > stream.last ? kZeroAttribute : stream.data + uint64_t{element} * stream.stride;
            stream.stride = 0;
            stream.last = UINT32_MAX;
        }
        return workspace_.attributes.data();
    }

    // Takes up to `most` primitives into the batch, and returns the number of their vertices.
    uint32_t assemble(uint32_t most) {
        const hal::Topology topology = item_.draw.topology;
        const uint64_t first = segment_.run_first;
        if (item_.joined ? item_.joined->are_loose_triangles()
                         : !item_.draw.indexed && topology == hal::Topology::Triangles)
            return assemble_unshared_triangles(std::min(most, kUnsharedTriangles));
        if (!item_.draw.indexed)
            return assemble_shared(topology, most, [first](uint32_t position) { return first + position; });

        const IndexStream indices = indices_;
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
        if (item_.joined)
            std::copy_n(&workspace_.joined_indices[size_t{3} * batch_.first], 3 * count,
                        workspace_.indices.begin());
        else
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
            for (unsigned corner = 0; corner < 3; ++corner)
                workspace.batch.offsets[corner][count] =
                    workspace.list(index_at(positions[corner]), vertices) * stride;
        }
        batch_.count = count;
        return vertices;
    }

    // Of the vectors that hold any vertex of these triangles.
    void shade_varyings(std::span<const uint16_t> triangles) {
        // Multiplying by this divides exactly, for offsets as small as a batch's.
        constexpr unsigned kFractionBits = 40;
        const uint64_t per_byte =
            divide_up(uint64_t{1} << kFractionBits, setup_.format.stride * vector_lanes());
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
        job_.vectors = workspace_.vectors.data();
        variant_.routine(VertexPart::Varyings).run(&job_);
    }

    Setup setup_;
    const Segment& segment_;
    const PassItem& item_;
    const IndexStream& indices_;
    Workspace& workspace_;
    PrimitiveBatch& batch_;
    const VertexVariant& variant_;
    VertexJob job_;
};

void assemble_joined_draws(Chunk& chunk, Segment segment, Workspace& workspace) {
    const IndexStream indices = list_joined_draws(*segment.item, workspace.joined_indices);
    segment.run_count = indices.count;
    segment.primitive_count = primitive_count(segment.item->draw.topology, indices.count);
    Assembler(chunk, segment, indices, workspace).run();
}

} // namespace

void process_geometry(Chunk& chunk, void* scratch) {
    Workspace& workspace = *static_cast<Workspace*>(scratch);
    for (const Segment& segment : chunk.segments) {
        if (const TileClear* clear = segment.item->clear) {
            Primitive& marker = chunk.add(clear->box, sizeof(Primitive));
            marker.item = segment.item;
            marker.shape = Shape::Clear;
        } else if (segment.item->capture_change) {
            chunk.captured.push_back({segment.item});
        } else if (segment.item->joined) {
            assemble_joined_draws(chunk, segment, workspace);
        } else {
            Assembler(chunk, segment, segment.item->inputs->indices, workspace).run();
        }
    }
    chunk.sort_into_bins();
}

} // namespace tepui::cpu
