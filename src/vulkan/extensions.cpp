#include "vulkan/extensions.h"

#include "vulkan/object.h"

#include <string_view>
#include <vector>

namespace tepui::vk {
namespace {

struct ExtensionInfo {
    std::string_view name;
    uint32_t revision;
    ExtensionLevel level;
};

constexpr ExtensionInfo kExtensions[] = {
#define EXTENSION(name, revision, is_instance)                                                               \
    {"VK_" #name, revision, is_instance ? ExtensionLevel::Instance : ExtensionLevel::Device},
#include "vk_extensions.inc"
#undef EXTENSION
};

VkResult enumerate_extensions(ExtensionLevel level, const char* layer, uint32_t* count,
                              VkExtensionProperties* properties) {
    if (layer)
        return VK_ERROR_LAYER_NOT_PRESENT;
    std::vector<VkExtensionProperties> offered;
    for (const ExtensionInfo& extension : kExtensions) {
        if (extension.level != level)
            continue;
        offered.push_back({.specVersion = extension.revision});
        extension.name.copy(offered.back().extensionName, VK_MAX_EXTENSION_NAME_SIZE - 1);
    }
    return enumerate(offered, count, properties);
}

} // namespace

ExtensionSet::ExtensionSet(ExtensionLevel level, std::span<const char* const> names) {
    for (std::string_view name : names) {
        const auto* found = std::ranges::find(kExtensions, name, &ExtensionInfo::name);
        if (found == std::end(kExtensions) || found->level != level)
            throw Failure{VK_ERROR_EXTENSION_NOT_PRESENT};
        enabled_.set(found - kExtensions);
    }
}

bool is_device_extension(Extension extension) {
    return extension != Extension::Core &&
           kExtensions[static_cast<size_t>(extension)].level == ExtensionLevel::Device;
}

VkResult EnumerateInstanceExtensionProperties(const char* layer, uint32_t* count,
                                              VkExtensionProperties* properties) {
    return enumerate_extensions(ExtensionLevel::Instance, layer, count, properties);
}

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice, const char* layer, uint32_t* count,
                                            VkExtensionProperties* properties) {
    return enumerate_extensions(ExtensionLevel::Device, layer, count, properties);
}

VkResult EnumerateInstanceLayerProperties(uint32_t* count, VkLayerProperties*) {
    *count = 0;
    return VK_SUCCESS;
}

VkResult EnumerateDeviceLayerProperties(VkPhysicalDevice, uint32_t* count, VkLayerProperties* properties) {
    return EnumerateInstanceLayerProperties(count, properties);
}

} // namespace tepui::vk
