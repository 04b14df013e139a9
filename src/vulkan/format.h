#pragma once

#include "vulkan/physical_device.h"

namespace tepui::vk {

constexpr uint32_t kMaxPlanes = 3;

// A YCbCr format. The first plane holds luma; then one plane holds both chromas, or two hold one each.
struct PlanarFormat {
    VkFormat format;
    uint8_t plane_count;
    uint8_t bits;
    uint8_t width_divisor; // of the chroma planes
    uint8_t height_divisor;
    VkFormat luma;
    VkFormat chroma;

    VkFormat plane_format(uint32_t plane) const { return plane == 0 ? luma : chroma; }
};

// Null for a format of one plane.
const PlanarFormat* find_planar(VkFormat format);

// Undefined for a format that we lack, or that has several planes.
Format to_format(VkFormat format);
// Fails for a format that the device can do nothing with.
Format require_format(const hal::Device& driver, VkFormat format);
hal::FormatFeatures format_features(const hal::Device& driver, VkFormat format);

} // namespace tepui::vk
