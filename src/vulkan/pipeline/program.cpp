#include "vulkan/pipeline/program.h"

#include "compiler/pipeline.h"
#include "tepui/program.h"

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
    if (!binding || (variable.type->is_array() && variable.type->length > binding->count))
        return nullptr;
    const bool is_half_of_pair = binding->type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER &&
                                 kind_of(variable) == ResourceKind::Sampler;
    return is_half_of_pair || binding->kind() == kind_of(variable) ? binding : nullptr;
}

uint32_t assign_slots(const Device& device, std::vector<SlotRange>& slots, SlotRange wanted) {
    for (const SlotRange& range : slots) {
        if (range.kind != wanted.kind)
            continue;
        if (range.set == wanted.set && range.binding == wanted.binding)
            return range.first_slot;
        wanted.first_slot = range.first_slot + range.binding->count;
    }
    const uint32_t limit = device.physical.capabilities().max_slots;
    if (wanted.first_slot + wanted.binding->count > limit)
        fail(VK_ERROR_UNKNOWN, "dynamic, pushed and input descriptors are past the limit of %u of a kind",
             limit);
    return slots.emplace_back(wanted).first_slot;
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

} // namespace

Program::Program(Device& device, std::vector<std::unique_ptr<ir::Shader>> shaders,
                 const SetLayouts& set_layouts)
    : layouts(set_layouts) {
    std::ranges::sort(shaders, {}, [](const auto& shader) { return shader->stage; });
    for (const auto& shader : shaders) {
        check_workgroup(device, *shader);
        compiler::remove_unused_variables(*shader, kResourceModes | ir::Mode::system_value);
        apply_layout(device, *this, *shader);
    }
    hal::ProgramDesc desc = {.shaders = std::move(shaders)};
    for (size_t set = 0; set < layouts.size(); ++set) {
        if (layouts[set])
            desc.sets[set] = layouts[set]->firsts;
    }
    std::string error;
    code = device.driver.create_program(std::move(desc), error);
    if (!code)
        fail(VK_ERROR_UNKNOWN, "the device cannot run the pipeline: %s", error.c_str());
}

} // namespace tepui::vk
