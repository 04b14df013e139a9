#include "drivers/vulkan_tier/program.h"

#include "compiler/pass_table.h"

namespace tepui::vulkan_tier {

namespace {

// Its loops over the vertices are unrolled first, so that few indices are left to select by.
void lower_geometry_inputs(ir::Shader& shader) {
    compiler::optimize(shader);
    compiler::run_pass(shader, compiler::pass::lower_indirect_derefs);
    compiler::run_pass(shader, compiler::pass::lower_vertex_inputs);
}

} // namespace

LinkedProgram::LinkedProgram(hal::ProgramDesc desc, const compiler::BackendOptions& options) {
    for (unsigned set = 0; set < hal::kMaxSets; ++set)
        sets_[set].assign(desc.sets[set].begin(), desc.sets[set].end());
    for (const std::unique_ptr<ir::Shader>& shader : desc.shaders)
        compiler::run_pass(*shader, compiler::pass::lower_single_subgroups);
    for (size_t index = 0; index < desc.shaders.size(); ++index) {
        ir::Shader& shader = *desc.shaders[index];
        if (shader.stage == ir::Stage::Geometry)
            lower_geometry_inputs(shader);
        // What is captured stays where it is, and so does what its consumer reads.
        if (shader.stage < ir::Stage::Fragment && shader.captures.empty())
            compiler::link_stages(shader,
                                  index + 1 < desc.shaders.size() ? desc.shaders[index + 1].get() : nullptr);
    }
    for (std::unique_ptr<ir::Shader>& shader : desc.shaders) {
        compiler::lower_for_backend(*shader, options);
        compiler::dump(*shader, "as the back end gets it");
        LinkedStage& stage = stages_[static_cast<size_t>(shader->stage)];
        stage.usage = compiler::gather_usage(*shader);
        stage.shader = std::move(shader);
        constants_size = std::max(constants_size, stage.usage.push_constant_bytes);
        for (compiler::ResourceUsage resource : stage.usage.resources) {
            resource.constant_index = false;
            if (resource.set != ir::kSlotSet) {
                set_mask |= 1 << resource.set;
            } else if (std::ranges::find(slots, resource) == slots.end()) {
                slots.push_back(resource);
                slot_count += resource.count;
            }
        }
    }
}

uint32_t LinkedProgram::descriptor_index(const ir::Immediates& resource) const {
    if (resource.set != ir::kSlotSet)
        return resource.binding < sets_[resource.set].size() ? sets_[resource.set][resource.binding] : 0;
    uint32_t index = 0;
    for (const compiler::ResourceUsage& used : slots) {
        if (used.kind == resource.resource && used.binding == resource.binding &&
            used.count == resource.count)
            break;
        index += used.count;
    }
    return index;
}

} // namespace tepui::vulkan_tier
