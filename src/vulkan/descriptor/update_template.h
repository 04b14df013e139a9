#pragma once

#include "vulkan/descriptor/set.h"

namespace tepui::vk {

struct UpdateTemplate : Object<UpdateTemplate, VkDescriptorUpdateTemplate> {
    UpdateTemplate(Device& device, const VkDescriptorUpdateTemplateCreateInfo& info);

    std::vector<DescriptorUpdate> updates(const void* data) const;

    std::vector<VkDescriptorUpdateTemplateEntry> entries;
    VkPipelineBindPoint bind_point; // of a template that pushes
};

} // namespace tepui::vk
