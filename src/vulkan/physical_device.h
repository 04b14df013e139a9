#pragma once

#include "vulkan/abilities.h"
#include "vulkan/object.h"

namespace tepui::vk {

struct Instance;

// The runtime's own constants follow them.
constexpr uint32_t kMaxPushConstantsSize = 256;
constexpr uint32_t kMaxMultiviewViews = 32;
constexpr uint32_t kMaxPushDescriptors = 32;
constexpr uint64_t kMaxAllocationSize = uint64_t{1} << 31; // and so of a buffer or image
constexpr uint32_t kMaxInlineUniformBlockSize = 64 << 10;
constexpr uint32_t kHostPageSize = 4096;
// For limits that only memory sets.
constexpr uint32_t kPlenty = 1u << 30;
// There is one type of memory: local to the device, and mapped, coherent and cached on the host.
constexpr uint32_t kMemoryTypeBits = 1;

struct PhysicalDevice : Object<PhysicalDevice, VkPhysicalDevice> {
    PhysicalDevice(Instance& owner, Ref<hal::Device> opened)
        : instance(&owner), driver(std::move(opened)), abilities(abilities_of(*driver)) {}

    const hal::Capabilities& capabilities() const { return driver->capabilities(); }
    bool has(hal::Feature feature) const { return capabilities().features.has(feature); }

    // Whether we have every feature that the device asks for.
    bool has_features(const VkDeviceCreateInfo& info) const;
    VkPhysicalDeviceLimits limits() const;
    VkPhysicalDeviceProperties properties() const;
    // Of the memory that the application holds.
    std::atomic_ref<uint64_t> allocated_bytes() { return std::atomic_ref(allocated_bytes_); }

    Instance* instance;
    Ref<hal::Device> driver;
    Abilities abilities;

private:
    alignas(std::atomic_ref<uint64_t>::required_alignment) uint64_t allocated_bytes_ = 0;
};

} // namespace tepui::vk
