#pragma once

#include "vulkan/device.h"

namespace tepui::vk {

struct DeviceMemory : Object<DeviceMemory, VkDeviceMemory> {
    DeviceMemory(Device& device, const VkMemoryAllocateInfo& info);
    ~DeviceMemory();

    // The memory, for a resource to bind. Fails unless the range lies inside it.
    Ref<hal::Memory> holding(uint64_t offset, uint64_t size) const;

    PhysicalDevice& physical;
    Ref<hal::Memory> memory;
};

// Completes the answer to a query for a buffer's or an image's needs.
void answer_dedicated_requirements(VkMemoryRequirements2& requirements);

} // namespace tepui::vk
