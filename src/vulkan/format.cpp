#include "vulkan/format.h"

#include "vulkan/resource/external_memory.h"
#include "winsys/dma_buf.h"

namespace tepui::vk {
namespace {

using hal::FormatFeature;

constexpr VkFormatFeatureFlags2 kWithoutFormat = VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT |
                                                 VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
constexpr VkFormatFeatureFlags2 kTransfers =
    VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT;
// The bits that VkFormatFeatureFlags has room for.
constexpr VkFormatFeatureFlags2 kNarrowFlags = 0x7fffffff;

struct FeatureRule {
    FormatFeature needs;
    VkFormatFeatureFlags2 image;
    VkFormatFeatureFlags2 buffer;
};

// A blit samples its source and draws its destination.
constexpr FeatureRule kFeatureRules[] = {
    {FormatFeature::Sampled, VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_2_BLIT_SRC_BIT, 0},
    {FormatFeature::Filtered, VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT, 0},
    {FormatFeature::ColorAttachment,
     VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_BLIT_DST_BIT, 0},
    {FormatFeature::Blended, VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT, 0},
    {FormatFeature::DepthStencilAttachment,
     VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_BLIT_DST_BIT, 0},
    {FormatFeature::Storage, VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | kWithoutFormat, 0},
    {FormatFeature::StorageAtomic, VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT,
     VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT},
    {FormatFeature::Vertex, 0, VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT},
    {FormatFeature::TexelBuffer, 0, VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT},
    {FormatFeature::StorageTexelBuffer, 0, VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | kWithoutFormat},
};

constexpr VkFormatFeatureFlags2 kAttachment =
    VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT;

// Each usage needs one of these features.
constexpr std::pair<VkImageUsageFlags, VkFormatFeatureFlags2> kUsageRules[] = {
    {VK_IMAGE_USAGE_SAMPLED_BIT, VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT},
    {VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT},
    {VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT},
    {VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT},
    {VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT, kAttachment},
};

constexpr VkFormat kFormats[] = {
#define FORMAT(name) VK_FORMAT_##name,
#include "vk_formats.inc"
#undef FORMAT
};

bool has_wide_channels(const FormatInfo& format) {
    return format.color[0].bits > 32;
}

constexpr PlanarFormat kPlanarFormats[] = {
#define PLANAR(...) {__VA_ARGS__},
#include "vk_planar.inc"
#undef PLANAR
};

// Shaders sample each plane with the one sampler, so chroma has no filter of its own.
VkFormatProperties3 planar_properties(const hal::Device& driver, const PlanarFormat& format) {
    constexpr VkFormatFeatureFlags2 kFeatures =
        kTransfers | VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT |
        VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT |
        VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_YCBCR_CONVERSION_LINEAR_FILTER_BIT |
        VK_FORMAT_FEATURE_2_MIDPOINT_CHROMA_SAMPLES_BIT | VK_FORMAT_FEATURE_2_COSITED_CHROMA_SAMPLES_BIT |
        VK_FORMAT_FEATURE_2_DISJOINT_BIT;
    const hal::FormatFeatures both =
        format_features(driver, format.luma) & format_features(driver, format.chroma);
    if (!both.has(FormatFeature::Filtered))
        return {};
    return {.linearTilingFeatures = kFeatures, .optimalTilingFeatures = kFeatures};
}

VkFormatProperties3 properties_of(const PhysicalDevice& device, VkFormat format) {
    if (const PlanarFormat* planar = find_planar(format))
        return planar_properties(*device.driver, *planar);
    const hal::FormatFeatures features = format_features(*device.driver, format);
    const FormatInfo& info = describe(to_format(format));
    VkFormatProperties3 result{};
    for (const FeatureRule& rule : kFeatureRules) {
        if (features.has(rule.needs)) {
            result.optimalTilingFeatures |= rule.image;
            result.bufferFeatures |= rule.buffer;
        }
    }
    if (result.optimalTilingFeatures)
        result.optimalTilingFeatures |= kTransfers;
    if (info.depth.bits && features.has(FormatFeature::Sampled))
        result.optimalTilingFeatures |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
    if (features.has(FormatFeature::Filtered) && device.has(hal::Feature::MinMaxFilters))
        result.optimalTilingFeatures |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_MINMAX_BIT;
    if (has_wide_channels(info))
        result.optimalTilingFeatures &= ~VK_FORMAT_FEATURE_2_BLIT_SRC_BIT;
    // The host would need a layout for each aspect, and a driver may decode blocks as they are copied in.
    if (!info.is_depth_stencil() && !info.is_compressed())
        result.linearTilingFeatures = result.optimalTilingFeatures;
    return result;
}

VkFormatFeatureFlags2 tiling_features(const PhysicalDevice& device, VkFormat format, VkImageTiling tiling) {
    const VkFormatProperties3 properties = properties_of(device, format);
    return tiling == VK_IMAGE_TILING_OPTIMAL ? properties.optimalTilingFeatures
                                             : properties.linearTilingFeatures;
}

// The only modifier is the linear one, which a format has if it can be linear.
template <typename List>
void answer_modifiers(void* chain, VkFormat format, VkFormatFeatureFlags2 features) {
    List* list = find_in_chain<List>(chain);
    if (!list)
        return;
    const PlanarFormat* planar = find_planar(format);
    const std::span<const uint64_t> modifiers(&winsys::kLinearModifier, features ? 1 : 0);
    enumerate(modifiers, &list->drmFormatModifierCount, list->pDrmFormatModifierProperties,
              [&](auto& to, uint64_t modifier) {
                  to.drmFormatModifier = modifier;
                  to.drmFormatModifierPlaneCount = planar ? planar->plane_count : 1;
                  to.drmFormatModifierTilingFeatures = features;
              });
}

bool can_view_as(const FormatInfo& image, const FormatInfo& view, VkImageCreateFlags flags) {
    if (image.is_depth_stencil() || view.is_depth_stencil() || image.block_bytes != view.block_bytes)
        return false;
    if (image.is_compressed() && !view.is_compressed())
        return flags & VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT;
    return image.layout == view.layout || (!image.is_compressed() && !view.is_compressed());
}

// With extended usage, it is enough that a view could have the usage.
bool supports_usage(const PhysicalDevice& device, const VkPhysicalDeviceImageFormatInfo2& info) {
    VkFormatFeatureFlags2 features = tiling_features(device, info.format, info.tiling);
    if (!features)
        return false;
    if (info.flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT) {
        const PlanarFormat* planar = find_planar(info.format);
        const FormatInfo& own = describe(to_format(planar ? planar->luma : info.format));
        for (VkFormat other : kFormats) {
            if (can_view_as(own, describe(to_format(other)), info.flags))
                features |= tiling_features(device, other, info.tiling);
        }
    }
    const auto* stencil = find_in_chain<VkImageStencilUsageCreateInfo>(info.pNext);
    const VkImageUsageFlags usage = info.usage | (stencil ? stencil->stencilUsage : 0);
    return std::ranges::all_of(
        kUsageRules, [&](const auto& rule) { return !(usage & rule.first) || features & rule.second; });
}

bool is_supported(const PhysicalDevice& device, const VkPhysicalDeviceImageFormatInfo2& info) {
    constexpr VkImageCreateFlags kKnownFlags =
        VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT | VK_IMAGE_CREATE_ALIAS_BIT |
        VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT | VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT |
        VK_IMAGE_CREATE_EXTENDED_USAGE_BIT | VK_IMAGE_CREATE_DISJOINT_BIT |
        VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT |
        VK_IMAGE_CREATE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_BIT_EXT;
    if (find_planar(info.format) && info.type != VK_IMAGE_TYPE_2D)
        return false;
    const auto* modifier = find_in_chain<VkPhysicalDeviceImageDrmFormatModifierInfoEXT>(info.pNext);
    if (modifier && (modifier->drmFormatModifier != winsys::kLinearModifier || info.type != VK_IMAGE_TYPE_2D))
        return false;
    const FormatInfo& format = describe(to_format(info.format));
    if (info.flags & ~kKnownFlags || (info.type == VK_IMAGE_TYPE_1D && format.is_compressed()))
        return false;
    return supports_usage(device, info);
}

VkImageFormatProperties image_limits(const PhysicalDevice& device,
                                     const VkPhysicalDeviceImageFormatInfo2& info) {
    const hal::Capabilities& caps = device.capabilities();
    const bool is_3d = info.type == VK_IMAGE_TYPE_3D;
    const uint32_t size = is_3d ? caps.max_image_size_3d : caps.max_image_size;
    const bool has_samples = info.type == VK_IMAGE_TYPE_2D && info.tiling == VK_IMAGE_TILING_OPTIMAL &&
                             !(info.flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) &&
                             tiling_features(device, info.format, info.tiling) & kAttachment;
    const bool has_modifier = info.tiling == VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT;
    return {.maxExtent = {size, info.type == VK_IMAGE_TYPE_1D ? 1 : size, is_3d ? size : 1},
            .maxMipLevels =
                has_modifier || find_planar(info.format) ? 1 : static_cast<uint32_t>(std::bit_width(size)),
            .maxArrayLayers = has_modifier || is_3d ? 1 : caps.max_image_layers,
            .sampleCounts = has_samples ? caps.sample_counts : 1,
            .maxResourceSize = kMaxAllocationSize};
}

} // namespace

const PlanarFormat* find_planar(VkFormat format) {
    const auto* found = std::ranges::find(kPlanarFormats, format, &PlanarFormat::format);
    return found == std::end(kPlanarFormats) ? nullptr : found;
}

Format to_format(VkFormat format) {
    switch (format) {
#define FORMAT(name)                                                                                         \
    case VK_FORMAT_##name:                                                                                   \
        return Format::name;
#include "vk_formats.inc"
#undef FORMAT
    default: return Format::Undefined;
    }
}

hal::FormatFeatures format_features(const hal::Device& driver, VkFormat format) {
    const Format ours = to_format(format);
    if (ours == Format::Undefined)
        return {};
    hal::FormatFeatures features = driver.format_features(ours);
    // Drivers narrow 64-bit vertices to floats, as GL asks; Vulkan would have them kept.
    if (has_wide_channels(describe(ours)))
        features.set(FormatFeature::Vertex, false);
    return features;
}

Format require_format(const hal::Device& driver, VkFormat format) {
    if (format_features(driver, format).empty())
        fail(VK_ERROR_FORMAT_NOT_SUPPORTED, "format %d is not supported", format);
    return to_format(format);
}

void GetPhysicalDeviceFormatProperties(VkPhysicalDevice handle, VkFormat format,
                                       VkFormatProperties* properties) {
    const VkFormatProperties3 wide = properties_of(*PhysicalDevice::from(handle), format);
    properties->linearTilingFeatures = wide.linearTilingFeatures & kNarrowFlags;
    properties->optimalTilingFeatures = wide.optimalTilingFeatures & kNarrowFlags;
    properties->bufferFeatures = wide.bufferFeatures & kNarrowFlags;
}

void GetPhysicalDeviceFormatProperties2(VkPhysicalDevice handle, VkFormat format,
                                        VkFormatProperties2* properties) {
    GetPhysicalDeviceFormatProperties(handle, format, &properties->formatProperties);
    const VkFormatProperties3 wide = properties_of(*PhysicalDevice::from(handle), format);
    answer(properties->pNext, wide);
    answer_modifiers<VkDrmFormatModifierPropertiesListEXT>(properties->pNext, format,
                                                           wide.linearTilingFeatures & kNarrowFlags);
    answer_modifiers<VkDrmFormatModifierPropertiesList2EXT>(properties->pNext, format,
                                                            wide.linearTilingFeatures);
    answer<VkSubpassResolvePerformanceQueryEXT>(properties->pNext, {.optimal = true});
}

VkResult GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice handle,
                                                 const VkPhysicalDeviceImageFormatInfo2* info,
                                                 VkImageFormatProperties2* properties) {
    const PhysicalDevice& device = *PhysicalDevice::from(handle);
    bool supported = is_supported(device, *info);
    const auto* external = find_in_chain<VkPhysicalDeviceExternalImageFormatInfo>(info->pNext);
    if (external && external->handleType) {
        const VkExternalMemoryProperties memory = external_memory_properties(device, external->handleType);
        answer<VkExternalImageFormatProperties>(properties->pNext, {.externalMemoryProperties = memory});
        supported &= memory.externalMemoryFeatures != 0;
    }
    const PlanarFormat* planar = find_planar(info->format);
    answer<VkSamplerYcbcrConversionImageFormatProperties>(
        properties->pNext, {.combinedImageSamplerDescriptorCount = planar ? planar->plane_count : 1u});
    properties->imageFormatProperties = supported ? image_limits(device, *info) : VkImageFormatProperties{};
    return supported ? VK_SUCCESS : VK_ERROR_FORMAT_NOT_SUPPORTED;
}

VkResult GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice handle, VkFormat format, VkImageType type,
                                                VkImageTiling tiling, VkImageUsageFlags usage,
                                                VkImageCreateFlags flags,
                                                VkImageFormatProperties* properties) {
    const VkPhysicalDeviceImageFormatInfo2 info = {
        .format = format, .type = type, .tiling = tiling, .usage = usage, .flags = flags};
    VkImageFormatProperties2 answered{};
    const VkResult result = GetPhysicalDeviceImageFormatProperties2(handle, &info, &answered);
    *properties = answered.imageFormatProperties;
    return result;
}

void GetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice, VkFormat, VkImageType,
                                                  VkSampleCountFlagBits, VkImageUsageFlags, VkImageTiling,
                                                  uint32_t* count, VkSparseImageFormatProperties*) {
    *count = 0;
}

void GetPhysicalDeviceSparseImageFormatProperties2(VkPhysicalDevice,
                                                   const VkPhysicalDeviceSparseImageFormatInfo2*,
                                                   uint32_t* count, VkSparseImageFormatProperties2*) {
    *count = 0;
}

} // namespace tepui::vk
