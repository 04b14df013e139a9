#pragma once

#include "vulkan/descriptor/set_layout.h"

namespace tepui::vk {

// By set number; null where there is none.
using SetLayouts = std::array<Ref<SetLayout>, hal::kMaxSets>;

// All stages share one block of push constants, so its ranges need no record.
struct PipelineLayout : Object<PipelineLayout, VkPipelineLayout> {
    PipelineLayout(Device& device, const VkPipelineLayoutCreateInfo& info);

    SetLayouts sets;
};

} // namespace tepui::vk
