#include "drivers/cpu/geometry/later_stages.h"
#include "drivers/cpu/geometry/tessellator.h"
#include "drivers/cpu/shader/compute.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::cpu {

namespace {

static_assert((kMaxTessellationLevel + 1) * (kMaxTessellationLevel + 1) <= VertexJob::kCapacity);

// It takes one patch at a time, so that what the evaluation shader reads is uniform across its lanes.
class TessellationStage final : public PrimitiveStage {
public:
    TessellationStage(Chunk& chunk, const PassItem& item, PrimitiveBatch& batch)
        : state_(*item.shading.state), program_(state_.vertex->program),
          info_(program_.evaluation.shader->info), setup_(chunk, item, tessellated_topology(info_)),
          batch_(batch), control_bindings_(*item.shading.bindings), bindings_(*item.shading.bindings),
          patch_size_(program_.control.shader ? program_.control.shader->info.workgroup_invocations()
                                              : input_vertices()) {
        setup_.id_shift = Setup::kOneId;
        if (program_.geometry.shader)
            next_ = make_geometry_stage(chunk, item, batch);
        const uint32_t input_bytes = program_.control_records.bytes(input_vertices());
        const uint32_t patch_bytes = program_.patch_records.bytes(patch_size_);
        control_bindings_.records[kInputRecords].buffer = {inputs_.reserve(input_bytes), input_bytes};
        control_bindings_.records[kOutputRecords].buffer = {patch_.reserve(patch_bytes), patch_bytes};
        bindings_.records[kInputRecords] = control_bindings_.records[kOutputRecords];
    }

    uint32_t input_vertices() const override {
        return std::clamp<uint32_t>(state_.tessellation.patch_size, 1, hal::kMaxPatchSize);
    }

    void add(std::span<const uint8_t* const> records, uint32_t primitive_id) override {
        setup_.first_id = primitive_id;
        cut(control(records));
        if (const Counters* counters = setup_.item.shading.counters) {
            counters->add(hal::QueryType::ControlPatches, 1);
            counters->add(hal::QueryType::EvaluationInvocations, point_count_);
        }
        if (point_count_ > 0)
            assemble(evaluate());
    }

    void finish() override {
        if (next_)
            next_->finish();
    }

private:
    uint8_t* levels_in_patch(ir::Builtin builtin) const {
        const uint32_t slot = slot_of(program_.patch_records.patch, ir::builtin_location(builtin));
        return bindings_.records[kInputRecords].buffer.data + slot * sizeof(Float4);
    }

    // Fills the patch's buffer.
    TessellationLevels control(std::span<const uint8_t* const> records) {
        const BufferDescriptor& patch = bindings_.records[kInputRecords].buffer;
        std::memset(patch.data, 0, patch.size);
        const bool has_shader = program_.control.shader != nullptr;
        const uint32_t bytes = program_.vertex.outputs.stride;
        uint8_t* next = has_shader ? control_bindings_.records[kInputRecords].buffer.data
                                   : patch.data + program_.patch_records.patch_bytes();
        for (const uint8_t* record : records)
            next = std::copy_n(record, bytes, next);

        TessellationLevels levels{state_.tessellation.outer, state_.tessellation.inner};
        uint8_t* outer = levels_in_patch(ir::Builtin::TessLevelOuter);
        uint8_t* inner = levels_in_patch(ir::Builtin::TessLevelInner);
        if (has_shader) {
            const ComputeJob job{&control_bindings_, {input_vertices(), 1, 1}, {setup_.first_id, 0, 0}, 1};
            state_.vertex->routine(ir::Stage::TessControl).run(&job);
            std::memcpy(&levels.outer, outer, sizeof(levels.outer));
            std::memcpy(&levels.inner, inner, sizeof(levels.inner));
        } else {
            std::memcpy(outer, &levels.outer, sizeof(levels.outer));
            std::memcpy(inner, &levels.inner, sizeof(levels.inner));
        }
        return levels;
    }

    void cut(const TessellationLevels& levels) {
        if (std::exchange(levels_, levels) == levels)
            return;
        tessellate(info_.input_primitive, info_.spacing, levels, domain_);
        point_count_ = domain_.u.size();
        domain_.u.resize(align_up(point_count_, simd::kMaxLanes));
        domain_.v.resize(domain_.u.size());
    }

    uint8_t* evaluate() {
        VertexJob job{.bindings = &bindings_,
                      .viewport = &state_.viewport,
                      .vertices = vertices_.reserve(domain_.u.size() * program_.evaluation.outputs.stride),
                      .patch = {domain_.u.data(), domain_.v.data(), setup_.first_id, patch_size_}};
        job.select_all(point_count_);
        state_.vertex->routine(ir::Stage::TessEvaluation).run(&job);
        return job.vertices;
    }

    // In the order in which a geometry shader gets them.
    std::array<uint32_t, 3> points_of(uint32_t primitive, uint32_t corners) const {
        if (corners == 1)
            return {primitive};
        const uint16_t* points = &domain_.corners[primitive * corners];
        if (corners == 2)
            return {points[0], points[1]};
        const bool reversed =
            (info_.winding == ir::Winding::Clockwise) != state_.tessellation.reverses_winding;
        return {points[0], points[1 + reversed], points[2 - reversed]};
    }

    void assemble(const uint8_t* vertices) {
        const uint32_t stride = program_.evaluation.outputs.stride;
        const uint32_t corners = vertices_per_primitive(setup_.topology);
        const uint32_t count = corners == 1 ? point_count_ : domain_.corners.size() / corners;
        if (next_) {
            for (uint32_t primitive = 0; primitive < count; ++primitive) {
                const auto [a, b, c] = points_of(primitive, corners);
                const uint8_t* const records[] = {vertices + a * stride, vertices + b * stride,
                                                  vertices + c * stride};
                next_->add({records, corners}, setup_.first_id);
            }
            return;
        }
        const auto order =
            primitive_vertices(setup_.topology, 0, corners, state_.raster.provoking_vertex_last);
        batch_.vertices = vertices;
        for (uint32_t primitive = 0; primitive < count;) {
            batch_.first = batch_.count = 0;
            for (; primitive < count && batch_.count < PrimitiveBatch::kCapacity; ++primitive) {
                const auto points = points_of(primitive, corners);
                batch_.add({points[order[0]], points[order[1]], points[order[2]]}, stride);
            }
            deliver(setup_, batch_);
        }
    }

    const DrawState& state_;
    const Program& program_;
    const ir::ShaderInfo& info_;
    Setup setup_;
    PrimitiveBatch& batch_;
    StageBindings control_bindings_;
    StageBindings bindings_;
    const uint32_t patch_size_; // as the evaluation shader gets it
    std::unique_ptr<PrimitiveStage> next_;
    StageBuffer inputs_;
    StageBuffer patch_;
    StageBuffer vertices_;
    // Neighbouring patches often have the same levels. All zeros give no points.
    TessellationLevels levels_;
    Tessellation domain_;
    uint32_t point_count_ = 0;
};

} // namespace

std::unique_ptr<PrimitiveStage> make_tessellation_stage(Chunk& chunk, const PassItem& item,
                                                        PrimitiveBatch& batch) {
    return std::make_unique<TessellationStage>(chunk, item, batch);
}

} // namespace tepui::cpu
