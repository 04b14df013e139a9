#include "vulkan/pipeline/layout.h"

namespace tepui::vk {

PipelineLayout::PipelineLayout(Device&, const VkPipelineLayoutCreateInfo& info) {
    if (info.setLayoutCount > sets.size())
        fail(VK_ERROR_UNKNOWN, "a pipeline layout is past the limit of %zu sets", sets.size());
    for (uint32_t index = 0; index < info.setLayoutCount; ++index) {
        if (const DescriptorSetLayout* set = DescriptorSetLayout::from(info.pSetLayouts[index]))
            sets[index] = set->layout;
    }
}

VkResult CreatePipelineLayout(VkDevice device, const VkPipelineLayoutCreateInfo* info,
                              const VkAllocationCallbacks* callbacks, VkPipelineLayout* layout) {
    return create<PipelineLayout>(device, callbacks, layout, *info);
}

void DestroyPipelineLayout(VkDevice device, VkPipelineLayout layout, const VkAllocationCallbacks* callbacks) {
    destroy<PipelineLayout>(device, layout, callbacks);
}

} // namespace tepui::vk
