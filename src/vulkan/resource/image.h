#pragma once

#include "vulkan/device.h"
#include "vulkan/format.h"

namespace tepui::vk {

// Each plane is an image of the driver's. Unless they are disjoint, they follow each other in one memory.
struct Image : Object<Image, VkImage> {
    struct Plane {
        Ref<hal::Image> image;
        uint64_t offset = 0; // from where it, or the whole image, is bound
    };

    Image(Device& device, const VkImageCreateInfo& info);
    explicit Image(Ref<hal::Image> presentable) : planes{{{std::move(presentable)}}} {}

    // The first, unless the aspects name another.
    const Plane& plane(VkImageAspectFlags aspects) const;
    // Those that one range of memory holds: the one that `aspect` names if they are disjoint, else all.
    std::span<const Plane> planes_bound_with(VkImageAspectFlags aspect) const;
    // The range with its "remaining" counts worked out.
    VkImageSubresourceRange resolve(VkImageSubresourceRange range) const;

    std::array<Plane, kMaxPlanes> planes;
    const PlanarFormat* planar = nullptr;
    bool is_disjoint = false;
};

constexpr VkImageAspectFlags kPlaneAspects =
    VK_IMAGE_ASPECT_PLANE_0_BIT | VK_IMAGE_ASPECT_PLANE_1_BIT | VK_IMAGE_ASPECT_PLANE_2_BIT;

hal::Aspects to_aspects(VkImageAspectFlags aspects);
// With what blits and resolves need of a transfer's source and destination.
Flags<hal::ImageUsage> to_usage(VkImageUsageFlags usage, hal::FormatFeatures features);

} // namespace tepui::vk
