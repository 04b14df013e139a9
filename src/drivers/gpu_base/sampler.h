#pragma once

#include "tepui/resources.h"

namespace tepui::gpu_base {

// For a driver that finds the hardware's state only once it knows the view.
class Sampler final : public hal::Sampler {
public:
    explicit Sampler(const hal::SamplerDesc& sampler) : desc(sampler) {}

    const hal::SamplerDesc desc;
};

// For hardware without Wrap::Clamp. Under a linear filter that is ClampToBorder, of a coordinate that the
// shader has clamped. Under another it is ClampToEdge.
inline hal::Wrap plain_wrap(const hal::SamplerDesc& sampler, unsigned axis) {
    if (sampler.wrap[axis] != hal::Wrap::Clamp)
        return sampler.wrap[axis];
    const bool is_linear =
        sampler.min_filter == hal::Filter::Linear && sampler.mag_filter == hal::Filter::Linear;
    return is_linear ? hal::Wrap::ClampToBorder : hal::Wrap::ClampToEdge;
}

// A bit for each coordinate that the shader must then clamp.
inline uint8_t clamped_axes(const hal::SamplerDesc& sampler) {
    uint8_t axes = 0;
    for (unsigned axis = 0; axis < sampler.wrap.size(); ++axis)
        axes |=
            (sampler.wrap[axis] == hal::Wrap::Clamp && plain_wrap(sampler, axis) == hal::Wrap::ClampToBorder)
            << axis;
    return axes;
}

} // namespace tepui::gpu_base
