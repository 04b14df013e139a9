#include "vulkan/device.h"

#include "vulkan/instance.h"

namespace tepui::vk {

Device::Device(PhysicalDevice& physical_device, const VkDeviceCreateInfo& info,
               const Allocator& given_allocator)
    : physical(physical_device), driver(*physical.driver), allocator(given_allocator),
      extensions(&physical, {info.ppEnabledExtensionNames, info.enabledExtensionCount}), blitter(driver),
      queue(driver) {}

VkResult CreateDevice(VkPhysicalDevice handle, const VkDeviceCreateInfo* info,
                      const VkAllocationCallbacks* callbacks, VkDevice* device) {
    PhysicalDevice& physical = *PhysicalDevice::from(handle);
    if (!physical.has_features(*info))
        return VK_ERROR_FEATURE_NOT_PRESENT;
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
