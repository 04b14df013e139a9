#include "vulkan/descriptor/update_template.h"

namespace tepui::vk {

UpdateTemplate::UpdateTemplate(Device&, const VkDescriptorUpdateTemplateCreateInfo& info)
    : entries(info.pDescriptorUpdateEntries, info.pDescriptorUpdateEntries + info.descriptorUpdateEntryCount),
      bind_point(info.pipelineBindPoint) {}

std::vector<DescriptorUpdate> UpdateTemplate::updates(const void* data) const {
    std::vector<DescriptorUpdate> result;
    result.reserve(entries.size());
    for (const VkDescriptorUpdateTemplateEntry& entry : entries) {
        result.push_back({entry.dstBinding, entry.dstArrayElement, entry.descriptorCount,
                          entry.descriptorType, static_cast<const uint8_t*>(data) + entry.offset,
                          entry.stride});
    }
    return result;
}

VkResult CreateDescriptorUpdateTemplate(VkDevice device, const VkDescriptorUpdateTemplateCreateInfo* info,
                                        const VkAllocationCallbacks* callbacks,
                                        VkDescriptorUpdateTemplate* result) {
    return create<UpdateTemplate>(device, callbacks, result, *info);
}

void DestroyDescriptorUpdateTemplate(VkDevice device, VkDescriptorUpdateTemplate handle,
                                     const VkAllocationCallbacks* callbacks) {
    destroy<UpdateTemplate>(device, handle, callbacks);
}

void UpdateDescriptorSetWithTemplate(VkDevice, VkDescriptorSet set, VkDescriptorUpdateTemplate handle,
                                     const void* data) {
    for (const DescriptorUpdate& update : UpdateTemplate::from(handle)->updates(data))
        DescriptorSet::from(set)->update(update);
}

} // namespace tepui::vk
