#include "linker/assemble.h"

#include "compiler/ir/clone.h"
#include "compiler/pipeline.h"
#include "linker/link_error.h"
#include "linker/locations.h"
#include "linker/uniforms.h"
#include "linker/varying_packing.h"
#include "util/bits.h"

namespace tepui::linker {

namespace {

using ir::Mode;

Stage copy_stage(const ir::Shader& shader) {
    Stage stage = {.shader = ir::clone(shader)};
    for (const ir::Variable* output : stage.variables(Mode::shader_out)) {
        if (output->static_use)
            stage.written_outputs.insert(output);
    }
    return stage;
}

void relocate(ir::Variable& variable, const Placement& placement) {
    if (variable.mode == Mode::mem_push_const && placement.first_word) {
        std::vector<ir::Member> members = variable.type->members;
        for (ir::Member& member : members)
            member.offset += placement.first_word * kWordBytes;
        variable.type = ir::struct_type(variable.type->name, std::move(members));
    } else if (variable.set == ir::kSlotSet) {
        const ir::ResourceKind kind = variable.mode == Mode::mem_ubo ? ir::ResourceKind::UniformBuffer
                                      : variable.mode == Mode::mem_ssbo
                                          ? ir::ResourceKind::StorageBuffer
                                          : slot_kind(*variable.type->without_arrays());
        variable.binding += placement.first_slots[static_cast<unsigned>(kind)];
    }
}

// Where the next program starts.
Placement after(Placement placement, const Program& program, const Limits& limits) {
    constexpr uint32_t kAlignment = 2; // for 64-bit numbers
    placement.first_word = align_up(placement.first_word + program.default_block.size(), kAlignment);
    check_limit("pipeline", uint64_t{placement.first_word} * kWordBytes, "bytes of uniforms",
                limits.default_block_bytes);
    for (unsigned kind = 0; kind < kResourceKindCount; ++kind) {
        placement.first_slots[kind] += program.units[kind].size();
        check_limit("pipeline", placement.first_slots[kind], "samplers, images or blocks of a kind",
                    limits.slots);
    }
    return placement;
}

void add_fixed_state(Stages& stages, const FixedOperations& operations, const Limits& limits,
                     const Placement& placement, Program& tables) {
    std::vector<size_t> counts;
    for (const Stage& stage : stages)
        counts.push_back(stage.shader->variables.size());
    add_fixed_operations(last_before_raster(stages), find_stage(stages, ir::Stage::Fragment), operations);
    lay_out_uniforms(stages, limits, tables);
    after(placement, tables, limits);
    for (size_t index = 0; index < stages.size(); ++index) {
        for (const auto& added : std::span(stages[index].shader->variables).subspan(counts[index]))
            relocate(*added, placement);
    }
}

void assemble_stages(std::span<const Program* const> programs, const FixedOperations& operations,
                     const Limits& limits, Pipeline& pipeline) {
    Stages stages;
    std::span<const CapturedRange> captures;
    Placement placement;
    for (const Program* program : programs) {
        for (const auto& shader : program->shaders) {
            if (!stages.empty() && (operations.host_outputs != HostOutputs::NotForHost ||
                                    (operations.first_stage_only && shader->stage < ir::Stage::Fragment)))
                continue;
            stages.push_back(copy_stage(*shader));
            for (const auto& variable : stages.back().shader->variables)
                relocate(*variable, placement);
            if (shader->stage < ir::Stage::Fragment && operations.host_outputs == HostOutputs::NotForHost)
                captures = program->captures;
        }
        pipeline.placements.push_back(std::exchange(placement, after(placement, *program, limits)));
    }
    pipeline.placements.push_back(placement);
    add_fixed_state(stages, operations, limits, placement, pipeline.fixed_state);

    const Stage* capturing = last_before_raster(stages);
    const uint32_t rows =
        std::min<uint32_t>(limits.language.varying_components / kLocationWords, ir::kGenericLocations);
    for (size_t index = 0; index < stages.size() && stages[index].shader->stage < ir::Stage::Fragment;
         ++index) {
        pack_varyings(stages[index], index + 1 < stages.size() ? &stages[index + 1] : nullptr,
                      &stages[index] == capturing ? captures : std::span<const CapturedRange>(), rows);
    }
    for (Stage& stage : stages) {
        stage.update_derefs();
        compiler::dump(*stage.shader, "after linking");
        pipeline.shaders.push_back(std::move(stage.shader));
    }
}

} // namespace

std::optional<Pipeline> assemble(std::span<const Program* const> programs, const FixedOperations& operations,
                                 const Limits& limits, std::string& log) {
    Pipeline pipeline;
    if (!attempt([&] { assemble_stages(programs, operations, limits, pipeline); }, log))
        return {};
    return pipeline;
}

} // namespace tepui::linker
