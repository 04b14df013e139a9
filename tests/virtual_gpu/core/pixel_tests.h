#pragma once

#include "tepui/state.h"

// What happens to a sample after its shader. A model decodes its registers into these states.
namespace tepui::virtual_gpu {

using Rgba = std::array<float, 4>;

bool compare(hal::CompareOp op, double incoming, double stored);

// Depth is in the units of the model's buffer.
struct DepthStencilSample {
    uint32_t depth = 0;
    uint8_t stencil = 0;
};

// Whether the sample survives. Updates what is stored either way.
bool test_depth_stencil(const hal::DepthStencilState& state, hal::Face face, uint32_t depth,
                        DepthStencilSample& stored);

// The caller clamps and applies the write mask.
Rgba blend(const hal::BlendEquation& color, const hal::BlendEquation& alpha, const Rgba& source,
           const Rgba& destination, const Rgba& constant);

} // namespace tepui::virtual_gpu
