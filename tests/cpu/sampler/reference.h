#pragma once

#include "cpu/sampler/harness.h"

// Sampling as the specifications write it, a texel at a time in double precision.
namespace tepui::cpu::test {

struct Expected {
    std::array<double, 4> color{};
    double tolerance = 1e-3;
    // The lane is so near a choice between texels, levels or filters that either is allowed.
    bool is_ambiguous = false;
};

// Of tex_sample or tex_gather.
Expected reference_sample(const GuardedImage& image, const hal::SamplerDesc& sampler,
                          const Invocations& invocations, unsigned lane);

// Before the view's swizzle. Integers are converted, and depth or stencil is red.
std::array<double, 4> read_texel(const hal::ViewDesc& view, const uint8_t* texel);

} // namespace tepui::cpu::test
