#include "drivers/cpu/geometry/later_stages.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::cpu {

namespace {

constexpr uint32_t kMostInvocations = 256;
// A batch's output should stay in the second-level cache.
constexpr uint32_t kBatchBytes = 256 << 10;

uint32_t vertices_of(ir::Primitive primitive) {
    switch (primitive) {
    case ir::Primitive::Points: return 1;
    case ir::Primitive::Lines: return 2;
    case ir::Primitive::LinesAdjacency: return 4;
    case ir::Primitive::TrianglesAdjacency: return 6;
    default: return 3;
    }
}

// A lane is one invocation for one primitive, so the lanes' outputs in order are the stage's.
class GeometryStage final : public PrimitiveStage {
public:
    GeometryStage(Chunk& chunk, const PassItem& item, PrimitiveBatch& batch)
        : program_(item.shading.state->vertex->program), info_(program_.geometry.shader->info),
          setup_(chunk, item, program_.output_topology), batch_(batch), bindings_(*item.shading.bindings),
          invocations_per_primitive_(std::clamp(info_.invocations, 1u, kMaxGeometryInvocations)) {
        const uint32_t area_bytes = (info_.output_vertices + 1) * setup_.format.stride;
        capacity_ = std::clamp(kBatchBytes / area_bytes, std::max(invocations_per_primitive_, vector_lanes()),
                               kMostInvocations);
        const uint32_t input_bytes = program_.primitive_records.bytes(capacity_ * input_vertices());
        bindings_.records[kInputRecords].buffer = {inputs_.reserve(input_bytes), input_bytes};
        vertices_ = outputs_.reserve(size_t{align_up(capacity_, vector_lanes())} * area_bytes);
    }

    uint32_t input_vertices() const override { return vertices_of(info_.input_primitive); }

    void add(std::span<const uint8_t* const> records, uint32_t primitive_id) override {
        if (count_ + invocations_per_primitive_ > capacity_)
            finish();
        for (uint32_t invocation = 0; invocation < invocations_per_primitive_; ++invocation, ++count_) {
            first_records_[count_] = record_count_;
            primitive_ids_[count_] = primitive_id;
            invocations_[count_] = invocation;
        }
        const uint32_t bytes = program_.primitive_records.vertex_bytes();
        for (uint32_t vertex = 0; vertex < input_vertices(); ++vertex)
            std::memcpy(bindings_.records[kInputRecords].buffer.data + record_count_++ * bytes,
                        records[vertex % records.size()], bytes);
    }

    void finish() override {
        if (count_ == 0)
            return;
        VertexJob job{.bindings = &bindings_,
                      .viewport = &setup_.state.viewport,
                      .indices = first_records_.data(),
                      .vertices = vertices_,
                      .emit = {primitive_ids_.data(), invocations_.data(), vertex_counts_.data()}};
        job.select_all(count_);
        setup_.state.vertex->routine(ir::Stage::Geometry).run(&job);
        if (const Counters* counters = setup_.item.shading.counters)
            counters->add(hal::QueryType::GeometryInvocations, count_);
        for (unsigned stream : SetBits(program_.streams))
            assemble(stream);
        count_ = record_count_ = 0;
    }

private:
    using Lanes = std::array<uint32_t, kMostInvocations + simd::kMaxLanes>;

    // Turns the strips of a stream into primitives.
    void assemble(unsigned stream) {
        const uint32_t stride = setup_.format.stride;
        const uint32_t corners = vertices_per_primitive(setup_.topology);
        // Of the strip's last few vertices, by their position in it. Other streams' may lie between them.
        std::array<uint32_t, 4> slots{};
        uint32_t length = 0;
        batch_.vertices = vertices_;
        batch_.first = batch_.count = 0;
        for (uint32_t invocation = 0; invocation < count_; ++invocation) {
            const uint32_t area = invocation * (info_.output_vertices + 1);
            for (uint32_t slot = area; slot < area + vertex_counts_[invocation]; ++slot) {
                const uint32_t emitted =
                    reinterpret_cast<const Routing*>(vertices_ + slot * stride + setup_.format.routing)
                        ->emitted;
                if (emitted % hal::kMaxStreams != stream)
                    continue;
                length = emitted & Routing::kStartsStrip ? 0 : length;
                slots[length++ % slots.size()] = slot;
                if (length < corners)
                    continue;
                auto positions = primitive_vertices(setup_.topology, length - corners, length,
                                                    setup_.state.raster.provoking_vertex_last);
                for (uint32_t& position : positions)
                    position = slots[position % slots.size()];
                batch_.add(positions, stride);
                if (batch_.count == PrimitiveBatch::kCapacity)
                    flush(stream);
            }
        }
        flush(stream);
    }

    void flush(unsigned stream) {
        if (const Counters* counters = setup_.item.shading.counters)
            counters->add(hal::QueryType::GeometryPrimitives, batch_.count);
        deliver(setup_, batch_, stream);
        batch_.count = 0;
    }

    const Program& program_;
    const ir::ShaderInfo& info_;
    const Setup setup_;
    PrimitiveBatch& batch_;
    StageBindings bindings_;
    const uint32_t invocations_per_primitive_;
    uint32_t capacity_;
    StageBuffer inputs_;
    StageBuffer outputs_;
    uint8_t* vertices_;
    uint32_t count_ = 0;
    uint32_t record_count_ = 0;
    Lanes first_records_{};
    Lanes primitive_ids_{};
    Lanes invocations_{};
    Lanes vertex_counts_;
};

} // namespace

std::unique_ptr<PrimitiveStage> make_geometry_stage(Chunk& chunk, const PassItem& item,
                                                    PrimitiveBatch& batch) {
    return std::make_unique<GeometryStage>(chunk, item, batch);
}

} // namespace tepui::cpu
