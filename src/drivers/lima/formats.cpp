#include "drivers/lima/formats.h"

#include <algorithm>

namespace tepui::lima {

namespace {

// There is no 16-bit depth, because reloading it would pass through a 16-bit float.
constexpr ImageFormat kImageFormats[] = {
    {Format::R8G8B8A8_UNORM, TexelFormat::Argb8888, PixelFormat::Argb8888, true},
    {Format::R8G8B8X8_UNORM, TexelFormat::Xrgb8888, PixelFormat::Argb8888, true},
    {Format::B8G8R8A8_UNORM, TexelFormat::Argb8888, PixelFormat::Argb8888},
    {Format::B8G8R8X8_UNORM, TexelFormat::Xrgb8888, PixelFormat::Argb8888},
    {Format::R8G8B8A8_SRGB, TexelFormat::Argb8888, {}, true},
    {Format::R8_UNORM, TexelFormat::L8, PixelFormat::B8, true},
    {Format::R5G6B5_UNORM_PACK16, TexelFormat::Rgb565, PixelFormat::Rgb565, false, 0x8565},
    {Format::X8_D24_UNORM_PACK32, TexelFormat::Depth24, PixelFormat::Depth24Stencil8},
    {Format::D24_UNORM_S8_UINT, TexelFormat::Depth24, PixelFormat::Depth24Stencil8},
};

struct AttributeFormat {
    ChannelType channel;
    uint8_t bits;
    AttributeType type;
};

constexpr AttributeFormat kAttributeFormats[] = {
    {ChannelType::Float, 32, AttributeType::Float},    {ChannelType::Float, 16, AttributeType::Half},
    {ChannelType::Fixed, 32, AttributeType::Fixed},    {ChannelType::Sscaled, 32, AttributeType::Int32},
    {ChannelType::Sscaled, 16, AttributeType::Int16},  {ChannelType::Sscaled, 8, AttributeType::Int8},
    {ChannelType::Uscaled, 32, AttributeType::Uint32}, {ChannelType::Uscaled, 16, AttributeType::Uint16},
    {ChannelType::Uscaled, 8, AttributeType::Uint8},   {ChannelType::Snorm, 32, AttributeType::Snorm32},
    {ChannelType::Snorm, 16, AttributeType::Snorm16},  {ChannelType::Snorm, 8, AttributeType::Snorm8},
    {ChannelType::Unorm, 32, AttributeType::Unorm32},  {ChannelType::Unorm, 16, AttributeType::Unorm16},
    {ChannelType::Unorm, 8, AttributeType::Unorm8},
};

} // namespace

const ImageFormat* find_image_format(Format format) {
    const auto* found = std::find_if(std::begin(kImageFormats), std::end(kImageFormats),
                                     [=](const ImageFormat& entry) { return entry.format == format; });
    return found == std::end(kImageFormats) ? nullptr : found;
}

std::optional<Attribute> find_attribute_format(Format format) {
    const FormatInfo& info = describe(format);
    const Channel first = info.color[0];
    uint32_t count = 0;
    while (count < info.color.size() && info.color[count].bits == first.bits &&
           info.color[count].offset == count * first.bits)
        ++count;
    if (info.layout != FormatLayout::Plain || info.srgb || count * first.bits != 8 * info.block_bytes)
        return {};
    for (const AttributeFormat& entry : kAttributeFormats) {
        if (entry.channel == first.type && entry.bits == first.bits)
            return Attribute{.components = count, .type = entry.type};
    }
    return {};
}

} // namespace tepui::lima
