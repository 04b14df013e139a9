#include "format/blocks.h"
#include "util/bits.h"

#include <algorithm>
#include <cmath>
#include <cstring>

// A quick encoder for BC1 to BC7: each block gets one line, between its two most distant texels.
namespace tepui {
namespace {

using Point = std::array<float, 4>;
using Points = std::array<Point, kBlockTexels>;

constexpr unsigned kAllTexels = 0xffff;

class BitWriter {
public:
    void put(int64_t value, unsigned count) {
        bits_ |= static_cast<unsigned __int128>(value & low_bits(count)) << used_;
        used_ += count;
    }
    void store(uint8_t* block) const { std::memcpy(block, &bits_, used_ / 8); }

private:
    unsigned __int128 bits_ = 0;
    unsigned used_ = 0;
};

struct Line {
    std::array<Point, 2> ends{};

    float dot(const Point& point) const {
        float sum = 0;
        for (unsigned i = 0; i < 4; ++i)
            sum += (point[i] - ends[0][i]) * (ends[1][i] - ends[0][i]);
        return sum;
    }
    // The nearest of `steps` + 1 even places from the first end to the second.
    unsigned place(const Point& point, unsigned steps) const {
        const float length = dot(ends[1]);
        return length > 0 ? std::lround(std::clamp(dot(point) / length, 0.0f, 1.0f) * steps) : 0;
    }
    void reverse() { std::swap(ends[0], ends[1]); }
};

Line fit(const Points& points, unsigned texels = kAllTexels) {
    Line best;
    float longest = -1;
    for (const unsigned first : SetBits(texels)) {
        for (const unsigned second : SetBits(texels & low_bits(first + 1))) {
            const Line line{{points[first], points[second]}};
            if (const float length = line.dot(line.ends[1]); length > longest) {
                longest = length;
                best = line;
            }
        }
    }
    return best;
}

Points read_bytes(const DecodedBlock& texels, unsigned first, unsigned count) {
    Points points{};
    for (unsigned i = 0; i < kBlockTexels; ++i)
        std::copy_n(&texels.rgba8[i][first], count, points[i].begin());
    return points;
}

unsigned pack_565(const Point& color) {
    const auto scaled = [&](unsigned channel, float largest) {
        return std::lround(color[channel] * largest / 255);
    };
    return scaled(0, 31) << 11 | scaled(1, 63) << 5 | scaled(2, 31);
}

// The order of the ends chooses between four colours, and three with transparent black.
void write_colors(BitWriter& bits, const DecodedBlock& texels, bool may_be_transparent) {
    constexpr unsigned kFourColors[] = {0, 2, 3, 1};
    constexpr unsigned kThreeColors[] = {0, 2, 1};
    constexpr unsigned kTransparent = 3;
    unsigned opaque = kAllTexels;
    for (unsigned i = 0; may_be_transparent && i < kBlockTexels; ++i)
        opaque &= ~((texels.rgba8[i][3] < 128) << i);
    const Points points = read_bytes(texels, 0, 3);
    Line line = fit(points, opaque);
    if ((pack_565(line.ends[0]) > pack_565(line.ends[1])) != (opaque == kAllTexels))
        line.reverse();
    const unsigned first = pack_565(line.ends[0]);
    const unsigned second = pack_565(line.ends[1]);
    bits.put(first, 16);
    bits.put(second, 16);
    for (unsigned i = 0; i < kBlockTexels; ++i) {
        const unsigned code =
            first > second ? kFourColors[line.place(points[i], 3)] : kThreeColors[line.place(points[i], 2)];
        bits.put(opaque >> i & 1 ? code : kTransparent, 2);
    }
}

// One channel, in the units of its endpoints.
void write_ramp(BitWriter& bits, const Points& points) {
    constexpr unsigned kCodes[] = {0, 2, 3, 4, 5, 6, 7, 1};
    Line line = fit(points);
    if (line.ends[0][0] < line.ends[1][0])
        line.reverse();
    for (Point& end : line.ends) {
        end[0] = std::round(end[0]);
        bits.put(static_cast<int>(end[0]), 8);
    }
    for (const Point& point : points)
        bits.put(kCodes[line.place(point, 7)], 3);
}

void write_rgtc(BitWriter& bits, const FormatInfo& format, const DecodedBlock& texels) {
    const unsigned channels = format.color[1].bits ? 2 : 1;
    for (unsigned channel = 0; channel < channels; ++channel) {
        Points points{};
        for (unsigned i = 0; i < kBlockTexels; ++i) {
            const uint16_t code = texels.channels16[i * channels + channel];
            points[i][0] = format.color[0].type == ChannelType::Snorm
                               ? static_cast<int16_t>(code) * (float{INT8_MAX} / INT16_MAX)
                               : code * (float{UINT8_MAX} / UINT16_MAX);
        }
        write_ramp(bits, points);
    }
}

constexpr unsigned kBptcIndexBits = 4;
constexpr unsigned kBptcSteps = low_bits(kBptcIndexBits);

// The first texel's index has no top bit, so it must lie in the line's first half.
Line fit_bptc(const Points& points) {
    Line line = fit(points);
    if (line.place(points[0], kBptcSteps) > kBptcSteps / 2)
        line.reverse();
    return line;
}

void write_bptc_indices(BitWriter& bits, const Line& line, const Points& points) {
    bits.put(std::min(line.place(points[0], kBptcSteps), kBptcSteps / 2), kBptcIndexBits - 1);
    for (unsigned i = 1; i < kBlockTexels; ++i)
        bits.put(line.place(points[i], kBptcSteps), kBptcIndexBits);
}

// Mode 6: seven bits a channel, and an eighth that an end's channels share. Alpha decides that one.
void write_bc7(BitWriter& bits, const DecodedBlock& texels) {
    const Points points = read_bytes(texels, 0, 4);
    const Line line = fit_bptc(points);
    bits.put(1 << 6, 7);
    for (unsigned channel = 0; channel < 4; ++channel) {
        for (const Point& end : line.ends)
            bits.put(static_cast<int>(end[channel]) >> 1, 7);
    }
    for (const Point& end : line.ends)
        bits.put(static_cast<int>(end[3]), 1);
    write_bptc_indices(bits, line, points);
}

// The mode with ends of ten bits. It interpolates the bits of half floats.
void write_bc6h(BitWriter& bits, const DecodedBlock& texels, bool is_signed) {
    constexpr int kLargestHalf = 0x7bff;
    constexpr int kSign = 0x8000;
    Points points{};
    for (unsigned i = 0; i < kBlockTexels; ++i) {
        for (unsigned channel = 0; channel < 3; ++channel) {
            const int half = texels.channels16[4 * i + channel];
            const int magnitude = std::min(half & ~kSign, kLargestHalf);
            points[i][channel] = static_cast<float>(!(half & kSign) ? magnitude : is_signed ? -magnitude : 0);
        }
    }
    const Line line = fit_bptc(points);
    bits.put(3, 5);
    for (const Point& end : line.ends) {
        for (unsigned channel = 0; channel < 3; ++channel)
            bits.put(static_cast<int>(end[channel]) / (is_signed ? 62 : 31), 10);
    }
    write_bptc_indices(bits, line, points);
}

} // namespace

void encode_bc_block(Format format, const DecodedBlock& texels, uint8_t* block) {
    using enum Format;
    const FormatInfo& info = describe(format);
    BitWriter bits;
    if (format == BC6H_UFLOAT_BLOCK || format == BC6H_SFLOAT_BLOCK) {
        write_bc6h(bits, texels, format == BC6H_SFLOAT_BLOCK);
    } else if (format == BC7_UNORM_BLOCK || format == BC7_SRGB_BLOCK) {
        write_bc7(bits, texels);
    } else if (!info.color[2].bits) {
        write_rgtc(bits, info, texels);
    } else {
        if (format == BC3_UNORM_BLOCK || format == BC3_SRGB_BLOCK)
            write_ramp(bits, read_bytes(texels, 3, 1));
        for (unsigned i = 0; (format == BC2_UNORM_BLOCK || format == BC2_SRGB_BLOCK) && i < kBlockTexels; ++i)
            bits.put((texels.rgba8[i][3] + 8) / 17, 4);
        write_colors(bits, texels, format == BC1_RGBA_UNORM_BLOCK || format == BC1_RGBA_SRGB_BLOCK);
    }
    bits.store(block);
}

} // namespace tepui
