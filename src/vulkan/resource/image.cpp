#include "vulkan/resource/image.h"

#include "util/bits.h"
#include "vulkan/resource/memory.h"
#include "vulkan/wsi/swapchain.h"
#include "winsys/dma_buf.h"

namespace tepui::vk {
namespace {

hal::ImageDesc describe_plane(const hal::Device& driver, const VkImageCreateInfo& info, VkFormat format) {
    constexpr ir::Dim kDims[] = {ir::Dim::D1, ir::Dim::D2, ir::Dim::D3};
    const auto* stencil = find_in_chain<VkImageStencilUsageCreateInfo>(info.pNext);
    VkImageUsageFlags usage = info.usage | (stencil ? stencil->stencilUsage : 0);
    if (info.flags & VK_IMAGE_CREATE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_BIT_EXT)
        usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
    return {.dim = kDims[info.imageType],
            .format = require_format(driver, format),
            .extent = {info.extent.width, info.extent.height, info.extent.depth},
            .levels = info.mipLevels,
            .layers = info.arrayLayers,
            .samples = info.samples,
            .usage = to_usage(usage, format_features(driver, format)),
            .linear = info.tiling != VK_IMAGE_TILING_OPTIMAL};
}

// Where the application has put the plane, if it has; else at 0.
Image::Plane create_plane(hal::Device& driver, hal::ImageDesc desc, const VkSubresourceLayout* given) {
    if (!given)
        return {driver.create_image(desc)};
    desc.row_pitch = static_cast<uint32_t>(given->rowPitch);
    const Ref<hal::Image> image = driver.create_image(desc);
    if (image->layout(0).row_pitch != given->rowPitch || given->offset % image->requirements().alignment ||
        given->offset > kMaxAllocationSize)
        fail(VK_ERROR_INVALID_DRM_FORMAT_MODIFIER_PLANE_LAYOUT_EXT,
             "the device cannot use the plane's pitch or offset");
    return {image, given->offset};
}

VkMemoryRequirements requirements_of(std::span<const Image::Plane> planes) {
    VkMemoryRequirements result = {.memoryTypeBits = kMemoryTypeBits};
    for (const Image::Plane& plane : planes) {
        const hal::MemoryRequirements needs = plane.image->requirements();
        result.size = std::max(result.size, plane.offset + needs.size);
        result.alignment = std::max(result.alignment, needs.alignment);
    }
    return result;
}

void answer_requirements(const Image& image, VkImageAspectFlags aspect, VkMemoryRequirements2& requirements) {
    requirements.memoryRequirements = requirements_of(image.planes_bound_with(aspect));
    answer_dedicated_requirements(requirements);
}

void bind(VkImage image, VkImageAspectFlags aspect, VkDeviceMemory handle, VkDeviceSize offset) {
    const std::span<const Image::Plane> planes = Image::from(image)->planes_bound_with(aspect);
    const Ref<hal::Memory> memory = DeviceMemory::from(handle)->holding(offset, requirements_of(planes).size);
    for (const Image::Plane& plane : planes)
        plane.image->bind(memory, offset + plane.offset);
}

} // namespace

hal::Aspects to_aspects(VkImageAspectFlags aspects) {
    hal::Aspects result;
    result.set(hal::Aspect::Color, aspects & (VK_IMAGE_ASPECT_COLOR_BIT | kPlaneAspects));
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

Image::Image(Device& device, const VkImageCreateInfo& info)
    : planar(find_planar(info.format)), is_disjoint(planar && info.flags & VK_IMAGE_CREATE_DISJOINT_BIT) {
    const auto* explicit_layout = find_in_chain<VkImageDrmFormatModifierExplicitCreateInfoEXT>(info.pNext);
    const auto given = [&](uint32_t index) {
        return explicit_layout ? &explicit_layout->pPlaneLayouts[index] : nullptr;
    };
    planes[0] = create_plane(
        device.driver, describe_plane(device.driver, info, planar ? planar->luma : info.format), given(0));
    for (uint32_t index = 1; planar && index < planar->plane_count; ++index) {
        hal::ImageDesc desc = describe_plane(device.driver, info, planar->chroma);
        desc.extent.width = divide_up(desc.extent.width, planar->width_divisor);
        desc.extent.height = divide_up(desc.extent.height, planar->height_divisor);
        Plane& chroma = planes[index] = create_plane(device.driver, desc, given(index));
        if (!is_disjoint && !explicit_layout)
            chroma.offset = align_up(requirements_of(std::span(planes).first(index)).size,
                                     chroma.image->requirements().alignment);
    }
}

const Image::Plane& Image::plane(VkImageAspectFlags aspects) const {
    if (aspects & (VK_IMAGE_ASPECT_PLANE_2_BIT | VK_IMAGE_ASPECT_MEMORY_PLANE_2_BIT_EXT))
        return planes[2];
    return planes[aspects & (VK_IMAGE_ASPECT_PLANE_1_BIT | VK_IMAGE_ASPECT_MEMORY_PLANE_1_BIT_EXT) ? 1 : 0];
}

std::span<const Image::Plane> Image::planes_bound_with(VkImageAspectFlags aspect) const {
    if (is_disjoint)
        return {&plane(aspect), 1};
    return std::span(planes).first(planar ? planar->plane_count : 1);
}

VkImageSubresourceRange Image::resolve(VkImageSubresourceRange range) const {
    const hal::ImageDesc& desc = planes[0].image->desc();
    if (range.levelCount == VK_REMAINING_MIP_LEVELS)
        range.levelCount = desc.levels - range.baseMipLevel;
    if (range.layerCount == VK_REMAINING_ARRAY_LAYERS)
        range.layerCount = desc.layers - range.baseArrayLayer;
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
    *requirements = requirements_of(Image::from(image)->planes_bound_with(0));
}

void GetImageMemoryRequirements2(VkDevice, const VkImageMemoryRequirementsInfo2* info,
                                 VkMemoryRequirements2* requirements) {
    const auto* plane = find_in_chain<VkImagePlaneMemoryRequirementsInfo>(info->pNext);
    answer_requirements(*Image::from(info->image), plane ? plane->planeAspect : 0, *requirements);
}

void GetDeviceImageMemoryRequirements(VkDevice device, const VkDeviceImageMemoryRequirements* info,
                                      VkMemoryRequirements2* requirements) {
    answer_requirements(Image(*Device::from(device), *info->pCreateInfo), info->planeAspect, *requirements);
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

VkResult BindImageMemory(VkDevice, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
    bind(image, 0, memory, offset);
    return VK_SUCCESS;
}

VkResult BindImageMemory2(VkDevice, uint32_t count, const VkBindImageMemoryInfo* infos) {
    for (const VkBindImageMemoryInfo& info : std::span(infos, count)) {
        const auto* presentable = find_in_chain<VkBindImageMemorySwapchainInfoKHR>(info.pNext);
        const auto* plane = find_in_chain<VkBindImagePlaneMemoryInfo>(info.pNext);
        if (presentable && presentable->swapchain)
            Image::from(info.image)->planes =
                Swapchain::from(presentable->swapchain)->images[presentable->imageIndex].planes;
        else
            bind(info.image, plane ? plane->planeAspect : 0, info.memory, info.memoryOffset);
    }
    return VK_SUCCESS;
}

VkResult GetImageDrmFormatModifierPropertiesEXT(VkDevice, VkImage,
                                                VkImageDrmFormatModifierPropertiesEXT* properties) {
    properties->drmFormatModifier = winsys::kLinearModifier;
    return VK_SUCCESS;
}

void GetImageSubresourceLayout(VkDevice, VkImage handle, const VkImageSubresource* subresource,
                               VkSubresourceLayout* result) {
    const Image::Plane& plane = Image::from(handle)->plane(subresource->aspectMask);
    const hal::Image& image = *plane.image;
    const hal::LevelLayout layout = image.layout(subresource->mipLevel);
    const hal::Extent3D extent = image.level_extent(subresource->mipLevel);
    const uint64_t slice_size =
        divide_up(extent.height, describe(image.desc().format).block_height) * layout.row_pitch;
    *result = {.offset = plane.offset + layout.offset + subresource->arrayLayer * layout.layer_pitch,
               .size = (extent.depth - 1) * layout.layer_pitch + slice_size,
               .rowPitch = layout.row_pitch,
               .arrayPitch = layout.layer_pitch,
               .depthPitch = layout.layer_pitch};
}

} // namespace tepui::vk
