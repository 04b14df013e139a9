#pragma once

#include "meta/blitter.h"
#include "vulkan/extensions.h"
#include "vulkan/physical_device.h"
#include "vulkan/queue.h"

#include <mutex>

namespace tepui::vk {

struct Device : Object<Device, VkDevice> {
    Device(PhysicalDevice& physical, const VkDeviceCreateInfo& info, const Allocator& allocator);

    PhysicalDevice& physical;
    hal::Device& driver;
    Allocator allocator;
    ExtensionSet extensions;
    meta::Blitter blitter;
    Queue queue;
    // Whether an attribute outside its buffer must read zero, and may not read another vertex.
    bool has_robust_vertices;
    std::mutex private_data_mutex;
    std::atomic<uint64_t> private_slots_created = 0;
};

// Makes a T(device, args...), and gives its handle.
template <typename T, typename... Args>
VkResult create(VkDevice handle, const VkAllocationCallbacks* callbacks, typename T::Handle* result,
                Args&&... args) {
    Device& device = *Device::from(handle);
    *result = device.allocator.unless(callbacks)
                  .make<T>(VK_SYSTEM_ALLOCATION_SCOPE_OBJECT, device, std::forward<Args>(args)...)
                  ->handle();
    return VK_SUCCESS;
}

template <typename T>
void destroy(VkDevice device, typename T::Handle object, const VkAllocationCallbacks* callbacks) {
    Device::from(device)->allocator.unless(callbacks).destroy(T::from(object));
}

} // namespace tepui::vk
