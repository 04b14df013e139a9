#include "format/convert.h"

#include "format/blocks.h"
#include "format/byte_swizzle.h"
#include "format/channel.h"
#include "util/float_mode.h"

#include <algorithm>
#include <cstring>

namespace tepui {
namespace {

// Depth and stencil are described as red and green, or one of them as red, to match the other format.
FormatInfo as_color(const FormatInfo& format, const FormatInfo& other) {
    FormatInfo result = format;
    for (Channel& channel : result.color) {
        if (other.is_integer() && (channel.type == ChannelType::Unorm || channel.type == ChannelType::Snorm))
            channel.type = is_signed(channel.type) ? ChannelType::Sint : ChannelType::Uint;
    }
    if (!format.is_depth_stencil())
        return result;
    if (other.is_depth_stencil())
        result.color = {other.depth.bits ? format.depth : Channel{},
                        other.stencil.bits ? format.stencil : Channel{}};
    else
        result.color = {other.is_integer() ? format.stencil : format.depth};
    return result;
}

// Converts rows between two uncompressed formats, in the quickest way that it finds.
class RowConverter {
public:
    RowConverter(Format to, Format from, const Swizzle4& swizzle)
        : to_(as_color(describe(to), describe(from))), from_(as_color(describe(from), describe(to))),
          swizzle_(swizzle), is_copy_(to == from) {
        for (unsigned i = 0; i < 4; ++i)
            is_copy_ &= !to_.color[i].bits || swizzle[i] == kIdentitySwizzle[i];
        if (!to_.is_depth_stencil() && !from_.is_depth_stencil())
            byte_swizzle_ = ByteSwizzle::find(to_, from_, swizzle);
    }

    void convert(uint8_t* to, const uint8_t* from, uint32_t width) const {
        // The row of a decoded block, whose copy is one instruction if the compiler knows its size.
        constexpr size_t kBlockRowBytes = kBlockSide * sizeof(uint32_t);
        const size_t bytes = size_t{width} * to_.block_bytes;
        if (is_copy_ && bytes == kBlockRowBytes) {
            std::memcpy(to, from, kBlockRowBytes);
        } else if (is_copy_) {
            std::memcpy(to, from, bytes);
        } else if (byte_swizzle_) {
            byte_swizzle_->convert_row(to, from, width);
        } else {
            for (size_t x = 0; x < width; ++x)
                convert_texel(to + x * to_.block_bytes, from + x * from_.block_bytes);
        }
    }

private:
    void convert_texel(uint8_t* to, const uint8_t* from) const {
        const ChannelValues source = read_channels(from_, from);
        ChannelValues values;
        for (unsigned i = 0; i < 4; ++i)
            values[i] = swizzle_[i] <= Swizzle::W ? source[static_cast<unsigned>(swizzle_[i])]
                                                  : swizzle_[i] == Swizzle::One;
        if (!to_.is_depth_stencil())
            return write_channels(to_, values, to);
        for (unsigned i = 0; i < 2; ++i) {
            if (to_.color[i].bits)
                write_channel(to_.color[i], values[i], to);
        }
    }

    FormatInfo to_;
    FormatInfo from_;
    Swizzle4 swizzle_;
    bool is_copy_;
    std::optional<ByteSwizzle> byte_swizzle_;
};

void decode(const Rows<void>& to, const Rows<const void>& from, uint32_t width, uint32_t height,
            const RowConverter& converter) {
    const FormatInfo& info = describe(from.format);
    const size_t decoded_pitch = size_t{info.block_width} * describe(decoded_format(from.format)).block_bytes;
    const size_t to_bytes = describe(to.format).block_bytes;
    for (uint32_t y = 0; y < height; y += info.block_height) {
        const uint8_t* block = static_cast<const uint8_t*>(from.data) + y / info.block_height * from.pitch;
        for (uint32_t x = 0; x < width; x += info.block_width, block += info.block_bytes) {
            DecodedBlock texels;
            decode_block(from.format, block, texels);
            for (uint32_t row = 0; row < std::min<uint32_t>(info.block_height, height - y); ++row) {
                converter.convert(static_cast<uint8_t*>(to.data) + (y + row) * to.pitch + x * to_bytes,
                                  reinterpret_cast<const uint8_t*>(&texels) + row * decoded_pitch,
                                  std::min<uint32_t>(info.block_width, width - x));
            }
        }
    }
}

// A block that reaches past the rectangle repeats its last row and column.
void encode(const Rows<void>& to, const Rows<const void>& from, uint32_t width, uint32_t height,
            const RowConverter& converter) {
    const size_t texel_bytes = describe(decoded_format(to.format)).block_bytes;
    const size_t from_bytes = describe(from.format).block_bytes;
    for (uint32_t y = 0; y < height; y += kBlockSide) {
        uint8_t* block = static_cast<uint8_t*>(to.data) + y / kBlockSide * to.pitch;
        for (uint32_t x = 0; x < width; x += kBlockSide, block += describe(to.format).block_bytes) {
            DecodedBlock texels;
            for (unsigned i = 0; i < kBlockTexels; ++i) {
                converter.convert(reinterpret_cast<uint8_t*>(&texels) + i * texel_bytes,
                                  static_cast<const uint8_t*>(from.data) +
                                      std::min(y + i / kBlockSide, height - 1) * from.pitch +
                                      std::min(x + i % kBlockSide, width - 1) * from_bytes,
                                  1);
            }
            encode_bc_block(to.format, texels, block);
        }
    }
}

} // namespace

Format decoded_format(Format format) {
    const FormatInfo& info = describe(format);
    const Channel red = info.color[0];
    if (!info.is_compressed())
        return info.is_integer() && red.bits == 64 ? Format::R32G32_UINT : format;
    if (red.bits == 8 && info.color[3].bits)
        return info.srgb ? Format::R8G8B8A8_SRGB : Format::R8G8B8A8_UNORM;
    if (red.bits == 8)
        return info.srgb ? Format::R8G8B8X8_SRGB : Format::R8G8B8X8_UNORM;
    if (info.color[2].bits)
        return Format::R16G16B16A16_SFLOAT;
    if (info.color[1].bits)
        return red.type == ChannelType::Snorm ? Format::R16G16_SNORM : Format::R16G16_UNORM;
    return red.type == ChannelType::Snorm ? Format::R16_SNORM : Format::R16_UNORM;
}

void convert(const Rows<void>& to, const Rows<const void>& from, uint32_t width, uint32_t height,
             const Swizzle4& swizzle) {
    if (!width)
        return;
    const DefaultFloatMode float_mode;
    const RowConverter converter(decoded_format(to.format), decoded_format(from.format), swizzle);
    if (describe(to.format).is_compressed())
        return encode(to, from, width, height, converter);
    if (describe(from.format).is_compressed())
        return decode(to, from, width, height, converter);
    for (uint32_t y = 0; y < height; ++y) {
        converter.convert(static_cast<uint8_t*>(to.data) + y * to.pitch,
                          static_cast<const uint8_t*>(from.data) + y * from.pitch, width);
    }
}

} // namespace tepui
