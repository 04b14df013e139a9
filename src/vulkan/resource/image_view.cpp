#include "vulkan/resource/image_view.h"

#include "vulkan/resource/image.h"

namespace tepui::vk {
namespace {

struct ViewType {
    ir::Dim dim;
    bool arrayed;
};

// By VkImageViewType.
constexpr ViewType kViewTypes[] = {{ir::Dim::D1, false},   {ir::Dim::D2, false}, {ir::Dim::D3, false},
                                   {ir::Dim::Cube, false}, {ir::Dim::D1, true},  {ir::Dim::D2, true},
                                   {ir::Dim::Cube, true}};

Swizzle to_channel(VkComponentSwizzle swizzle, Swizzle identity) {
    const Swizzle choices[] = {identity,   Swizzle::Zero, Swizzle::One, Swizzle::X,
                               Swizzle::Y, Swizzle::Z,    Swizzle::W};
    return choices[swizzle];
}

hal::Aspect read_aspect(VkImageAspectFlags aspects, const FormatInfo& format) {
    if (!format.is_depth_stencil())
        return hal::Aspect::Color;
    const bool reads_depth =
        format.depth.bits && (aspects & VK_IMAGE_ASPECT_DEPTH_BIT || !format.stencil.bits);
    return reads_depth ? hal::Aspect::Depth : hal::Aspect::Stencil;
}

Ref<hal::View> make_view(hal::Device& driver, const VkImageViewCreateInfo& info, hal::Image& plane,
                         VkFormat plane_format) {
    const ViewType type = kViewTypes[info.viewType];
    const Format format = require_format(driver, plane_format);
    VkImageSubresourceRange range = Image::from(info.image)->resolve(info.subresourceRange);
    const bool layers_are_slices = plane.desc().dim == ir::Dim::D3 && type.dim != ir::Dim::D3;
    if (layers_are_slices && info.subresourceRange.layerCount == VK_REMAINING_ARRAY_LAYERS)
        range.layerCount = plane.level_extent(range.baseMipLevel).depth - range.baseArrayLayer;
    return driver.create_view(&plane, {.dim = type.dim,
                                       .arrayed = type.arrayed,
                                       .format = format,
                                       .aspect = read_aspect(range.aspectMask, describe(format)),
                                       .swizzle = to_swizzle(info.components),
                                       .first_level = range.baseMipLevel,
                                       .level_count = range.levelCount,
                                       .first_layer = range.baseArrayLayer,
                                       .layer_count = range.layerCount});
}

} // namespace

Swizzle4 to_swizzle(const VkComponentMapping& mapping) {
    return {to_channel(mapping.r, Swizzle::X), to_channel(mapping.g, Swizzle::Y),
            to_channel(mapping.b, Swizzle::Z), to_channel(mapping.a, Swizzle::W)};
}

ImageView::ImageView(Device& device, const VkImageViewCreateInfo& info) {
    const Image& image = *Image::from(info.image);
    const VkImageAspectFlags aspects = info.subresourceRange.aspectMask;
    if (!image.planar || aspects & kPlaneAspects) {
        planes[0] = make_view(device.driver, info, *image.plane(aspects).image, info.format);
        return;
    }
    for (uint32_t plane = 0; plane < image.planar->plane_count; ++plane)
        planes[plane] =
            make_view(device.driver, info, *image.planes[plane].image, image.planar->plane_format(plane));
}

VkResult CreateImageView(VkDevice device, const VkImageViewCreateInfo* info,
                         const VkAllocationCallbacks* callbacks, VkImageView* view) {
    return create<ImageView>(device, callbacks, view, *info);
}

void DestroyImageView(VkDevice device, VkImageView view, const VkAllocationCallbacks* callbacks) {
    destroy<ImageView>(device, view, callbacks);
}

} // namespace tepui::vk
