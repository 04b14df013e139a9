#pragma once

#include "tepui/state.h"

// What happens to a sample after its shader. A model decodes its registers into these states.
namespace tepui::virtual_gpu {

using Rgba = std::array<float, 4>;

bool compare(hal::CompareOp op, double incoming, double stored);

// Depth is in the units of the model's buffer, or from ordered_depth.
struct DepthStencilSample {
    uint32_t depth = 0;
    uint8_t stencil = 0;
};

// A float as an integer that compares alike, and back.
uint32_t ordered_depth(float depth);
float depth_of_ordered(uint32_t ordered);

// Whether the sample survives. Updates what is stored either way.
bool test_depth_stencil(const hal::DepthStencilState& state, hal::Face face, uint32_t depth,
                        DepthStencilSample& stored);

// The caller clamps and applies the write mask.
Rgba blend(const hal::BlendEquation& color, const hal::BlendEquation& alpha, const Rgba& source,
           const Rgba& destination, const Rgba& constant, const Rgba& second_source = {});

struct ColorWrite {
    Format format = Format::Undefined;
    Swizzle4 stored = kIdentitySwizzle; // the shader's channel that each of the format's holds
    hal::AttachmentBlend blend;
    std::optional<hal::LogicOp> logic_op;
    Rgba constant{};
};

// Clamps, blends or applies the logic op, masks and packs. Integers are passed as their bits.
void write_color(const ColorWrite& state, Rgba source, Rgba second_source, uint8_t* texel);

} // namespace tepui::virtual_gpu
