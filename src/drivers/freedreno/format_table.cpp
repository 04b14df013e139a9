#include "drivers/freedreno/format_table.h"

#include <algorithm>

namespace tepui::freedreno {

namespace {

// Scaled attributes are fetched as integers, and converted.
ChannelType stored_type(ChannelType type) {
    return type == ChannelType::Uscaled   ? ChannelType::Uint
           : type == ChannelType::Sscaled ? ChannelType::Sint
                                          : type;
}

bool has_channels_of(const FormatInfo& format, const FormatInfo& hardware, ChannelOrder order) {
    const bool has_padding = format.block_bytes == 4 && format.color[2].bits == 8 && !format.color[3].bits;
    for (size_t place = 0; place < 4; ++place) {
        const Channel &ours = format.color[static_cast<size_t>(channels_in(order)[place])],
                      &theirs = hardware.color[place];
        const bool is_alike =
            ours.bits == theirs.bits &&
            (!ours.bits || (ours.offset == theirs.offset && stored_type(ours.type) == theirs.type));
        if (!is_alike && !(has_padding && place == 3))
            return false;
    }
    return format.block_bytes == hardware.block_bytes;
}

FormatMatch find_match(Format format) {
    using enum ChannelOrder;
    const FormatInfo& info = describe(format);
    const Format linear = linear_format(format);
    if (format == Format::A1R5G5B5_UNORM_PACK16)
        return {kRgb5A1Code, Bgra, FormatUses::Drawn};
    for (ChannelOrder order : {Rgba, Bgra, Argb, Abgr}) {
        for (const auto& [code, known, uses] : format_codes()) {
            const FormatInfo& hardware = describe(known);
            if (linear == Format::BC1_RGB_UNORM_BLOCK && known == Format::BC1_RGBA_UNORM_BLOCK)
                return {code, order, uses, true};
            if (known == linear)
                return {code, order, uses};
            if (info.layout == FormatLayout::Plain && hardware.layout == FormatLayout::Plain &&
                has_channels_of(info, hardware, order))
                return {code, order, uses, hardware.color[3].bits && !info.color[3].bits};
        }
    }
    return {};
}

} // namespace

const FormatMatch& match(Format format, hal::Aspect aspect) {
    static const auto kMatches = [] {
        std::array<FormatMatch, static_cast<size_t>(Format::Count)> matches;
        for (size_t index = 1; index < matches.size(); ++index)
            matches[index] = find_match(static_cast<Format>(index));
        return matches;
    }();
    static constexpr FormatMatch kDepth24 = {kDepth24Code};
    static const FormatMatch kPackedStencil = {kMatches[static_cast<size_t>(Format::R8G8B8A8_UINT)].code,
                                               ChannelOrder::Abgr};
    if (const FormatInfo& info = describe(format); info.is_depth_stencil()) {
        const bool is_stencil = aspect == hal::Aspect::Stencil || !info.depth.bits;
        if (info.depth.bits == 24)
            return is_stencil ? kPackedStencil : kDepth24;
        format = is_stencil              ? Format::R8_UINT
                 : info.depth.bits == 16 ? Format::R16_UNORM
                                         : Format::R32_SFLOAT;
    }
    return kMatches[static_cast<size_t>(format)];
}

hal::FormatFeatures format_features(Format format) {
    using enum hal::FormatFeature;
    const FormatInfo& info = describe(format);
    const FormatMatch& found = match(format);
    if (!found.exists() || format == Format::D16_UNORM_S8_UINT)
        return {};
    if (info.is_depth_stencil())
        return info.depth.bits ? hal::FormatFeatures{Sampled, Filtered, DepthStencilAttachment}
                               : hal::FormatFeatures{Sampled, DepthStencilAttachment};
    const bool is_scaled = stored_type(info.color[0].type) != info.color[0].type;
    const bool is_image = found.uses != FormatUses::Fetched && !is_scaled;
    const bool moves_alpha = found.order > ChannelOrder::Bgra;
    const bool is_drawn = is_image && found.uses != FormatUses::Sampled && !moves_alpha;
    const bool is_plain = found.uses == FormatUses::All && !info.srgb && !found.lacks_alpha && !is_scaled;
    const bool is_three_words =
        info.block_bytes == 12 && (info.is_integer() || info.color[0].type == ChannelType::Float);
    hal::FormatFeatures features;
    features.set(Vertex, (found.uses == FormatUses::Fetched || found.uses == FormatUses::All) && !info.srgb &&
                             !found.lacks_alpha && !moves_alpha);
    features.set(Sampled, is_image);
    features.set(Filtered, is_image && !info.is_integer());
    features.set(ColorAttachment, is_drawn);
    features.set(Blended, is_drawn && !info.is_integer());
    features.set(TexelBuffer, is_plain || is_three_words);
    features.set(Storage, is_plain && found.order == ChannelOrder::Rgba);
    features.set(StorageTexelBuffer, features.has(Storage));
    features.set(StorageAtomic, format == Format::R32_UINT || format == Format::R32_SINT);
    return features;
}

Format raw_format(uint32_t bytes) {
    using enum Format;
    return bytes == 1   ? R8_UINT
           : bytes == 2 ? R16_UINT
           : bytes == 4 ? R32_UINT
           : bytes == 8 ? R32G32_UINT
                        : R32G32B32A32_UINT;
}

} // namespace tepui::freedreno
