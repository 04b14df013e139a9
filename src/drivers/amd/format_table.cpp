#include "drivers/amd/format_table.h"

#include "drivers/amd/hardware/enums.h"

#include <algorithm>

namespace tepui::amd {

namespace {

constexpr uint32_t kFirstImageOnlyCode = 128;

// Whether each of the format's channels is one of the element's components.
bool find_components(const FormatInfo& wanted, const ElementFormat& element, Swizzle4& components) {
    const FormatInfo& offered = describe(element.format);
    components = {Swizzle::Zero, Swizzle::Zero, Swizzle::Zero, Swizzle::One};
    if (wanted.layout != offered.layout || wanted.block_bytes != offered.block_bytes ||
        wanted.srgb != offered.srgb)
        return false;
    for (unsigned index = 0; index < 4; ++index) {
        const Channel& channel = wanted.color[index];
        const auto* found = std::ranges::find_if(element.channels, [&](Swizzle which) {
            const Channel& other = offered.color[static_cast<unsigned>(which)];
            return other.type == channel.type && other.bits == channel.bits && other.offset == channel.offset;
        });
        if (channel.bits && found == element.channels.end())
            return false;
        if (channel.bits)
            components[index] = static_cast<Swizzle>(found - element.channels.begin());
    }
    return true;
}

// Whether each channel goes to the component that it is read from.
bool agree(const Swizzle4& channels, const Swizzle4& components) {
    for (unsigned index = 0; index < 4; ++index) {
        if (components[index] <= Swizzle::W &&
            channels[static_cast<unsigned>(components[index])] != static_cast<Swizzle>(index))
            return false;
    }
    return true;
}

FormatMatch find_match(Format format) {
    const FormatInfo& info = describe(format);
    FormatMatch found;
    if (format == Format::BC1_RGB_UNORM_BLOCK || format == Format::BC1_RGB_SRGB_BLOCK) {
        found = find_match(info.srgb ? Format::BC1_RGBA_SRGB_BLOCK : Format::BC1_RGBA_UNORM_BLOCK);
        found.components[3] = Swizzle::One;
        return found;
    }
    const bool is_opaque = info.layout != FormatLayout::Plain || info.is_depth_stencil();
    for (const ElementFormat& element : element_formats()) {
        if (!found.element &&
            (is_opaque ? element.format == format
                       : info.color[0].bits && find_components(info, element, found.components)))
            found.element = &element;
    }
    if (!found.element)
        return found;
    // Else a border's other channels would show.
    if (info.is_depth_stencil())
        found.components = {Swizzle::X, Swizzle::Zero, Swizzle::Zero, Swizzle::One};
    if (found.element->code < kFirstImageOnlyCode)
        found.buffer_alignment = found.element->alignment();
    for (ComponentOrder order : {ComponentOrder::Standard, ComponentOrder::Alternate,
                                 ComponentOrder::Reversed, ComponentOrder::AlternateReversed}) {
        if (!found.order && !is_opaque && found.element->color != ColorFormat::None &&
            agree(ordered_channels(order, found.element->component_count()), found.components))
            found.order = order;
    }
    for (BorderOrder order :
         {BorderOrder::Grab, BorderOrder::Argb, BorderOrder::Abgr, BorderOrder::Bgra, BorderOrder::Rgba}) {
        if (agree(ordered_channels(order), found.components))
            found.border_order = order;
    }
    return found;
}

} // namespace

Select FormatMatch::select(Swizzle channel) const {
    return to_hardware(kSelects,
                       channel <= Swizzle::W ? components[static_cast<unsigned>(channel)] : channel);
}

const FormatMatch& match(Format format, hal::Aspect aspect) {
    static const auto kMatches = [] {
        std::array<FormatMatch, static_cast<size_t>(Format::Count)> matches;
        for (size_t index = 1; index < matches.size(); ++index)
            matches[index] = find_match(static_cast<Format>(index));
        return matches;
    }();
    // Depth and stencil are in surfaces of their own.
    if (const FormatInfo& info = describe(format); info.is_depth_stencil()) {
        const unsigned bits = aspect == hal::Aspect::Stencil ? 0 : info.depth.bits;
        format = bits == 0    ? Format::R8_UINT
                 : bits == 16 ? Format::R16_UNORM
                 : bits == 24 ? Format::X8_D24_UNORM_PACK32
                              : Format::R32_SFLOAT;
    }
    return kMatches[static_cast<size_t>(format)];
}

hal::FormatFeatures format_features(Format format) {
    using enum hal::FormatFeature;
    const FormatInfo& info = describe(format);
    const FormatMatch& found = match(format);
    hal::FormatFeatures features;
    features.set(Vertex, info.layout == FormatLayout::Plain && !info.srgb && info.color[0].bits &&
                             info.color[0].bits <= 32);
    if (!found.element)
        return features;
    if (info.is_depth_stencil())
        return info.depth.bits ? hal::FormatFeatures{Sampled, Filtered, DepthStencilAttachment}
                               : hal::FormatFeatures{Sampled, DepthStencilAttachment};
    const ChannelType type = info.color[0].type;
    const bool is_scaled = type == ChannelType::Uscaled || type == ChannelType::Sscaled;
    const bool is_image = !is_scaled && std::has_single_bit(info.block_bytes),
               is_buffer = found.buffer_alignment != 0;
    const bool is_stored = is_image && is_buffer && found.element->format != Format::R10G10B10A2_UNORM_PACK32;
    features.set(Sampled, is_image);
    features.set(Filtered, is_image && !info.is_integer());
    features.set(ColorAttachment, is_image && found.order);
    features.set(Blended, is_image && found.order && !info.is_integer());
    features.set(Storage, is_stored);
    features.set(StorageTexelBuffer, is_stored);
    features.set(StorageAtomic, format == Format::R32_UINT || format == Format::R32_SINT);
    features.set(TexelBuffer, is_buffer && !is_scaled);
    return features;
}

} // namespace tepui::amd
