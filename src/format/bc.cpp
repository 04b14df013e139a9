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

template <unsigned kAParts, unsigned kBParts>
Rgba mix(const Rgba& a, const Rgba& b) {
    constexpr unsigned kParts = kAParts + kBParts;
    Rgba result;
    for (unsigned i = 0; i < 4; ++i)
        result[i] = (a[i] * kAParts + b[i] * kBParts + kParts / 2) / kParts;
    return result;
}

// Only BC1 has the mode with three colours and black, which is transparent if the format has alpha.
void decode_colors(const FormatInfo& format, uint64_t bits, DecodedBlock& texels) {
    const unsigned first = bits & 0xffff;
    const unsigned second = bits >> 16 & 0xffff;
    std::array<Rgba, 4> palette{expand_565(first), expand_565(second)};
    if (first > second || format.block_bytes > kHalfBlockBytes) {
        palette[2] = mix<2, 1>(palette[0], palette[1]);
        palette[3] = mix<1, 2>(palette[0], palette[1]);
    } else {
        palette[2] = mix<1, 1>(palette[0], palette[1]);
        palette[3][3] = format.color[3].bits ? 0 : 255;
    }

#pragma GCC unroll 16
    for (unsigned i = 0; i < kBlockTexels; ++i)
        texels.rgba8[i] = palette[bits >> (32 + 2 * i) & 3];
}

// The divisor is a constant, because a block has eight of these divisions.
template <int kSteps, int kLargest, int kOne>
void interpolate(int first, int second, std::array<int, 8>& palette) {
    constexpr int kDivisor = kSteps * kLargest;
#pragma GCC unroll 8
    for (int step = 0; step <= kSteps; ++step) {
        const int sum = (first * (kSteps - step) + second * step) * kOne;
        const int code = step == 0 ? 0 : step == kSteps ? 1 : step + 1;
        palette[code] = (sum + (sum < 0 ? -kDivisor : kDivisor) / 2) / kDivisor;
    }
}

// One channel between two endpoints, scaled so that 1.0 is kOne.
template <bool kIsSigned, int kOne>
std::array<int, kBlockTexels> decode_ramp(uint64_t bits) {
    constexpr int kLargest = kIsSigned ? 127 : 255;
    const auto endpoint = [&](unsigned shift) {
        return static_cast<int>(kIsSigned ? sign_extend(bits >> shift, 8) : bits >> shift & 0xff);
    };
    const int first = std::max(endpoint(0), -kLargest);
    const int second = std::max(endpoint(8), -kLargest);

    std::array<int, 8> palette{};
    palette[6] = kIsSigned ? -kOne : 0;
    palette[7] = kOne;
    if (endpoint(0) > endpoint(8))
        interpolate<7, kLargest, kOne>(first, second, palette);
    else
        interpolate<5, kLargest, kOne>(first, second, palette);
    std::array<int, kBlockTexels> values;
#pragma GCC unroll 16
    for (unsigned i = 0; i < kBlockTexels; ++i)
        values[i] = palette[bits >> (16 + 3 * i) & 7];
    return values;
}

void decode_rgtc(const FormatInfo& format, const uint8_t* block, DecodedBlock& texels) {
    const bool is_signed = format.color[0].type == ChannelType::Snorm;
    const unsigned channels = format.block_bytes / kHalfBlockBytes;
    for (unsigned channel = 0; channel < channels; ++channel) {
        const uint64_t bits = load_half_block(block + channel * kHalfBlockBytes);
        const auto values =
            is_signed ? decode_ramp<true, INT16_MAX>(bits) : decode_ramp<false, UINT16_MAX>(bits);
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
        const auto values = decode_ramp<false, UINT8_MAX>(alpha);
        for (unsigned i = 0; i < kBlockTexels; ++i)
            texels.rgba8[i][3] = values[i];
    }
}

} // namespace tepui
