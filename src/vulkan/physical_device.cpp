// Queue families and memory types. Features, properties and formats have files of their own.

#include "vulkan/physical_device.h"

namespace tepui::vk {
namespace {

std::array<VkQueueFamilyProperties, 1> queue_families(VkPhysicalDevice handle) {
    return {{{.queueFlags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
              .queueCount = 1,
              .timestampValidBits = PhysicalDevice::from(handle)->has(hal::Feature::Timestamps) ? 64u : 0u,
              .minImageTransferGranularity = {1, 1, 1}}}};
}

} // namespace

void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice handle, uint32_t* count,
                                            VkQueueFamilyProperties* properties) {
    enumerate(queue_families(handle), count, properties);
}

void GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice handle, uint32_t* count,
                                             VkQueueFamilyProperties2* properties) {
    enumerate(queue_families(handle), count, properties, [](auto& to, const auto& family) {
        to.queueFamilyProperties = family;
        answer<VkQueueFamilyGlobalPriorityPropertiesKHR>(
            to.pNext,
            {.priorityCount = 2,
             .priorities = {VK_QUEUE_GLOBAL_PRIORITY_LOW_KHR, VK_QUEUE_GLOBAL_PRIORITY_MEDIUM_KHR}});
    });
}

void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice handle,
                                       VkPhysicalDeviceMemoryProperties* properties) {
    constexpr VkMemoryPropertyFlags kEverything =
        VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    const uint64_t size = PhysicalDevice::from(handle)->capabilities().memory_size;
    *properties = {.memoryTypeCount = 1,
                   .memoryTypes = {{kEverything, 0}},
                   .memoryHeapCount = 1,
                   .memoryHeaps = {{size, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
}

void GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice handle,
                                        VkPhysicalDeviceMemoryProperties2* properties) {
    GetPhysicalDeviceMemoryProperties(handle, &properties->memoryProperties);
    PhysicalDevice& device = *PhysicalDevice::from(handle);
    answer<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
        properties->pNext,
        {.heapBudget = {device.capabilities().memory_size}, .heapUsage = {device.allocated_bytes()}});
}

} // namespace tepui::vk
