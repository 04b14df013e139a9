#include "format/bptc.h"
#include "util/bits.h"

#include <algorithm>
#include <cstring>

// BC1 to BC5: S3TC and RGTC.
namespace tepui {
namespace {

using Rgba = std::array<uint8_t, 4>;
constexpr unsigned kHalfBlockBytes = 8;

uint64_t load_half_block(const uint8_t* bytes) {
    uint64_t bits;
    std::memcpy(&bits, bytes, sizeof(bits));
    return bits;
}

Rgba expand_565(unsigned color) {
    return {static_cast<uint8_t>(replicate_bits(color >> 11, 5, 8)),
            static_cast<uint8_t>(replicate_bits(color >> 5 & 63, 6, 8)),
            static_cast<uint8_t>(replicate_bits(color & 31, 5, 8)), 255};
}

Rgba mix(const Rgba& a, unsigned a_parts, const Rgba& b, unsigned b_parts) {
    const unsigned parts = a_parts + b_parts;
    Rgba result;
    for (unsigned i = 0; i < 4; ++i)
        result[i] = (a[i] * a_parts + b[i] * b_parts + parts / 2) / parts;
    return result;
}

// Only BC1 has the mode with three colours and black, which is transparent if the format has alpha.
void decode_colors(const FormatInfo& format, uint64_t bits, DecodedBlock& texels) {
    const unsigned first = bits & 0xffff;
    const unsigned second = bits >> 16 & 0xffff;
    std::array<Rgba, 4> palette{expand_565(first), expand_565(second)};
    if (first > second || format.block_bytes > kHalfBlockBytes) {
        palette[2] = mix(palette[0], 2, palette[1], 1);
        palette[3] = mix(palette[0], 1, palette[1], 2);
    } else {
        palette[2] = mix(palette[0], 1, palette[1], 1);
        palette[3][3] = format.color[3].bits ? 0 : 255;
    }
    for (unsigned i = 0; i < kBlockTexels; ++i)
        texels.rgba8[i] = palette[bits >> (32 + 2 * i) & 3];
}

// One channel between two endpoints, scaled so that 1.0 is `one`.
std::array<int, kBlockTexels> decode_ramp(uint64_t bits, bool is_signed, int one) {
    const auto endpoint = [&](unsigned shift) {
        return static_cast<int>(is_signed ? sign_extend(bits >> shift, 8) : bits >> shift & 0xff);
    };
    const int largest = is_signed ? 127 : 255;
    const int steps = endpoint(0) > endpoint(8) ? 7 : 5;
    const int first = std::max(endpoint(0), -largest);
    const int second = std::max(endpoint(8), -largest);

    std::array<int, 8> palette{};
    palette[6] = is_signed ? -one : 0;
    palette[7] = one;
    for (int step = 0; step <= steps; ++step) {
        const int sum = (first * (steps - step) + second * step) * one;
        const int divisor = steps * largest;
        const int code = step == 0 ? 0 : step == steps ? 1 : step + 1;
        palette[code] = (sum + (sum < 0 ? -divisor : divisor) / 2) / divisor;
    }
    std::array<int, kBlockTexels> values;
    for (unsigned i = 0; i < kBlockTexels; ++i)
        values[i] = palette[bits >> (16 + 3 * i) & 7];
    return values;
}

void decode_rgtc(const FormatInfo& format, const uint8_t* block, DecodedBlock& texels) {
    const bool is_signed = format.color[0].type == ChannelType::Snorm;
    const unsigned channels = format.block_bytes / kHalfBlockBytes;
    for (unsigned channel = 0; channel < channels; ++channel) {
        const uint64_t bits = load_half_block(block + channel * kHalfBlockBytes);
        const auto values = decode_ramp(bits, is_signed, is_signed ? INT16_MAX : UINT16_MAX);
        for (unsigned i = 0; i < kBlockTexels; ++i)
            texels.channels16[i * channels + channel] = values[i];
    }
}

} // namespace

void decode_bc_block(Format format, const uint8_t* block, DecodedBlock& texels) {
    const FormatInfo& info = describe(format);
    if (format == Format::BC6H_UFLOAT_BLOCK || format == Format::BC6H_SFLOAT_BLOCK)
        return bptc::decode_bc6h(block, format == Format::BC6H_SFLOAT_BLOCK, texels);
    if (format == Format::BC7_UNORM_BLOCK || format == Format::BC7_SRGB_BLOCK)
        return bptc::decode_bc7(block, texels);
    if (!info.color[2].bits)
        return decode_rgtc(info, block, texels);

    decode_colors(info, load_half_block(block + info.block_bytes - kHalfBlockBytes), texels);
    const uint64_t alpha = load_half_block(block);
    if (format == Format::BC2_UNORM_BLOCK || format == Format::BC2_SRGB_BLOCK) {
        for (unsigned i = 0; i < kBlockTexels; ++i)
            texels.rgba8[i][3] = replicate_bits(alpha >> 4 * i & 15, 4, 8);
    } else if (format == Format::BC3_UNORM_BLOCK || format == Format::BC3_SRGB_BLOCK) {
        const auto values = decode_ramp(alpha, false, UINT8_MAX);
        for (unsigned i = 0; i < kBlockTexels; ++i)
            texels.rgba8[i][3] = values[i];
    }
}

} // namespace tepui
