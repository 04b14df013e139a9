#pragma once

#include "compiler/ir/type.h"
#include "tepui/hal.h"

namespace tepui::meta {

// What a blit's program depends on.
struct BlitKey {
    hal::Aspect aspect = hal::Aspect::Color;
    ir::Dim dim = ir::Dim::D2; // of the source
    ir::Scalar texel = ir::Scalar::Float;
    // Of a multisampled source: how many samples to average, or else to copy each sample to its like.
    uint8_t averaged_samples = 0;
    bool per_sample = false;

    bool is_multisampled() const { return averaged_samples || per_sample; }
    bool operator==(const BlitKey&) const = default;
};

// A pixel reads the source at its own position times `scale` plus `offset`. That is in texels if the source
// is multisampled, and else normalised.
struct BlitConstants {
    std::array<float, 4> scale;
    std::array<float, 4> offset;
    // Shaders cannot write stencil, so a draw keeps the pixels whose source has this bit.
    uint32_t stencil_bit;
};

// Takes a position of two floats at location 0, and the source in texture slot 0.
Ref<hal::Program> create_blit_program(hal::Device& device, const BlitKey& key);

} // namespace tepui::meta
