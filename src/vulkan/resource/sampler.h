#pragma once

#include "vulkan/device.h"
#include "vulkan/resource/ycbcr_conversion.h"

namespace tepui::vk {

struct Sampler : Object<Sampler, VkSampler> {
    Sampler(Device& device, const VkSamplerCreateInfo& info);

    Ref<hal::Sampler> sampler;
    YcbcrConversion conversion;
};

// Null for a null handle.
inline hal::Sampler* sampler_of(VkSampler handle) {
    return handle ? Sampler::from(handle)->sampler.get() : nullptr;
}

} // namespace tepui::vk
