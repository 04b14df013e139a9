#include "vulkan/instance.h"

#include "device/device.h"

namespace tepui::vk {

Instance::Instance(const VkInstanceCreateInfo& info, const Allocator& given_allocator)
    : allocator(given_allocator),
      extensions(ExtensionLevel::Instance, {info.ppEnabledExtensionNames, info.enabledExtensionCount}) {
    constexpr decltype(hal::Capabilities::features) kNeeded = {hal::Feature::Compute,
                                                               hal::Feature::DescriptorSets};
    for (const device::Adapter& adapter : device::list_adapters()) {
        Ref<hal::Device> driver = adapter.open();
        if (driver && driver->capabilities().features.has_all(kNeeded))
            physical_devices.emplace_back(*this, std::move(driver));
    }
}

VkResult CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* callbacks,
                        VkInstance* instance) {
    const Allocator allocator = Allocator().unless(callbacks);
    *instance = allocator.make<Instance>(VK_SYSTEM_ALLOCATION_SCOPE_INSTANCE, *info, allocator)->handle();
    return VK_SUCCESS;
}

void DestroyInstance(VkInstance instance, const VkAllocationCallbacks* callbacks) {
    if (instance)
        Instance::from(instance)->allocator.unless(callbacks).destroy(Instance::from(instance));
}

VkResult EnumeratePhysicalDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* devices) {
    std::vector<VkPhysicalDevice> handles;
    for (PhysicalDevice& device : Instance::from(instance)->physical_devices)
        handles.push_back(device.handle());
    return enumerate(handles, count, devices);
}

} // namespace tepui::vk
