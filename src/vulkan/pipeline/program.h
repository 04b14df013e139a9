#pragma once

#include "compiler/ir/shader.h"
#include "vulkan/pipeline/layout.h"

namespace tepui::vk {

// The slots that hold one binding of a set.
struct SlotRange {
    ir::ResourceKind kind;
    uint32_t first_slot;
    uint32_t set;
    const Binding* binding;
};

// Shaders, compiled by the driver against a pipeline layout.
struct Program {
    Program() = default;
    Program(Device& device, std::vector<std::unique_ptr<ir::Shader>> shaders, const SetLayouts& layouts,
            uint8_t subgroup_size = 0);

    Ref<hal::Program> code;
    SetLayouts layouts; // which own the bindings that `slots` names
    std::vector<SlotRange> slots;
};

} // namespace tepui::vk
