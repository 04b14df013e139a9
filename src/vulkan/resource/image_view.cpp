#include "vulkan/resource/image_view.h"

#include "vulkan/format.h"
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

Swizzle to_swizzle(VkComponentSwizzle swizzle, Swizzle identity) {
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

} // namespace

ImageView::ImageView(Device& device, const VkImageViewCreateInfo& info) {
    const Image& image = *Image::from(info.image);
    const ViewType type = kViewTypes[info.viewType];
    const Format format = require_format(device.physical, info.format);
    VkImageSubresourceRange range = image.resolve(info.subresourceRange);
    const bool layers_are_slices = image.image->desc().dim == ir::Dim::D3 && type.dim != ir::Dim::D3;
    if (layers_are_slices && info.subresourceRange.layerCount == VK_REMAINING_ARRAY_LAYERS)
        range.layerCount = image.image->level_extent(range.baseMipLevel).depth - range.baseArrayLayer;
    const VkComponentMapping& mapping = info.components;
    view = device.driver.create_view(
        image.image.get(), {.dim = type.dim,
                            .arrayed = type.arrayed,
                            .format = format,
                            .aspect = read_aspect(range.aspectMask, describe(format)),
                            .swizzle = {to_swizzle(mapping.r, Swizzle::X), to_swizzle(mapping.g, Swizzle::Y),
                                        to_swizzle(mapping.b, Swizzle::Z), to_swizzle(mapping.a, Swizzle::W)},
                            .first_level = range.baseMipLevel,
                            .level_count = range.levelCount,
                            .first_layer = range.baseArrayLayer,
                            .layer_count = range.layerCount});
}

VkResult CreateImageView(VkDevice device, const VkImageViewCreateInfo* info,
                         const VkAllocationCallbacks* callbacks, VkImageView* view) {
    return create<ImageView>(device, callbacks, view, *info);
}

void DestroyImageView(VkDevice device, VkImageView view, const VkAllocationCallbacks* callbacks) {
    destroy<ImageView>(device, view, callbacks);
}

} // namespace tepui::vk
