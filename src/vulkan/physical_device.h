#pragma once

#include "tepui/hal.h"
#include "vulkan/object.h"

namespace tepui::vk {

struct Instance;

constexpr uint32_t kMaxPushConstantsSize = 256;
constexpr uint32_t kMaxMultiviewViews = 32;
constexpr uint32_t kMaxPushDescriptors = 32;
constexpr uint64_t kMaxImageBytes = uint64_t{1} << 31;
// There is one type of memory: local to the device, and mapped, coherent and cached on the host.
constexpr uint32_t kMemoryTypeBits = 1;

struct PhysicalDevice : Dispatchable<PhysicalDevice, VkPhysicalDevice> {
    PhysicalDevice(Instance& owner, Ref<hal::Device> opened) : instance(&owner), driver(std::move(opened)) {}

    const hal::Capabilities& capabilities() const { return driver->capabilities(); }
    bool has(hal::Feature feature) const { return capabilities().features.has(feature); }
    // The view index follows the application's push constants.
    uint32_t push_constants_size() const {
        return std::min<uint32_t>(kMaxPushConstantsSize,
                                  capabilities().max_constants_size - sizeof(uint32_t));
    }

    VkPhysicalDeviceFeatures features() const;
    // Whether we have every feature that the device asks for.
    bool has_features(const VkDeviceCreateInfo& info) const;
    VkPhysicalDeviceProperties properties() const;

    Instance* instance;
    Ref<hal::Device> driver;
};

} // namespace tepui::vk
