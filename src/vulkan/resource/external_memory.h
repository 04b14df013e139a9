#pragma once

#include "vulkan/device.h"

namespace tepui::vk {

// What any buffer or image can do with a type of handle.
VkExternalMemoryProperties external_memory_properties(const PhysicalDevice& device,
                                                      VkExternalMemoryHandleTypeFlagBits type);

// The memory that an allocation imports, or can export. Null if it asks for neither.
Ref<hal::Memory> open_external_memory(hal::Device& driver, const VkMemoryAllocateInfo& info);

} // namespace tepui::vk
