#pragma once

#include "vulkan/format.h"

namespace tepui::vk {

// How a sampler turns planes into colours. Shaders do the work: see pipeline/ycbcr_sampling.h.
struct YcbcrConversion {
    const PlanarFormat* format = nullptr; // null for no conversion
    VkSamplerYcbcrModelConversion model{};
    VkSamplerYcbcrRange range{};
    Swizzle4 swizzle{};
    std::array<bool, 2> is_cosited{}; // chroma lies on the even luma samples, in x and in y
};

// The conversion that a chain names, if any.
YcbcrConversion find_conversion(const void* chain);

} // namespace tepui::vk
