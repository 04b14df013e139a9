#pragma once

#include "vulkan/device.h"

namespace tepui::vk {

struct Image : Object<Image, VkImage> {
    Image(Device& device, const VkImageCreateInfo& info);
    explicit Image(Ref<hal::Image> presentable) : image(std::move(presentable)) {}

    // The range with its "remaining" counts worked out.
    VkImageSubresourceRange resolve(VkImageSubresourceRange range) const;

    Ref<hal::Image> image;
};

hal::Aspects to_aspects(VkImageAspectFlags aspects);
// With what blits and resolves need of a transfer's source and destination.
Flags<hal::ImageUsage> to_usage(VkImageUsageFlags usage, hal::FormatFeatures features);

} // namespace tepui::vk
