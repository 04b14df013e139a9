#include "drivers/cpu/program/program.h"

#include "compiler/cached_passes.h"
#include "compiler/ir/builder.h"
#include "compiler/pipeline.h"
#include "drivers/cpu/geometry/positions_first.h"
#include "drivers/cpu/geometry/tessellator.h"
#include "drivers/cpu/program/width.h"
#include "drivers/cpu/shader/compute.h"

#include <algorithm>

namespace tepui::cpu {

namespace {

constexpr uint32_t kTypicalPatchPrimitives = 64;
// Each binding of an array reads the classes of all its elements.
constexpr uint32_t kLongestSpecialisedArray = 32;

std::atomic<uint32_t> programs_created = 0;

uint32_t declared_constants_size(const ir::Shader& shader) {
    uint64_t size = 0;
    for (const auto& variable : shader.variables) {
        if (variable->mode == ir::Mode::mem_push_const)
            size = std::max(size, variable->type->explicit_size());
    }
    return size > 0 && size < Program::kMaxConstantsSize ? size : Program::kMaxConstantsSize;
}

bool is_buffer(ir::ResourceKind kind) {
    return kind == ir::ResourceKind::UniformBuffer || kind == ir::ResourceKind::StorageBuffer;
}

bool sees_ends_of_draws(const compiler::ShaderUsage& vertex, const compiler::ShaderUsage& fragment) {
    using enum ir::Builtin;
    return vertex.writes_memory || vertex.system_values.has_any({BaseVertex, IndexedBaseVertex, DrawIndex}) ||
           fragment.system_values.has(PrimitiveId) || fragment.input_mask(ir::builtin_location(PrimitiveId));
}

} // namespace

Program::Program(hal::ProgramDesc desc) : number(++programs_created), changing_sets_(desc.changing_sets) {
    for (unsigned set = 0; set < hal::kMaxSets; ++set)
        set_layouts_[set].assign(desc.sets[set].begin(), desc.sets[set].end());
    ProgramStage* const by_stage[] = {&vertex, &control, &evaluation, &geometry, &fragment, &compute};
    for (std::unique_ptr<ir::Shader>& shader : desc.shaders)
        by_stage[static_cast<unsigned>(shader->stage)]->shader = std::move(shader);
    if (compute.shader) {
        lower(by_stage);
        compute.lanes = choose_lanes(*compute.shader, desc.subgroup_size);
        most_abreast = most_workgroups_abreast(*compute.shader, compute.lanes);
        return;
    }

    connect_later_stages();
    store_captured_outputs(*last_stage_->shader);
    lower(by_stage);
    describe_output();
    if (fragment.shader) {
        fragment_effects = FragmentEffects(*fragment.shader, fragment.usage);
        fragment.lanes = choose_lanes(*fragment.shader);
    }
    for (const compiler::IoUsage& input : vertex.usage.inputs)
        attributes |= 1u << input.location;
    tells_draws_apart = has_later_stages() || sees_ends_of_draws(vertex.usage, fragment.usage);
}

// A record holds what the stage after it reads.
void Program::connect_later_stages() {
    using ir::Mode;
    if (evaluation.shader) {
        patch_records.patch = {ir::builtin_location(ir::Builtin::TessLevelOuter),
                               ir::builtin_location(ir::Builtin::TessLevelInner)};
        patch_records.add(*evaluation.shader, Mode::shader_in);
        if (control.shader) {
            patch_records.add(*control.shader, Mode::shader_out);
            control_records.add(*control.shader, Mode::shader_in);
            lower_to_records(*control.shader, Mode::shader_in, control_records);
            lower_to_records(*control.shader, Mode::shader_out, patch_records);
            control_to_compute(*control.shader);
        }
        lower_to_records(*evaluation.shader, Mode::shader_in, patch_records);
        vertex.outputs = VertexFormat((control.shader ? control_records : patch_records).vertex);
        last_stage_ = &evaluation;
    }
    if (geometry.shader) {
        primitive_records.add(*geometry.shader, Mode::shader_in);
        lower_to_records(*geometry.shader, Mode::shader_in, primitive_records);
        last_stage_->outputs = VertexFormat(primitive_records.vertex);
        last_stage_ = &geometry;
    }
}

void Program::describe_output() {
    const ir::Shader& last = *last_stage_->shader;
    last_stage_->outputs = VertexFormat(last.stage, last_stage_->usage, fragment.usage);
    captures = CapturePlan(last, last_stage_->usage, vertex_format());
    positions_first = !has_later_stages() && last.captures.empty() && !vertex_format().has_viewport &&
                      gains_from_positions_first(last, vertex.usage);
    if (evaluation.shader) {
        output_topology = tessellated_topology(evaluation.shader->info);
        amplification = kTypicalPatchPrimitives;
    }
    if (geometry.shader) {
        const ir::ShaderInfo& info = last.info;
        output_topology = info.output_primitive == ir::Primitive::Points      ? hal::Topology::Points
                          : info.output_primitive == ir::Primitive::LineStrip ? hal::Topology::LineStrip
                                                                              : hal::Topology::TriangleStrip;
        amplification *= std::max(info.output_vertices * info.invocations / 2, 1u);
        ir::for_each_instr(last.entry->body, [this](const ir::Instr* instr) {
            if (instr->op == ir::Op::emit_vertex)
                streams |= 1 << instr->as<ir::Intrinsic>()->imm.stream % hal::kMaxStreams;
        });
    }
}

void Program::lower(std::span<ProgramStage* const, ir::kStageCount> stages) {
    std::vector<std::unique_ptr<ir::Shader>*> shaders;
    std::array<uint32_t, ir::kStageCount> declared_sizes{};
    for (unsigned index = 0; index < stages.size(); ++index) {
        if (stages[index]->shader)
            declared_sizes[index] = declared_constants_size(**shaders.emplace_back(&stages[index]->shader));
    }
    compiler::run_cached(shaders, "lowered for the CPU", [&] {
        if (!compute.shader)
            compiler::link_stages(*last_stage_->shader, fragment.shader.get());
        for (const auto* shader : shaders)
            compiler::lower_for_backend(**shader, {});
    });
    for (unsigned index = 0; index < stages.size(); ++index) {
        ProgramStage& stage = *stages[index];
        ImageList& images = &stage == &compute    ? compute_images
                            : &stage == &fragment ? fragment_images
                                                  : vertex_images;
        if (stage.shader)
            describe_resources(stage, declared_sizes[index], images);
    }
}

void Program::describe_resources(ProgramStage& stage, uint32_t declared_size, ImageList& images) {
    stage.usage = compiler::gather_usage(*stage.shader);
    constants_size = std::max(constants_size, std::min(stage.usage.push_constant_bytes, declared_size));

    for (const compiler::ResourceUsage& resource : stage.usage.resources) {
        uint32_t& count = slot_counts[static_cast<unsigned>(resource.kind)];
        if (resource.set == ir::kSlotSet)
            count = std::max(count, resource.binding + resource.count);
    }
    ir::for_each_instr(stage.shader->entry->body, [&](const ir::Instr* instr) {
        if (instr->op != ir::Op::resource)
            return;
        const ir::Immediates& resource = instr->as<ir::Intrinsic>()->imm;
        const bool may_change = resource.set < hal::kMaxSets && changing_sets_ >> resource.set & 1;
        if (is_buffer(resource.resource) || may_change)
            return;
        const DescriptorRange range =
            reachable_descriptors(*instr, locate(resource.resource, resource.set, resource.binding));
        if (range.count <= kLongestSpecialisedArray && std::ranges::find(images, range) == images.end())
            images.push_back(range);
    });
}

DescriptorIndex Program::locate(ir::ResourceKind kind, uint32_t set, uint32_t binding) const {
    if (set == ir::kSlotSet)
        return {static_cast<uint32_t>(kind), binding};
    if (set == kRecordSet)
        return {kRecordTable, binding};
    return {kSlotTables + set, set_layouts_[set][binding]};
}

} // namespace tepui::cpu
