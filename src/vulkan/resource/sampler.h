#pragma once

#include "vulkan/device.h"

namespace tepui::vk {

struct Sampler : Object<Sampler, VkSampler> {
    Sampler(Device& device, const VkSamplerCreateInfo& info);

    Ref<hal::Sampler> sampler;
};

// Null for a null handle.
inline hal::Sampler* sampler_of(VkSampler handle) {
    return handle ? Sampler::from(handle)->sampler.get() : nullptr;
}

} // namespace tepui::vk
