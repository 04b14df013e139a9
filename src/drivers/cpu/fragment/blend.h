#pragma once

#include "drivers/cpu/fragment/quads.h"
#include "drivers/cpu/texel/codec.h"

namespace tepui::cpu {

// The shader's colours for one attachment.
struct BlendSources {
    Components first;
    Components second;
};

// Blends into one sample of an attachment, in the lanes of `covered`. `planes` is the sample's.
void write_color(simd::Builder& b, const Quads& quads, const FragmentKey& key, unsigned attachment,
                 simd::Value planes, const BlendSources& sources, simd::Value covered);

// The bits of a texel's words that hold the channels in `write_mask`; all bits if that is all of them.
std::array<uint32_t, kMaxTexelWords> written_bits(Format format, uint8_t write_mask);

} // namespace tepui::cpu
