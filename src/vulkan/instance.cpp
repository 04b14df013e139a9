#include "vulkan/instance.h"

#include "device/device.h"
#include "vulkan/pipeline/runtime_constants.h"

namespace tepui::vk {
namespace {

bool can_run_vulkan(const hal::Device& driver) {
    return highest_version(abilities_of(driver)) &&
           driver.capabilities().max_constants_size >= kMaxPushConstantsSize + sizeof(RuntimeConstants);
}

} // namespace

Instance::Instance(const VkInstanceCreateInfo& info, const Allocator& given_allocator)
    : allocator(given_allocator),
      extensions(nullptr, {info.ppEnabledExtensionNames, info.enabledExtensionCount}) {
    for (const device::Adapter& adapter : device::list_adapters()) {
        Ref<hal::Device> driver = adapter.open();
        if (driver && can_run_vulkan(*driver))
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

VkResult EnumerateInstanceVersion(uint32_t* version) {
    *version = highest_version(Abilities::all());
    return VK_SUCCESS;
}

} // namespace tepui::vk
