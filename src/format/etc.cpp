#include "format/blocks.h"
#include "util/bits.h"

#include <algorithm>
#include <cstdlib>

// ETC2, which includes ETC1, and EAC: appendix C of OpenGL ES 3.0.
namespace tepui {
namespace {

using Rgb = std::array<int, 3>;
using Rgba = std::array<uint8_t, 4>;
using Palette = std::array<Rgba, 4>;

constexpr unsigned kHalfBlockBytes = 8;
constexpr unsigned kTransparentIndex = 2;
constexpr int kIntensities[8][2] = {{2, 8},   {5, 17},  {9, 29},   {13, 42},
                                    {18, 60}, {24, 80}, {33, 106}, {47, 183}};
constexpr int kDistances[8] = {3, 6, 11, 16, 23, 32, 41, 64};
// The modifiers of indices 4 to 7. Those of 0 to 3 are their complements.
constexpr int kEacModifiers[16][4] = {
    {2, 5, 8, 14}, {2, 6, 9, 12}, {1, 4, 7, 12}, {1, 3, 5, 12}, {2, 5, 7, 11}, {2, 6, 8, 10},
    {3, 6, 7, 10}, {2, 4, 7, 10}, {1, 5, 7, 9},  {1, 4, 7, 9},  {1, 3, 7, 9},  {1, 4, 6, 9},
    {2, 3, 6, 9},  {0, 1, 2, 9},  {3, 5, 7, 8},  {2, 4, 6, 8},
};

// Eight bytes, most significant first.
class HalfBlock {
public:
    explicit HalfBlock(const uint8_t* bytes) {
        for (unsigned i = 0; i < kHalfBlockBytes; ++i)
            bits_ = bits_ << 8 | bytes[i];
    }

    int operator()(unsigned high, unsigned low) const {
        return static_cast<int>(bits_ >> low & low_bits(high - low + 1));
    }
    int operator()(unsigned bit) const { return (*this)(bit, bit); }

private:
    uint64_t bits_ = 0;
};

// Blocks number their texels column by column.
unsigned transposed(unsigned texel) {
    return texel % kBlockSide * kBlockSide + texel / kBlockSide;
}

Rgb widen(Rgb color, unsigned bits) {
    for (int& channel : color)
        channel = static_cast<int>(replicate_bits(channel, bits, 8));
    return color;
}

Rgba brighten(const Rgb& color, int amount) {
    Rgba result{0, 0, 0, 255};
    for (unsigned i = 0; i < 3; ++i)
        result[i] = std::clamp(color[i] + amount, 0, 255);
    return result;
}

Palette subblock_palette(const Rgb& base, int table, bool opaque) {
    const int small = opaque ? kIntensities[table][0] : 0;
    const int large = kIntensities[table][1];
    return {brighten(base, small), brighten(base, large), brighten(base, -small), brighten(base, -large)};
}

Palette t_palette(const HalfBlock& bits) {
    const Rgb first = widen({bits(60, 59) << 2 | bits(57, 56), bits(55, 52), bits(51, 48)}, 4);
    const Rgb second = widen({bits(47, 44), bits(43, 40), bits(39, 36)}, 4);
    const int distance = kDistances[bits(35, 34) << 1 | bits(32)];
    return {brighten(first, 0), brighten(second, distance), brighten(second, 0), brighten(second, -distance)};
}

Palette h_palette(const HalfBlock& bits) {
    const Rgb first = widen({bits(62, 59), bits(58, 56) << 1 | bits(52), bits(51) << 3 | bits(49, 47)}, 4);
    const Rgb second = widen({bits(46, 43), bits(42, 39), bits(38, 35)}, 4);
    const int distance = kDistances[bits(34) << 2 | bits(32) << 1 | (first >= second)];
    return {brighten(first, distance), brighten(first, -distance), brighten(second, distance),
            brighten(second, -distance)};
}

void decode_planar(const HalfBlock& bits, DecodedBlock& texels) {
    const auto widen_676 = [](unsigned red, unsigned green, unsigned blue) {
        return Rgb{static_cast<int>(replicate_bits(red, 6, 8)), static_cast<int>(replicate_bits(green, 7, 8)),
                   static_cast<int>(replicate_bits(blue, 6, 8))};
    };
    const Rgb origin = widen_676(bits(62, 57), bits(56) << 6 | bits(54, 49),
                                 bits(48) << 5 | bits(44, 43) << 3 | bits(41, 39));
    const Rgb right = widen_676(bits(38, 34) << 1 | bits(32), bits(31, 25), bits(24, 19));
    const Rgb below = widen_676(bits(18, 13), bits(12, 6), bits(5, 0));
    for (unsigned texel = 0; texel < kBlockTexels; ++texel) {
        const int x = static_cast<int>(texel % kBlockSide);
        const int y = static_cast<int>(texel / kBlockSide);
        Rgb color;
        for (unsigned i = 0; i < 3; ++i)
            color[i] = (x * (right[i] - origin[i]) + y * (below[i] - origin[i]) + 4 * origin[i] + 2) >> 2;
        texels.rgba8[texel] = brighten(color, 0);
    }
}

// Each half of the block has a palette; the halves lie side by side unless bit 32 is set.
void paint(const HalfBlock& bits, const std::array<Palette, 2>& palettes, bool opaque, DecodedBlock& texels) {
    for (unsigned texel = 0; texel < kBlockTexels; ++texel) {
        const unsigned position = transposed(texel);
        const unsigned half = (bits(32) ? texel : position) >= kBlockTexels / 2;
        const unsigned index = bits(16 + position) << 1 | bits(position);
        texels.rgba8[texel] = !opaque && index == kTransparentIndex ? Rgba{} : palettes[half][index];
    }
}

void decode_colors(const HalfBlock& bits, bool punch_through, DecodedBlock& texels) {
    const bool differential = punch_through || bits(33);
    const bool opaque = !punch_through || bits(33);
    Rgb first;
    Rgb second;
    for (unsigned i = 0; i < 3; ++i) {
        const int byte = bits(63 - 8 * i, 56 - 8 * i);
        first[i] = byte >> (differential ? 3 : 4);
        second[i] = differential ? first[i] + static_cast<int>(sign_extend(byte, 3)) : byte & 15;
    }
    // ETC2's modes hide in the differences that overflow.
    const auto overflows = [&](unsigned channel) { return second[channel] < 0 || second[channel] > 31; };
    if (overflows(0) || overflows(1)) {
        const Palette palette = overflows(0) ? t_palette(bits) : h_palette(bits);
        paint(bits, {palette, palette}, opaque, texels);
    } else if (overflows(2)) {
        decode_planar(bits, texels);
    } else {
        const unsigned width = differential ? 5 : 4;
        paint(bits,
              {subblock_palette(widen(first, width), bits(39, 37), opaque),
               subblock_palette(widen(second, width), bits(36, 34), opaque)},
              opaque, texels);
    }
}

int eac_modifier(const HalfBlock& bits, unsigned texel) {
    const unsigned low = 45 - 3 * transposed(texel);
    const int index = bits(low + 2, low);
    const int modifier = kEacModifiers[bits(51, 48)][index & 3];
    return index & 4 ? modifier : ~modifier;
}

uint16_t decode_eac11(const HalfBlock& bits, unsigned texel, bool is_signed) {
    const int change = eac_modifier(bits, texel) * std::max(bits(55, 52) * 8, 1);
    if (!is_signed)
        return replicate_bits(std::clamp(bits(63, 56) * 8 + 4 + change, 0, 2047), 11, 16);
    const int base = std::max(static_cast<int>(sign_extend(bits(63, 56), 8)), -127);
    const int value = std::clamp(base * 8 + change, -1023, 1023);
    const unsigned magnitude = replicate_bits(std::abs(value), 10, 15);
    return value < 0 ? -magnitude : magnitude;
}

} // namespace

void decode_etc_block(Format format, const uint8_t* block, DecodedBlock& texels) {
    const FormatInfo& info = describe(format);
    const unsigned halves = info.block_bytes / kHalfBlockBytes;
    if (!info.color[2].bits) {
        for (unsigned channel = 0; channel < halves; ++channel) {
            const HalfBlock bits(block + channel * kHalfBlockBytes);
            for (unsigned i = 0; i < kBlockTexels; ++i)
                texels.channels16[i * halves + channel] =
                    decode_eac11(bits, i, info.color[0].type == ChannelType::Snorm);
        }
    } else if (halves == 1) {
        decode_colors(HalfBlock(block), info.color[3].bits, texels);
    } else {
        decode_colors(HalfBlock(block + kHalfBlockBytes), false, texels);
        const HalfBlock alpha(block);
        for (unsigned i = 0; i < kBlockTexels; ++i)
            texels.rgba8[i][3] = std::clamp(alpha(63, 56) + eac_modifier(alpha, i) * alpha(55, 52), 0, 255);
    }
}

} // namespace tepui
