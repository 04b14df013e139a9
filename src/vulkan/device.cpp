#include "vulkan/device.h"

#include "vulkan/instance.h"

namespace tepui::vk {
namespace {

bool wants_robust_vertices(const VkDeviceCreateInfo& info, const ExtensionSet& extensions) {
    const auto* robustness = find_in_chain<VkPhysicalDeviceRobustness2FeaturesEXT>(info.pNext);
    return (robustness && robustness->robustBufferAccess2) ||
           extensions.has(Extension::EXT_pipeline_robustness);
}

// The driver interface cannot put one process's work before another's.
bool is_privileged(const VkDeviceQueueCreateInfo& queue) {
    const auto* priority = find_in_chain<VkDeviceQueueGlobalPriorityCreateInfoKHR>(queue.pNext);
    return priority && priority->globalPriority > VK_QUEUE_GLOBAL_PRIORITY_MEDIUM_KHR;
}

} // namespace

Device::Device(PhysicalDevice& physical_device, const VkDeviceCreateInfo& info,
               const Allocator& given_allocator)
    : physical(physical_device), driver(*physical.driver), allocator(given_allocator),
      extensions(&physical, {info.ppEnabledExtensionNames, info.enabledExtensionCount}), blitter(driver),
      queue(driver), has_robust_vertices(wants_robust_vertices(info, extensions)) {}

VkResult CreateDevice(VkPhysicalDevice handle, const VkDeviceCreateInfo* info,
                      const VkAllocationCallbacks* callbacks, VkDevice* device) {
    PhysicalDevice& physical = *PhysicalDevice::from(handle);
    if (!physical.has_features(*info))
        return VK_ERROR_FEATURE_NOT_PRESENT;
    if (std::ranges::any_of(std::span(info->pQueueCreateInfos, info->queueCreateInfoCount), is_privileged))
        return VK_ERROR_INITIALIZATION_FAILED;
    const Allocator allocator = physical.instance->allocator.unless(callbacks);
    *device = allocator.make<Device>(VK_SYSTEM_ALLOCATION_SCOPE_DEVICE, physical, *info, allocator)->handle();
    return VK_SUCCESS;
}

void DestroyDevice(VkDevice device, const VkAllocationCallbacks* callbacks) {
    if (device)
        destroy<Device>(device, device, callbacks);
}

void GetDeviceQueue(VkDevice device, uint32_t, uint32_t, VkQueue* queue) {
    *queue = Device::from(device)->queue.handle();
}

// No queue is protected, or has any other flag.
void GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2* info, VkQueue* queue) {
    *queue = info->flags ? VK_NULL_HANDLE : Device::from(device)->queue.handle();
}

VkResult DeviceWaitIdle(VkDevice device) {
    return QueueWaitIdle(Device::from(device)->queue.handle());
}

} // namespace tepui::vk
