#pragma once

#include "vulkan/extensions.h"
#include "vulkan/physical_device.h"

namespace tepui::vk {

struct Instance : Object<Instance, VkInstance> {
    Instance(const VkInstanceCreateInfo& info, const Allocator& allocator);

    Allocator allocator;
    ExtensionSet extensions;
    std::vector<PhysicalDevice> physical_devices;
};

} // namespace tepui::vk
