#include "virtual_gpu/core/pixel_tests.h"

#include "format/channel.h"
#include "format/convert.h"
#include "virtual_gpu/core/texture.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu {
namespace {

constexpr uint32_t kSignBit = 1u << 31;
constexpr size_t kLargestTexel = 16;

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
             const Rgba& constant, const Rgba& second) {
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
    case Source1Color: return second[channel];
    case OneMinusSource1Color: return 1 - second[channel];
    case Source1Alpha: return second[3];
    case OneMinusSource1Alpha: return 1 - second[3];
    }
    return 0;
}

Rgba clamped(Rgba color, ChannelType type) {
    if (type == ChannelType::Unorm || type == ChannelType::Snorm) {
        for (float& channel : color)
            channel =
                std::isnan(channel) ? 0 : std::clamp(channel, type == ChannelType::Snorm ? -1.0f : 0, 1.0f);
    }
    return color;
}

uint8_t apply(hal::LogicOp op, uint8_t source, uint8_t destination) {
    const int rows[] = {source & destination, source & ~destination, ~source & destination,
                        ~(source | destination)};
    int result = 0;
    for (unsigned row : SetBits(static_cast<unsigned>(op)))
        result |= rows[row];
    return result;
}

void pack_texel(Format format, const Rgba& color, uint8_t* texel) {
    if (format != Format::R8G8B8A8_UNORM)
        return pack_color(format, Color::from_floats(color), texel);
    for (unsigned index = 0; index < color.size(); ++index)
        texel[index] =
            color[index] > 0 ? static_cast<uint8_t>(std::rint(std::min(color[index], 1.0f) * UINT8_MAX)) : 0;
}

Rgba blend_with_texel(const ColorWrite& state, const Rgba& source, const Rgba& second_source,
                      const uint8_t* texel) {
    const FormatInfo& info = describe(state.format);
    const Rgba stored = read_texel(state.format, texel, 0, 0);
    Rgba destination{0, 0, 0, 1};
    for (unsigned channel = 0; channel < 4; ++channel) {
        if (info.color[channel].bits && state.stored[channel] <= Swizzle::W)
            destination[static_cast<unsigned>(state.stored[channel])] = stored[channel];
    }
    const ChannelType type = info.color[0].type;
    return blend(state.blend.color, state.blend.alpha, clamped(source, type), destination,
                 clamped(state.constant, type), clamped(second_source, type));
}

} // namespace

bool compare(hal::CompareOp op, double incoming, double stored) {
    // The value is a set of three outcomes: less, equal and greater.
    const unsigned outcome = incoming < stored ? 0 : incoming == stored ? 1 : 2;
    return static_cast<unsigned>(op) >> outcome & 1;
}

uint32_t ordered_depth(float depth) {
    const auto bits = std::bit_cast<uint32_t>(depth == 0 ? 0.0f : depth);
    return bits & kSignBit ? ~bits : bits | kSignBit;
}

float depth_of_ordered(uint32_t ordered) {
    return std::bit_cast<float>(ordered & kSignBit ? ordered & ~kSignBit : ~ordered);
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
           const Rgba& destination, const Rgba& constant, const Rgba& second_source) {
    Rgba result;
    for (unsigned channel = 0; channel < 4; ++channel) {
        const hal::BlendEquation& equation = channel < 3 ? color : alpha;
        const float incoming =
            source[channel] * factor(equation.source, channel, source, destination, constant, second_source);
        const float stored = destination[channel] * factor(equation.destination, channel, source, destination,
                                                           constant, second_source);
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

void write_color(const ColorWrite& state, Rgba source, Rgba second_source, uint8_t* texel) {
    const FormatInfo& info = describe(state.format);
    if (state.blend.enabled && !state.logic_op && !info.is_integer())
        source = blend_with_texel(state, source, second_source, texel);
    Rgba arranged{};
    std::array<uint8_t, kLargestTexel> kept{};
    for (unsigned index = 0; index < 4; ++index) {
        const auto from = static_cast<unsigned>(state.stored[index]);
        arranged[index] = from < 4 ? source[from] : static_cast<float>(state.stored[index] == Swizzle::One);
        if (from >= 4 || state.blend.write_mask >> from & 1)
            continue;
        const Channel& channel = info.color[index];
        for (unsigned bit = channel.offset; bit < channel.offset + channel.bits; ++bit)
            kept[bit / 8] |= 1 << bit % 8;
    }
    std::array<uint8_t, kLargestTexel> packed{};
    pack_texel(state.format, arranged, packed.data());
    for (unsigned byte = 0; byte < info.block_bytes; ++byte) {
        const uint8_t value =
            state.logic_op ? apply(*state.logic_op, packed[byte], texel[byte]) : packed[byte];
        texel[byte] = (texel[byte] & kept[byte]) | (value & ~kept[byte]);
    }
}

} // namespace tepui::virtual_gpu
