#include "vulkan/resource/image.h"

#include "util/bits.h"
#include "vulkan/format.h"
#include "vulkan/resource/memory.h"
#include "vulkan/wsi/swapchain.h"

namespace tepui::vk {

hal::Aspects to_aspects(VkImageAspectFlags aspects) {
    hal::Aspects result;
    result.set(hal::Aspect::Color, aspects & VK_IMAGE_ASPECT_COLOR_BIT);
    result.set(hal::Aspect::Depth, aspects & VK_IMAGE_ASPECT_DEPTH_BIT);
    result.set(hal::Aspect::Stencil, aspects & VK_IMAGE_ASPECT_STENCIL_BIT);
    return result;
}

Flags<hal::ImageUsage> to_usage(VkImageUsageFlags usage, hal::FormatFeatures features) {
    using enum hal::ImageUsage;
    const bool is_blit_source =
        usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT && features.has(hal::FormatFeature::Sampled);
    const bool is_blit_target =
        usage & VK_IMAGE_USAGE_TRANSFER_DST_BIT &&
        features.has_any({hal::FormatFeature::ColorAttachment, hal::FormatFeature::DepthStencilAttachment});
    // A depth-stencil resolve is a blit too.
    constexpr VkImageUsageFlags kSampled = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT |
                                           VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    constexpr VkImageUsageFlags kAttached =
        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    Flags<hal::ImageUsage> result;
    result.set(Sampled, is_blit_source || usage & kSampled);
    result.set(Storage, usage & VK_IMAGE_USAGE_STORAGE_BIT);
    result.set(Attachment, is_blit_target || usage & kAttached);
    result.set(Transfer, usage & (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT));
    return result;
}

Image::Image(Device& device, const VkImageCreateInfo& info) {
    constexpr ir::Dim kDims[] = {ir::Dim::D1, ir::Dim::D2, ir::Dim::D3};
    const auto* stencil = find_in_chain<VkImageStencilUsageCreateInfo>(info.pNext);
    const VkImageUsageFlags usage = info.usage | (stencil ? stencil->stencilUsage : 0);
    image =
        device.driver.create_image({.dim = kDims[info.imageType],
                                    .format = require_format(device.physical, info.format),
                                    .extent = {info.extent.width, info.extent.height, info.extent.depth},
                                    .levels = info.mipLevels,
                                    .layers = info.arrayLayers,
                                    .samples = info.samples,
                                    .usage = to_usage(usage, format_features(device.physical, info.format)),
                                    .linear = info.tiling == VK_IMAGE_TILING_LINEAR});
}

VkImageSubresourceRange Image::resolve(VkImageSubresourceRange range) const {
    if (range.levelCount == VK_REMAINING_MIP_LEVELS)
        range.levelCount = image->desc().levels - range.baseMipLevel;
    if (range.layerCount == VK_REMAINING_ARRAY_LAYERS)
        range.layerCount = image->desc().layers - range.baseArrayLayer;
    return range;
}

VkResult CreateImage(VkDevice device, const VkImageCreateInfo* info, const VkAllocationCallbacks* callbacks,
                     VkImage* image) {
    return create<Image>(device, callbacks, image, *info);
}

void DestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks* callbacks) {
    destroy<Image>(device, image, callbacks);
}

void GetImageMemoryRequirements(VkDevice, VkImage image, VkMemoryRequirements* requirements) {
    const hal::MemoryRequirements needs = Image::from(image)->image->requirements();
    *requirements = {needs.size, needs.alignment, kMemoryTypeBits};
}

void GetImageMemoryRequirements2(VkDevice device, const VkImageMemoryRequirementsInfo2* info,
                                 VkMemoryRequirements2* requirements) {
    GetImageMemoryRequirements(device, info->image, &requirements->memoryRequirements);
    answer_dedicated_requirements(*requirements);
}

void GetDeviceImageMemoryRequirements(VkDevice device, const VkDeviceImageMemoryRequirements* info,
                                      VkMemoryRequirements2* requirements) {
    Image image(*Device::from(device), *info->pCreateInfo);
    const VkImageMemoryRequirementsInfo2 query = {.image = image.handle()};
    GetImageMemoryRequirements2(device, &query, requirements);
}

void GetDeviceImageSparseMemoryRequirements(VkDevice, const VkDeviceImageMemoryRequirements*, uint32_t* count,
                                            VkSparseImageMemoryRequirements2*) {
    *count = 0;
}

void GetImageSparseMemoryRequirements(VkDevice, VkImage, uint32_t* count, VkSparseImageMemoryRequirements*) {
    *count = 0;
}

void GetImageSparseMemoryRequirements2(VkDevice, const VkImageSparseMemoryRequirementsInfo2*, uint32_t* count,
                                       VkSparseImageMemoryRequirements2*) {
    *count = 0;
}

VkResult BindImageMemory(VkDevice, VkImage handle, VkDeviceMemory memory, VkDeviceSize offset) {
    hal::Image& image = *Image::from(handle)->image;
    image.bind(DeviceMemory::from(memory)->holding(offset, image.requirements().size), offset);
    return VK_SUCCESS;
}

VkResult BindImageMemory2(VkDevice device, uint32_t count, const VkBindImageMemoryInfo* infos) {
    for (const VkBindImageMemoryInfo& info : std::span(infos, count)) {
        const auto* presentable = find_in_chain<VkBindImageMemorySwapchainInfoKHR>(info.pNext);
        if (presentable && presentable->swapchain)
            Image::from(info.image)->image =
                Swapchain::from(presentable->swapchain)->images[presentable->imageIndex].image;
        else
            BindImageMemory(device, info.image, info.memory, info.memoryOffset);
    }
    return VK_SUCCESS;
}

void GetImageSubresourceLayout(VkDevice, VkImage handle, const VkImageSubresource* subresource,
                               VkSubresourceLayout* result) {
    const hal::Image& image = *Image::from(handle)->image;
    const hal::LevelLayout layout = image.layout(subresource->mipLevel);
    const hal::Extent3D extent = image.level_extent(subresource->mipLevel);
    const uint64_t slice_size =
        divide_up(extent.height, describe(image.desc().format).block_height) * layout.row_pitch;
    *result = {.offset = layout.offset + subresource->arrayLayer * layout.layer_pitch,
               .size = (extent.depth - 1) * layout.layer_pitch + slice_size,
               .rowPitch = layout.row_pitch,
               .arrayPitch = layout.layer_pitch,
               .depthPitch = layout.layer_pitch};
}

} // namespace tepui::vk
