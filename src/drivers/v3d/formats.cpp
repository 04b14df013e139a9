#include "drivers/v3d/formats.h"

#include "drivers/v3d/compiler/compile.h"

#include <algorithm>

namespace tepui::v3d {
namespace {

using enum Format;

// Any plain format whose channels are some of the other's, in any order.
std::optional<Swizzle4> swizzle_between(const FormatInfo& wanted, const FormatInfo& native) {
    if (wanted.layout != FormatLayout::Plain || native.layout != FormatLayout::Plain ||
        wanted.srgb != native.srgb || wanted.block_bytes != native.block_bytes || !wanted.color[0].bits)
        return std::nullopt;
    Swizzle4 swizzle{Swizzle::Zero, Swizzle::Zero, Swizzle::Zero, Swizzle::One};
    for (unsigned index = 0; index < swizzle.size(); ++index) {
        const Channel& channel = wanted.color[index];
        const auto* found = std::ranges::find_if(native.color, [&](const Channel& other) {
            return other.type == channel.type && other.bits == channel.bits && other.offset == channel.offset;
        });
        if (channel.bits && found == native.color.end())
            return std::nullopt;
        if (channel.bits)
            swizzle[index] = static_cast<Swizzle>(found - native.color.begin());
    }
    return swizzle;
}

SampledFormat search(Format format) {
    switch (format) {
    case D16_UNORM:
    case D32_SFLOAT:
    case D24_UNORM_S8_UINT:
        return {texel_info(format), {Swizzle::X, Swizzle::Zero, Swizzle::Zero, Swizzle::One}};
    case X8_D24_UNORM_PACK32: return search(D24_UNORM_S8_UINT);
    case D32_SFLOAT_S8_UINT: return search(D32_SFLOAT);
    case S8_UINT: return search(R8_UINT);
    case BC1_RGB_UNORM_BLOCK:
    case BC1_RGB_SRGB_BLOCK:
        return {texel_info(TexelType::Bc1), {Swizzle::X, Swizzle::Y, Swizzle::Z, Swizzle::One}};
    case A1R5G5B5_UNORM_PACK16: return {texel_info(format), {Swizzle::Z, Swizzle::Y, Swizzle::X, Swizzle::W}};
    default: break;
    }
    const FormatInfo& info = describe(format);
    if (const TexelInfo* same = texel_info(format); same && format != Undefined) {
        SampledFormat result{same};
        for (unsigned index = 1; index < result.swizzle.size(); ++index) {
            if (!info.color[index].bits)
                result.swizzle[index] = index == 3 ? Swizzle::One : Swizzle::Zero;
        }
        return result;
    }
    for (size_t index = 1; index < static_cast<size_t>(Count); ++index) {
        const auto native = static_cast<Format>(index);
        if (const auto swizzle = texel_info(native) ? swizzle_between(info, describe(native)) : std::nullopt)
            return {texel_info(native), *swizzle};
    }
    return {};
}

} // namespace

SampledFormat sampled_format(Format format) {
    static const auto kKnown = [] {
        std::array<SampledFormat, static_cast<size_t>(Count)> formats;
        for (size_t index = 0; index < formats.size(); ++index)
            formats[index] = search(static_cast<Format>(index));
        return formats;
    }();
    return kKnown[static_cast<size_t>(format)];
}

TargetFormat target_format(Format format) {
    const auto [texel, swizzle] = sampled_format(format_of_target(format));
    const bool swaps = swizzle[0] == Swizzle::Z;
    if (!texel || describe(format).is_depth_stencil() || (swizzle[0] != Swizzle::X && !swaps) ||
        (swizzle[3] != Swizzle::W && swizzle[3] != Swizzle::One))
        return {};
    return {image_info(describe(format).srgb ? texel->srgb_format : texel->format), swaps};
}

bool lacks_blending(Format format) {
    return format_of_target(format) != format || describe(format).color[0].bits == 32;
}

std::optional<Format> word_of_three(Format format) {
    switch (format) {
    case R32G32B32_SFLOAT: return R32_SFLOAT;
    case R32G32B32_UINT: return R32_UINT;
    case R32G32B32_SINT: return R32_SINT;
    default: return std::nullopt;
    }
}

bool has_blue_first(Format format) {
    return describe(format).color[0].offset != 0;
}

std::optional<AttributeRecord> attribute_format(Format format) {
    const FormatInfo& info = describe(format);
    const auto [type, bits, offset] = info.color[0];
    const auto components = static_cast<uint32_t>(std::ranges::count_if(info.color, &Channel::bits));
    const bool is_packed = bits == 10 && components == 4;
    if (info.layout != FormatLayout::Plain || info.srgb || type == ChannelType::Fixed ||
        (!is_packed && bits != 8 && bits != 16 && bits != 32) || (offset != 0 && offset != 2 * bits) ||
        (components > 1 && info.color[1].offset != bits))
        return std::nullopt;
    using enum ChannelType;
    const AttributeType integer = is_packed    ? AttributeType::Packed1010102
                                  : bits == 8  ? AttributeType::Byte
                                  : bits == 16 ? AttributeType::Short
                                               : AttributeType::Word;
    return AttributeRecord{.components = components % 4,
                           .type = type != Float ? integer
                                   : bits == 16  ? AttributeType::Half
                                                 : AttributeType::Float,
                           .is_signed = type == Snorm || type == Sscaled || type == Sint,
                           .is_normalized = type == Unorm || type == Snorm,
                           .is_integer = info.is_integer()};
}

hal::FormatFeatures features_of(Format format) {
    using enum hal::FormatFeature;
    const FormatInfo& info = describe(format);
    hal::FormatFeatures features;
    features.set(Vertex, attribute_format(format).has_value());
    features.set(TexelBuffer, word_of_three(format).has_value());
    if (!sampled_format(format).texel)
        return features;
    if (info.is_depth_stencil())
        return {Sampled, DepthStencilAttachment};
    features.set(Sampled);
    features.set(Filtered, !info.is_integer());
    features.set(ColorAttachment, target_format(format).image != nullptr);
    features.set(Blended, features.has(ColorAttachment) && !info.is_integer());
    if (info.layout == FormatLayout::Plain && !info.srgb)
        features |= {Storage, TexelBuffer, StorageTexelBuffer};
    features.set(StorageAtomic, format == R32_UINT || format == R32_SINT);
    return features;
}

} // namespace tepui::v3d
