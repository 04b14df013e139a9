#pragma once

#include "tepui/hal.h"
#include "vulkan/object.h"

namespace tepui::vk {

struct Instance;

constexpr uint32_t kApiVersion = VK_MAKE_API_VERSION(0, 1, 1, VK_HEADER_VERSION);
// The runtime's own constants follow them.
constexpr uint32_t kMaxPushConstantsSize = 256;
constexpr uint32_t kMaxMultiviewViews = 32;
constexpr uint32_t kMaxPushDescriptors = 32;
constexpr uint64_t kMaxAllocationSize = uint64_t{1} << 31; // and so of a buffer or image
// There is one type of memory: local to the device, and mapped, coherent and cached on the host.
constexpr uint32_t kMemoryTypeBits = 1;

struct PhysicalDevice : Dispatchable<PhysicalDevice, VkPhysicalDevice> {
    PhysicalDevice(Instance& owner, Ref<hal::Device> opened) : instance(&owner), driver(std::move(opened)) {}

    const hal::Capabilities& capabilities() const { return driver->capabilities(); }
    bool has(hal::Feature feature) const { return capabilities().features.has(feature); }

    // hal::Feature has no names for these two, which the CPU driver has: shaders with numbers of 8, 16 and 64
    // bits, and texels that read zero outside their view.
    bool has_all_bit_sizes() const { return capabilities().is_cpu; }
    bool has_robust_images() const { return capabilities().is_cpu; }

    VkPhysicalDeviceFeatures features() const;
    // Whether we have every feature that the device asks for.
    bool has_features(const VkDeviceCreateInfo& info) const;
    VkPhysicalDeviceProperties properties() const;

    Instance* instance;
    Ref<hal::Device> driver;
};

} // namespace tepui::vk
