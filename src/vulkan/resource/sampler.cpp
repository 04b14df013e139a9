#include "vulkan/resource/sampler.h"

namespace tepui::vk {
namespace {

Color border_color(const VkSamplerCreateInfo& info) {
    switch (info.borderColor) {
    case VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK: return Color::from_floats({0, 0, 0, 1});
    case VK_BORDER_COLOR_INT_OPAQUE_BLACK: return {{0, 0, 0, 1}};
    case VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE: return Color::from_floats({1, 1, 1, 1});
    case VK_BORDER_COLOR_INT_OPAQUE_WHITE: return {{1, 1, 1, 1}};
    case VK_BORDER_COLOR_FLOAT_CUSTOM_EXT:
    case VK_BORDER_COLOR_INT_CUSTOM_EXT: {
        const auto* custom = find_in_chain<VkSamplerCustomBorderColorCreateInfoEXT>(info.pNext);
        return custom ? std::bit_cast<Color>(custom->customBorderColor) : Color{};
    }
    default: return {};
    }
}

// The driver interface numbers filters, wrap modes, comparisons and reductions as Vulkan does.
hal::SamplerDesc describe(const VkSamplerCreateInfo& info) {
    const bool blends_levels = info.mipmapMode == VK_SAMPLER_MIPMAP_MODE_LINEAR;
    hal::SamplerDesc desc = {.min_filter = static_cast<hal::Filter>(info.minFilter),
                             .mag_filter = static_cast<hal::Filter>(info.magFilter),
                             .mip_filter = blends_levels ? hal::MipFilter::Linear : hal::MipFilter::Nearest,
                             .wrap = {static_cast<hal::Wrap>(info.addressModeU),
                                      static_cast<hal::Wrap>(info.addressModeV),
                                      static_cast<hal::Wrap>(info.addressModeW)},
                             .unnormalized = info.unnormalizedCoordinates != VK_FALSE,
                             .seamless_cube = !(info.flags & VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT),
                             .lod_bias = info.mipLodBias,
                             .min_lod = info.minLod,
                             .max_lod = info.maxLod,
                             .max_anisotropy = info.anisotropyEnable ? info.maxAnisotropy : 1,
                             .border = border_color(info)};
    if (info.compareEnable)
        desc.compare = static_cast<hal::CompareOp>(info.compareOp);
    if (const auto* reduction = find_in_chain<VkSamplerReductionModeCreateInfo>(info.pNext))
        desc.reduction = static_cast<hal::Reduction>(reduction->reductionMode);
    if (info.maxLod <= 0)
        desc.mip_filter = hal::MipFilter::None;
    return desc;
}

} // namespace

Sampler::Sampler(Device& device, const VkSamplerCreateInfo& info)
    : sampler(device.driver.create_sampler(describe(info))), conversion(find_conversion(info.pNext)) {}

VkResult CreateSampler(VkDevice device, const VkSamplerCreateInfo* info,
                       const VkAllocationCallbacks* callbacks, VkSampler* sampler) {
    return create<Sampler>(device, callbacks, sampler, *info);
}

void DestroySampler(VkDevice device, VkSampler sampler, const VkAllocationCallbacks* callbacks) {
    destroy<Sampler>(device, sampler, callbacks);
}

} // namespace tepui::vk
