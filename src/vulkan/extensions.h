#pragma once

#include "vulkan/api.h"

#include <bitset>

namespace tepui::vk {

struct PhysicalDevice;

enum class Extension : uint8_t {
#define EXTENSION(name, ...) name,
#include "vk_extensions.inc"
#undef EXTENSION
    Core, // stands for the core version where an extension is asked for, and is always on
};

// A null device stands for the instance.
bool is_offered(const PhysicalDevice* device, Extension extension);

class ExtensionSet {
public:
    // Fails with VK_ERROR_EXTENSION_NOT_PRESENT unless all of them are offered.
    ExtensionSet(const PhysicalDevice* device, std::span<const char* const> names);

    bool has(Extension extension) const {
        return extension == Extension::Core || enabled_[static_cast<size_t>(extension)];
    }

private:
    std::bitset<static_cast<size_t>(Extension::Core)> enabled_;
};

bool is_device_extension(Extension extension);

} // namespace tepui::vk
