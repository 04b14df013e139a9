#include "vulkan/pipeline/program.h"

#include "compiler/pipeline.h"
#include "tepui/program.h"
#include "vulkan/pipeline/resource_types.h"
#include "vulkan/pipeline/ycbcr_sampling.h"

namespace tepui::vk {
namespace {

using ir::ResourceKind;

constexpr ir::Modes kResourceModes = {ir::Mode::uniform, ir::Mode::mem_ubo, ir::Mode::mem_ssbo};

ResourceKind kind_of(const ir::Variable& variable) {
    if (variable.mode != ir::Mode::uniform)
        return variable.mode == ir::Mode::mem_ubo ? ResourceKind::UniformBuffer : ResourceKind::StorageBuffer;
    switch (variable.type->without_arrays()->kind) {
    case ir::Type::Kind::Sampler: return ResourceKind::Sampler;
    case ir::Type::Kind::Image: return ResourceKind::Image;
    default: return ResourceKind::Texture;
    }
}

// Null unless the layout has descriptors of the variable's kind, and enough of them.
const Binding* find_binding(const SetLayouts& layouts, const ir::Variable& variable) {
    if (variable.set >= layouts.size() || !layouts[variable.set])
        return nullptr;
    const Binding* binding = layouts[variable.set]->find(variable.binding);
    if (!binding || (variable.type->is_array() && variable.type->length > binding->descriptor_count()))
        return nullptr;
    const bool is_half_of_pair = binding->type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER &&
                                 kind_of(variable) == ResourceKind::Sampler;
    return is_half_of_pair || binding->is_mutable() || vk::kind_of(binding->type) == kind_of(variable)
               ? binding
               : nullptr;
}

uint32_t assign_slots(const Device& device, std::vector<SlotRange>& slots, SlotRange wanted) {
    for (const SlotRange& range : slots) {
        if (range.kind != wanted.kind)
            continue;
        if (range.set == wanted.set && range.binding == wanted.binding)
            return range.first_slot;
        wanted.first_slot = range.first_slot + range.binding->descriptor_count();
    }
    const uint32_t limit = device.physical.capabilities().max_slots;
    if (wanted.first_slot + wanted.binding->descriptor_count() > limit)
        fail(VK_ERROR_UNKNOWN, "dynamic, pushed and input descriptors are past the limit of %u of a kind",
             limit);
    return slots.emplace_back(wanted).first_slot;
}

void lower_conversions(const SetLayouts& layouts, ir::Shader& shader) {
    for (size_t index = 0, count = shader.variables.size(); index < count; ++index) {
        const ir::Variable& variable = *shader.variables[index];
        const Binding* binding =
            variable.mode == ir::Mode::uniform ? find_binding(layouts, variable) : nullptr;
        if (binding && !binding->conversions.empty())
            lower_ycbcr_sampling(shader, variable, *binding);
    }
}

// Renumbers bindings as the driver interface counts them.
void apply_layout(const Device& device, Program& program, ir::Shader& shader) {
    for (const auto& variable : shader.variables) {
        if (!kResourceModes.has(variable->mode))
            continue;
        const Binding* binding = find_binding(program.layouts, *variable);
        if (!binding)
            fail(VK_ERROR_UNKNOWN,
                 "the pipeline layout has nothing that suits set %u, binding %d of the %s shader",
                 variable->set, variable->binding, ir::stage_name(shader.stage).data());
        if (variable->type->is_array() && variable->type->length == 0)
            size_runtime_array(shader, *variable, binding->count);
        const SetLayout& layout = *program.layouts[variable->set];
        if (layout.takes_slots(*binding)) {
            variable->binding =
                assign_slots(device, program.slots, {kind_of(*variable), 0, variable->set, binding});
            variable->set = ir::kSlotSet;
        } else {
            variable->binding = binding - layout.bindings.data();
        }
    }
}

void check_workgroup(const Device& device, const ir::Shader& shader) {
    const uint32_t limit = device.physical.capabilities().max_workgroup_invocations;
    uint64_t invocations = 1;
    for (uint32_t size : shader.info.workgroup_size) {
        invocations *= size;
        if (invocations > limit)
            fail(VK_ERROR_UNKNOWN, "the workgroup is past the limit of %u invocations", limit);
    }
}

// Either stage may declare any mode. What a stage leaves out has the least value.
void merge_tessellation_modes(ir::ShaderInfo& control, ir::ShaderInfo& evaluation) {
    control.output_vertices = std::max(control.output_vertices, evaluation.output_vertices);
    evaluation.input_primitive = std::max(evaluation.input_primitive, control.input_primitive);
    evaluation.spacing = std::max(evaluation.spacing, control.spacing);
    evaluation.winding = std::max(evaluation.winding, control.winding);
    evaluation.point_mode |= control.point_mode;
}

void join_tessellation(std::span<const std::unique_ptr<ir::Shader>> shaders) {
    for (size_t index = 0; index < shaders.size(); ++index) {
        if (shaders[index]->stage != ir::Stage::TessControl)
            continue;
        if (index + 1 == shaders.size() || shaders[index + 1]->stage != ir::Stage::TessEvaluation)
            fail(VK_ERROR_UNKNOWN, "a tessellation control shader has no evaluation shader");
        merge_tessellation_modes(shaders[index]->info, shaders[index + 1]->info);
    }
}

} // namespace

Program::Program(Device& device, std::vector<std::unique_ptr<ir::Shader>> shaders,
                 const SetLayouts& set_layouts, uint8_t subgroup_size)
    : layouts(set_layouts) {
    std::ranges::sort(shaders, {}, [](const auto& shader) { return shader->stage; });
    join_tessellation(shaders);
    const auto chooses_layers = [](const auto& shader) {
        return shader->find_builtin(ir::Mode::shader_out, ir::Builtin::Layer) != nullptr;
    };
    if (std::ranges::any_of(shaders, chooses_layers))
        add_layer_to_input_attachments(*shaders.back());
    for (const auto& shader : shaders) {
        check_workgroup(device, *shader);
        lower_conversions(layouts, *shader);
        compiler::remove_unused_variables(*shader, kResourceModes | ir::Mode::system_value);
        apply_layout(device, *this, *shader);
    }
    hal::ProgramDesc desc = {.shaders = std::move(shaders), .subgroup_size = subgroup_size};
    for (size_t set = 0; set < layouts.size(); ++set) {
        if (!layouts[set])
            continue;
        desc.sets[set] = layouts[set]->firsts;
        desc.changing_sets |= layouts[set]->is_changing << set;
    }
    std::string error;
    code = device.driver.create_program(std::move(desc), error);
    if (!code)
        fail(VK_ERROR_UNKNOWN, "the device cannot run the pipeline: %s", error.c_str());
}

} // namespace tepui::vk
