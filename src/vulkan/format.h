#pragma once

#include "vulkan/physical_device.h"

namespace tepui::vk {

// Undefined for a format that we lack.
Format to_format(VkFormat format);
// Fails for a format that the device can do nothing with.
Format require_format(const PhysicalDevice& device, VkFormat format);
hal::FormatFeatures format_features(const PhysicalDevice& device, VkFormat format);

} // namespace tepui::vk
