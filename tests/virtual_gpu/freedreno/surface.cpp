#include "virtual_gpu/freedreno/surface.h"

#include "drivers/freedreno/hardware/layout.h"
#include "format/convert.h"
#include "util/log.h"
#include "virtual_gpu/core/texture.h"

#include <algorithm>

namespace tepui::virtual_gpu::adreno {

namespace {

constexpr Swizzle4 kExchanged = {Swizzle::Z, Swizzle::Y, Swizzle::X, Swizzle::W};

Format plain_format(uint32_t code, FormatUse use) {
    switch (code) {
    case kAlpha8Code: return Format::R8_UNORM;
    case kRgbx8Code: return Format::R8G8B8X8_UNORM;
    case kRgb10A2TargetCode: return Format::A2B10G10R10_UNORM_PACK32;
    case kDepthAsColorCode: return Format::R8G8B8A8_UNORM;
    case kDepth24Code: return use == FormatUse::Read ? Format::D24_UNORM_S8_UINT : Format::R8G8B8A8_UNORM;
    case kEtc1Code: return Format::ETC2_R8G8B8_UNORM_BLOCK;
    default: break;
    }
    const auto found = std::ranges::find(format_codes(), code, &FormatCode::code);
    if (found == format_codes().end())
        fault("format 0x%x is unknown", code);
    return found->format;
}

Format with_srgb(Format format) {
    for (auto index = static_cast<size_t>(Format::Undefined) + 1; index < static_cast<size_t>(Format::Count);
         ++index) {
        if (const auto other = static_cast<Format>(index); other != format && linear_format(other) == format)
            return other;
    }
    fault("%s has no sRGB form", std::string(describe(format).name).c_str());
}

} // namespace

TexelFormat::TexelFormat(Usage& usage, FormatUse use, uint32_t code, ChannelOrder order, bool srgb)
    : stored(channels_in(order)) {
    using enum ChannelOrder;
    if (code == kRgb5A1Code || code == kA1Rgb5Code) {
        const bool has_low_alpha = code == kA1Rgb5Code || order >= Argb;
        format = has_low_alpha ? Format::R5G5B5A1_UNORM_PACK16 : Format::A1R5G5B5_UNORM_PACK16;
        stored = order == Rgba || order == Argb ? kExchanged : kIdentitySwizzle;
    } else {
        format = plain_format(code, use);
    }
    if (code == kAlpha8Code)
        stored = channels_in(Abgr);
    constexpr const char* kUses[] = {"fetched", "read", "written"};
    usage.note(strprintf("format 0x%02x (%s) %s", code, std::string(describe(format).name).c_str(),
                         kUses[static_cast<size_t>(use)]));
    format = srgb ? with_srgb(format) : format;
    info = &describe(format);
}

Rgba TexelFormat::read(const uint8_t* block, uint32_t x, uint32_t y) const {
    if (info->depth.bits)
        return {unpack_depth(format, block), 0, 0, 1};
    const Rgba texel = read_texel(format, block, x, y);
    if (stored == kIdentitySwizzle)
        return texel;
    Rgba color = {0, 0, 0, one()};
    for (size_t index = 0; index < color.size(); ++index) {
        if (info->color[index].bits)
            color[static_cast<size_t>(stored[index])] = texel[index];
    }
    return color;
}

void TexelFormat::write(const Rgba& color, uint8_t* texel, uint8_t mask) const {
    write_color({format, stored, {.write_mask = mask}}, color, {}, texel);
}

Surface::Surface(std::span<uint8_t> bytes, const FormatInfo& format, uint32_t samples, uint32_t pitch,
                 Tiling tiling, Position origin)
    : bytes_(bytes), texel_bytes_(format.block_bytes), samples_(samples), pitch_(pitch), origin_(origin) {
    if (tiling != Tiling::Tiled)
        return;
    if (!std::has_single_bit(texel_bytes_) || pitch % tile_pitch(format, samples))
        fault("a tiled image of %u-byte texels has a pitch of %u", texel_bytes_, pitch);
    row_shift_ = has_two_byte_channels(format) ? 3 : 2;
}

} // namespace tepui::virtual_gpu::adreno
