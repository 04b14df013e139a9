#include "vulkan/resource/ycbcr_conversion.h"

#include "vulkan/resource/image_view.h"

namespace tepui::vk {
namespace {

struct SamplerConversion : Object<SamplerConversion, VkSamplerYcbcrConversion> {
    SamplerConversion(Device&, const VkSamplerYcbcrConversionCreateInfo& info)
        : conversion{find_planar(info.format),
                     info.ycbcrModel,
                     info.ycbcrRange,
                     to_swizzle(info.components),
                     {info.xChromaOffset == VK_CHROMA_LOCATION_COSITED_EVEN,
                      info.yChromaOffset == VK_CHROMA_LOCATION_COSITED_EVEN}} {}

    YcbcrConversion conversion;
};

} // namespace

YcbcrConversion find_conversion(const void* chain) {
    const auto* info = find_in_chain<VkSamplerYcbcrConversionInfo>(chain);
    return info && info->conversion ? SamplerConversion::from(info->conversion)->conversion
                                    : YcbcrConversion{};
}

VkResult CreateSamplerYcbcrConversion(VkDevice device, const VkSamplerYcbcrConversionCreateInfo* info,
                                      const VkAllocationCallbacks* callbacks,
                                      VkSamplerYcbcrConversion* conversion) {
    return create<SamplerConversion>(device, callbacks, conversion, *info);
}

void DestroySamplerYcbcrConversion(VkDevice device, VkSamplerYcbcrConversion conversion,
                                   const VkAllocationCallbacks* callbacks) {
    destroy<SamplerConversion>(device, conversion, callbacks);
}

} // namespace tepui::vk
