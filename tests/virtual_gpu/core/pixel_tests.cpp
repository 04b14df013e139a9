#include "virtual_gpu/core/pixel_tests.h"

#include "util/log.h"

#include <algorithm>

namespace tepui::virtual_gpu {
namespace {

uint8_t apply(hal::StencilOp op, uint8_t value, uint8_t reference) {
    using enum hal::StencilOp;
    switch (op) {
    case Keep: break;
    case Zero: return 0;
    case Replace: return reference;
    case Increment: return std::min(value + 1, UINT8_MAX);
    case Decrement: return std::max(value - 1, 0);
    case Invert: return ~value;
    case IncrementWrap: return value + 1;
    case DecrementWrap: return value - 1;
    }
    return value;
}

float factor(hal::BlendFactor which, unsigned channel, const Rgba& source, const Rgba& destination,
             const Rgba& constant) {
    using enum hal::BlendFactor;
    switch (which) {
    case Zero: return 0;
    case One: return 1;
    case SourceColor: return source[channel];
    case OneMinusSourceColor: return 1 - source[channel];
    case DestinationColor: return destination[channel];
    case OneMinusDestinationColor: return 1 - destination[channel];
    case SourceAlpha: return source[3];
    case OneMinusSourceAlpha: return 1 - source[3];
    case DestinationAlpha: return destination[3];
    case OneMinusDestinationAlpha: return 1 - destination[3];
    case ConstantColor: return constant[channel];
    case OneMinusConstantColor: return 1 - constant[channel];
    case ConstantAlpha: return constant[3];
    case OneMinusConstantAlpha: return 1 - constant[3];
    case SourceAlphaSaturate: return channel == 3 ? 1 : std::min(source[3], 1 - destination[3]);
    default: internal_error("no model blends with a second source");
    }
}

} // namespace

bool compare(hal::CompareOp op, double incoming, double stored) {
    // The value is a set of three outcomes: less, equal and greater.
    const unsigned outcome = incoming < stored ? 0 : incoming == stored ? 1 : 2;
    return static_cast<unsigned>(op) >> outcome & 1;
}

bool test_depth_stencil(const hal::DepthStencilState& state, hal::Face face, uint32_t depth,
                        DepthStencilSample& stored) {
    const hal::StencilFace& side = state.stencil[static_cast<unsigned>(face)];
    const bool passes_stencil =
        !state.stencil_test ||
        compare(side.compare, side.reference & side.compare_mask, stored.stencil & side.compare_mask);
    const bool passes_depth = !state.depth_test || compare(state.depth_compare, depth, stored.depth);
    if (state.stencil_test) {
        const hal::StencilOp op = !passes_stencil ? side.fail : passes_depth ? side.pass : side.depth_fail;
        stored.stencil = (stored.stencil & ~side.write_mask) |
                         (apply(op, stored.stencil, side.reference) & side.write_mask);
    }
    if (!passes_stencil || !passes_depth)
        return false;
    if (state.depth_test && state.depth_write)
        stored.depth = depth;
    return true;
}

Rgba blend(const hal::BlendEquation& color, const hal::BlendEquation& alpha, const Rgba& source,
           const Rgba& destination, const Rgba& constant) {
    Rgba result;
    for (unsigned channel = 0; channel < 4; ++channel) {
        const hal::BlendEquation& equation = channel < 3 ? color : alpha;
        const float incoming =
            source[channel] * factor(equation.source, channel, source, destination, constant);
        const float stored =
            destination[channel] * factor(equation.destination, channel, source, destination, constant);
        switch (equation.op) {
        case hal::BlendOp::Add: result[channel] = incoming + stored; break;
        case hal::BlendOp::Subtract: result[channel] = incoming - stored; break;
        case hal::BlendOp::ReverseSubtract: result[channel] = stored - incoming; break;
        case hal::BlendOp::Min: result[channel] = std::min(source[channel], destination[channel]); break;
        case hal::BlendOp::Max: result[channel] = std::max(source[channel], destination[channel]); break;
        }
    }
    return result;
}

} // namespace tepui::virtual_gpu
