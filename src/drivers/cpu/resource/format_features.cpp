#include "drivers/cpu/resource/resources.h"

namespace tepui::cpu {
namespace {

using enum hal::FormatFeature;

// Scaled, fixed-point and 32-bit normalised channels exist for vertices alone.
bool is_for_images(Channel channel) {
    switch (channel.type) {
    case ChannelType::Uscaled:
    case ChannelType::Sscaled:
    case ChannelType::Fixed: return false;
    case ChannelType::Unorm:
    case ChannelType::Snorm: return channel.bits < 32;
    default: return true;
    }
}

hal::FormatFeatures color_features(const FormatInfo& format) {
    const Channel red = format.color[0];
    const bool is_plain = format.layout == FormatLayout::Plain;
    const bool fits_tiles = std::has_single_bit(format.block_bytes);
    hal::FormatFeatures features;
    features.set(Vertex, is_plain && !format.srgb && red.bits <= 32);
    if (!is_for_images(red))
        return features;

    features.set(TexelBuffer, !format.srgb);
    features.set(Sampled);
    features.set(Filtered, !format.is_integer());
    if (!fits_tiles || !is_plain)
        return features;

    features.set(ColorAttachment);
    features.set(Blended, !format.is_integer());
    features.set(Storage, !format.srgb);
    features.set(StorageTexelBuffer, !format.srgb);
    features.set(StorageAtomic, red.bits == 32 && format.block_bytes == 4);
    return features;
}

} // namespace

hal::FormatFeatures format_features(Format format) {
    const FormatInfo& info = describe(format);
    if (format == Format::R64_UINT || format == Format::R64_SINT)
        return {Sampled, Storage, StorageAtomic, TexelBuffer, StorageTexelBuffer};
    if (format == Format::Undefined || info.color[0].bits > 32)
        return {};
    if (info.is_compressed())
        return {Sampled, Filtered};
    if (!info.is_depth_stencil())
        return color_features(info);
    hal::FormatFeatures features{Sampled, DepthStencilAttachment};
    features.set(Filtered, info.depth.bits);
    return features;
}

} // namespace tepui::cpu
