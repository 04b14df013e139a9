#include "vulkan/resource/memory.h"

#include "vulkan/resource/external_memory.h"

namespace tepui::vk {

DeviceMemory::DeviceMemory(Device& device, const VkMemoryAllocateInfo& info) : physical(device.physical) {
    if (info.allocationSize > kMaxAllocationSize)
        throw Failure{VK_ERROR_OUT_OF_DEVICE_MEMORY};
    memory = open_external_memory(device.driver, info);
    if (!memory)
        memory = require_memory(device.driver.allocate(info.allocationSize));
    physical.allocated_bytes() += memory->size();
}

DeviceMemory::~DeviceMemory() {
    physical.allocated_bytes() -= memory->size();
}

Ref<hal::Memory> DeviceMemory::holding(uint64_t offset, uint64_t size) const {
    if (offset > memory->size() || size > memory->size() - offset)
        fail(VK_ERROR_OUT_OF_DEVICE_MEMORY,
             "a buffer or image does not fit in the memory that it is bound to");
    return memory;
}

void answer_dedicated_requirements(VkMemoryRequirements2& requirements) {
    answer<VkMemoryDedicatedRequirements>(requirements.pNext, {.prefersDedicatedAllocation = false});
}

VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo* info,
                        const VkAllocationCallbacks* callbacks, VkDeviceMemory* memory) {
    return create<DeviceMemory>(device, callbacks, memory, *info);
}

void FreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* callbacks) {
    destroy<DeviceMemory>(device, memory, callbacks);
}

VkResult MapMemory(VkDevice, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize, VkMemoryMapFlags,
                   void** data) {
    *data = DeviceMemory::from(memory)->memory->map() + offset;
    return VK_SUCCESS;
}

// Memory is always mapped, coherent and committed, and the system pages it, so the rest have nothing to do.

void UnmapMemory(VkDevice, VkDeviceMemory) {}

VkResult FlushMappedMemoryRanges(VkDevice, uint32_t, const VkMappedMemoryRange*) {
    return VK_SUCCESS;
}

VkResult InvalidateMappedMemoryRanges(VkDevice, uint32_t, const VkMappedMemoryRange*) {
    return VK_SUCCESS;
}

void GetDeviceMemoryCommitment(VkDevice, VkDeviceMemory memory, VkDeviceSize* committed) {
    *committed = DeviceMemory::from(memory)->memory->size();
}

void SetDeviceMemoryPriorityEXT(VkDevice, VkDeviceMemory, float) {}

} // namespace tepui::vk
