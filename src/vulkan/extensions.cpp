#include "vulkan/extensions.h"

#include "vulkan/physical_device.h"

#include <string_view>
#include <vector>

namespace tepui::vk {
namespace {

struct ExtensionInfo {
    std::string_view name;
    uint32_t revision;
    bool is_for_instances;
    Abilities needs;
};

using namespace ability_names;

constexpr ExtensionInfo kExtensions[] = {
#define EXTENSION(name, revision, is_for_instances, ...)                                                     \
    {"VK_" #name, revision, is_for_instances, Abilities::of(__VA_ARGS__)},
#include "vk_extensions.inc"
#undef EXTENSION
};

Extension number_of(const ExtensionInfo& extension) {
    return static_cast<Extension>(&extension - kExtensions);
}

VkResult enumerate_extensions(const PhysicalDevice* device, const char* layer, uint32_t* count,
                              VkExtensionProperties* properties) {
    if (layer)
        return VK_ERROR_LAYER_NOT_PRESENT;
    std::vector<VkExtensionProperties> offered;
    for (const ExtensionInfo& extension : kExtensions) {
        if (!is_offered(device, number_of(extension)))
            continue;
        offered.push_back({.specVersion = extension.revision});
        extension.name.copy(offered.back().extensionName, VK_MAX_EXTENSION_NAME_SIZE - 1);
    }
    return enumerate(offered, count, properties);
}

} // namespace

bool is_offered(const PhysicalDevice* device, Extension extension) {
    if (!device)
        return !is_device_extension(extension);
    return extension == Extension::Core ||
           (is_device_extension(extension) &&
            device->abilities.include(kExtensions[static_cast<size_t>(extension)].needs));
}

ExtensionSet::ExtensionSet(const PhysicalDevice* device, std::span<const char* const> names) {
    for (std::string_view name : names) {
        const auto* found = std::ranges::find(kExtensions, name, &ExtensionInfo::name);
        if (found == std::end(kExtensions) || !is_offered(device, number_of(*found)))
            throw Failure{VK_ERROR_EXTENSION_NOT_PRESENT};
        enabled_.set(found - kExtensions);
    }
}

bool is_device_extension(Extension extension) {
    return extension != Extension::Core && !kExtensions[static_cast<size_t>(extension)].is_for_instances;
}

VkResult EnumerateInstanceExtensionProperties(const char* layer, uint32_t* count,
                                              VkExtensionProperties* properties) {
    return enumerate_extensions(nullptr, layer, count, properties);
}

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char* layer, uint32_t* count,
                                            VkExtensionProperties* properties) {
    return enumerate_extensions(PhysicalDevice::from(device), layer, count, properties);
}

VkResult EnumerateInstanceLayerProperties(uint32_t* count, VkLayerProperties*) {
    *count = 0;
    return VK_SUCCESS;
}

VkResult EnumerateDeviceLayerProperties(VkPhysicalDevice, uint32_t* count, VkLayerProperties* properties) {
    return EnumerateInstanceLayerProperties(count, properties);
}

// Tools are layers, which answer for themselves.
VkResult GetPhysicalDeviceToolProperties(VkPhysicalDevice, uint32_t* count, VkPhysicalDeviceToolProperties*) {
    *count = 0;
    return VK_SUCCESS;
}

} // namespace tepui::vk
