#include "format/astc_sequence.h"
#include "format/blocks.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

// The LDR profile of ASTC, decoded to eight bits a channel.
namespace tepui {
namespace astc {
namespace {

using Rgba = std::array<int, 4>;
using Endpoints = std::array<Rgba, 2>;

constexpr std::array<uint8_t, 4> kErrorColor{255, 0, 255, 255};
constexpr unsigned kBlockBits = 128;
constexpr unsigned kVoidExtentMode = 0x1fc;
constexpr unsigned kMaxWeights = 64;
constexpr unsigned kMinWeightBits = 24;
constexpr unsigned kMaxWeightBits = 96;
constexpr unsigned kMaxColorValues = 18;
constexpr unsigned kMaxPartitions = 4;
constexpr unsigned kNoChannel = 4;
constexpr int kOpaque = 255;

struct Grid {
    unsigned width = 0; // zero for a reserved mode
    unsigned height = 0;
    unsigned range = 0;
    unsigned planes = 1;

    unsigned count() const { return width * height * planes; }
    unsigned bits() const { return sequence_bits(range, count()); }
};

Grid read_grid(Bits block) {
    const unsigned a = field(block, 5, 2);
    const unsigned b = field(block, 7, 2);
    const bool is_first_form = field(block, 0, 2) != 0;
    const unsigned range = field(block, is_first_form ? 0 : 2, 2) << 1 | field(block, 4, 1);
    if (range < 2)
        return {};
    const auto grid = [&](unsigned width, unsigned height) {
        return Grid{width, height, range - 2 + 6 * field(block, 9, 1), 1 + field(block, 10, 1)};
    };
    if (is_first_form) {
        switch (field(block, 2, 2)) {
        case 0: return grid(b + 4, a + 2);
        case 1: return grid(b + 8, a + 2);
        case 2: return grid(a + 2, b + 8);
        default: return b < 2 ? grid(a + 2, b + 6) : grid(b, a + 2);
        }
    }
    switch (b) {
    case 0: return grid(12, a + 2);
    case 1: return grid(a + 2, 12);
    case 2: return {a + 6, field(block, 9, 2) + 6, range - 2};
    default: return a == 0 ? grid(6, 10) : a == 1 ? grid(10, 6) : Grid{};
    }
}

// The upper two bits of an endpoint mode say how many values it takes.
constexpr unsigned value_count(unsigned mode) {
    return 2 * (mode / 4 + 1);
}

// The red and green of colours near grey are stored at twice the scale.
Rgba contract(const Rgba& color) {
    return {(color[0] + color[2]) >> 1, (color[1] + color[2]) >> 1, color[2], color[3]};
}

int brightness(const Rgba& color) {
    return color[0] + color[1] + color[2];
}

// Values come in pairs: both ends of a channel, or its base and an offset.
Endpoints read_pairs(const uint8_t* values, unsigned pairs, bool has_offsets) {
    Endpoints ends{{{0, 0, 0, kOpaque}, {0, 0, 0, kOpaque}}};
    for (unsigned i = 0; i < pairs; ++i) {
        int first = values[2 * i];
        int second = values[2 * i + 1];
        if (has_offsets) {
            first = first >> 1 | (second & 0x80);
            second = first + (static_cast<int8_t>(second << 1) >> 2);
        }
        ends[0][i] = first;
        ends[1][i] = second;
    }
    for (Rgba& end : ends) {
        if (pairs < 3)
            end = {end[0], end[0], end[0], pairs == 2 ? end[1] : kOpaque};
    }
    if (pairs >= 3 && brightness(ends[1]) < brightness(ends[0]))
        ends = {contract(ends[1]), contract(ends[0])};
    for (Rgba& end : ends) {
        for (int& value : end)
            value = std::clamp(value, 0, kOpaque);
    }
    return ends;
}

// Empty for the modes of the HDR profile.
std::optional<Endpoints> read_endpoints(unsigned mode, const uint8_t* v) {
    enum Mode { GreyOffset = 1, ScaledRgb = 6, ScaledRgbAndAlpha = 10 };
    if (mode == GreyOffset) {
        const int first = v[0] >> 2 | (v[1] & 0xc0);
        const int second = std::min(first + (v[1] & 0x3f), kOpaque);
        return Endpoints{{{first, first, first, kOpaque}, {second, second, second, kOpaque}}};
    }
    if (mode == ScaledRgb || mode == ScaledRgbAndAlpha) {
        const bool has_alpha = mode == ScaledRgbAndAlpha;
        return Endpoints{{{v[0] * v[3] >> 8, v[1] * v[3] >> 8, v[2] * v[3] >> 8, has_alpha ? v[4] : kOpaque},
                          {v[0], v[1], v[2], has_alpha ? v[5] : kOpaque}}};
    }
    if (mode % 4 >= 2)
        return {};
    return read_pairs(v, value_count(mode) / 2, mode % 2);
}

struct Colors {
    unsigned partitions = 1;
    unsigned second_plane_channel = kNoChannel;
    std::array<std::optional<Endpoints>, kMaxPartitions> endpoints;
};

// They lie between the fixed fields and the weights. Empty if they do not fit.
std::optional<Colors> read_block_colors(Bits block, const Grid& grid) {
    Colors colors{.partitions = field(block, 11, 2) + 1};
    const unsigned count = colors.partitions;
    const unsigned start = count == 1 ? 17 : 29;
    unsigned end = kBlockBits - grid.bits();
    std::array<unsigned, kMaxPartitions> modes;
    modes.fill(field(block, start - 4, 4));
    if (const unsigned selector = field(block, 23, 2); count > 1 && selector != 0) {
        const unsigned extra_bits = 3 * count - 4;
        end -= extra_bits;
        const unsigned choices = field(block, end, extra_bits) << 4 | modes[0];
        for (unsigned i = 0; i < count; ++i)
            modes[i] = 4 * (selector - 1 + field(choices, i, 1)) + field(choices, count + 2 * i, 2);
    }
    if (grid.planes == 2) {
        end -= 2;
        colors.second_plane_channel = field(block, end, 2);
    }
    unsigned total = 0;
    for (unsigned i = 0; i < count; ++i)
        total += value_count(modes[i]);
    unsigned range = kRangeCount - 1;
    while (range >= kSmallestColorRange && start + sequence_bits(range, total) > end)
        --range;
    if (total > kMaxColorValues || range < kSmallestColorRange || count + grid.planes > kMaxPartitions + 1)
        return {};
    std::array<uint8_t, kMaxColorValues> values;
    read_colors(block >> start, range, std::span(values).first(total));
    for (unsigned i = 0, used = 0; i < count; used += value_count(modes[i++]))
        colors.endpoints[i] = read_endpoints(modes[i], &values[used]);
    return colors;
}

// Each partition has a sawtooth over the block, drawn by lot. The highest at a texel takes it.
class Partitioning {
public:
    Partitioning(unsigned seed, unsigned count, bool is_small) : count_(count), scale_(is_small ? 2 : 1) {
        random_ = scramble(seed + (count - 1) * 1024);
        shifts_ = {count == 3 ? 6u : 5u, seed & 2 ? 4u : 5u};
        if (seed & 1)
            std::swap(shifts_[0], shifts_[1]);
    }

    unsigned at(unsigned x, unsigned y) const {
        unsigned best = 0;
        for (unsigned i = 0, highest = 0; i < count_; ++i) {
            const unsigned height =
                (scale_ * (slope(i, 0) * x + slope(i, 1) * y) + (random_ >> (14 - 4 * i))) & 0x3f;
            if (height > highest) {
                highest = height;
                best = i;
            }
        }
        return best;
    }

private:
    static uint32_t scramble(uint32_t value) {
        value = (value ^ value >> 15) * 0xeede0891;
        value = (value ^ value >> 5) * 0x10001;
        value ^= value >> 7;
        value ^= value >> 3;
        value ^= value << 6;
        return value ^ value >> 17;
    }

    unsigned slope(unsigned partition, unsigned axis) const {
        const unsigned root = field(random_, 8 * partition + 4 * axis, 4);
        return root * root >> shifts_[axis];
    }

    unsigned count_;
    unsigned scale_;
    uint32_t random_;
    std::array<unsigned, 2> shifts_;
};

Bits reversed(Bits bits) {
    const auto reverse = [](uint64_t word) {
        word = __builtin_bswap64(word);
        word = (word & 0x0f0f0f0f0f0f0f0f) << 4 | (word >> 4 & 0x0f0f0f0f0f0f0f0f);
        word = (word & 0x3333333333333333) << 2 | (word >> 2 & 0x3333333333333333);
        return (word & 0x5555555555555555) << 1 | (word >> 1 & 0x5555555555555555);
    };
    return Bits{reverse(static_cast<uint64_t>(bits))} << 64 | reverse(static_cast<uint64_t>(bits >> 64));
}

// The grid of weights, stretched over the block.
class Weights {
public:
    Weights(Bits block, const Grid& grid, const FormatInfo& format) : grid_(grid), format_(format) {
        read_weights(reversed(block), grid.range, std::span(values_).first(grid.count()));
    }

    int at(unsigned x, unsigned y, unsigned plane) const {
        const unsigned u = position(x, format_.block_width, grid_.width);
        const unsigned v = position(y, format_.block_height, grid_.height);
        const unsigned right = grid_.planes;
        const unsigned below = right * grid_.width;
        const uint8_t* first = &values_[u / 16 * right + v / 16 * below + plane];
        const unsigned both = (u % 16 * (v % 16) + 8) / 16;
        return static_cast<int>((first[0] * (16 + both - u % 16 - v % 16) + first[right] * (u % 16 - both) +
                                 first[below] * (v % 16 - both) + first[right + below] * both + 8) /
                                16);
    }

private:
    // In sixteenths of the grid's step.
    static unsigned position(unsigned texel, unsigned block_size, unsigned grid_size) {
        const unsigned scale = (1024 + block_size / 2) / (block_size - 1);
        return (scale * texel * (grid_size - 1) + 32) >> 6;
    }

    const Grid& grid_;
    const FormatInfo& format_;
    // The last row's neighbours, which have no weight, lie past the grid.
    std::array<uint8_t, 2 * kMaxWeights> values_{};
};

bool decode_one_color(Bits block, std::span<std::array<uint8_t, 4>> texels) {
    constexpr unsigned kCoordinateBits = 13;
    constexpr unsigned kLowRangeFlags = 6;
    const auto extent = [&](unsigned i) { return field(block, 12 + kCoordinateBits * i, kCoordinateBits); };
    const bool has_no_extent =
        std::countr_one(static_cast<uint64_t>(block >> 12)) >= 4 * int{kCoordinateBits};
    if (field(block, 9, 3) != kLowRangeFlags ||
        !(has_no_extent || (extent(0) < extent(1) && extent(2) < extent(3))))
        return false;
    std::array<uint8_t, 4> color;
    for (unsigned i = 0; i < 4; ++i)
        color[i] = field(block, 64 + 16 * i + 8, 8);
    std::ranges::fill(texels, color);
    return true;
}

bool decode(const FormatInfo& format, Bits block, std::span<std::array<uint8_t, 4>> texels) {
    if (field(block, 0, 9) == kVoidExtentMode)
        return decode_one_color(block, texels);
    const Grid grid = read_grid(block);
    if (grid.width > format.block_width || grid.height > format.block_height || grid.count() > kMaxWeights ||
        grid.bits() < kMinWeightBits || grid.bits() > kMaxWeightBits)
        return false;
    const std::optional<Colors> colors = read_block_colors(block, grid);
    if (!colors)
        return false;
    const Weights weights(block, grid, format);
    const Partitioning partitioning(field(block, 13, 10), colors->partitions, texels.size() < 31);
    const auto widen = [&](int value) { return value << 8 | (format.srgb ? 0x80 : value); };
    for (unsigned index = 0; index < texels.size(); ++index) {
        const unsigned x = index % format.block_width;
        const unsigned y = index / format.block_width;
        const std::optional<Endpoints>& ends = colors->endpoints[partitioning.at(x, y)];
        const int first_plane = weights.at(x, y, 0);
        texels[index] = kErrorColor;
        for (unsigned i = 0; ends && i < 4; ++i) {
            const int weight = i == colors->second_plane_channel ? weights.at(x, y, 1) : first_plane;
            texels[index][i] =
                (widen((*ends)[0][i]) * (64 - weight) + widen((*ends)[1][i]) * weight + 32) >> 14;
        }
    }
    return true;
}

} // namespace
} // namespace astc

void decode_astc_block(Format format, const uint8_t* block, DecodedBlock& texels) {
    const FormatInfo& info = describe(format);
    astc::Bits bits;
    std::memcpy(&bits, block, sizeof(bits));
    const auto colors = std::span(texels.rgba8).first(size_t{info.block_width} * info.block_height);
    if (!astc::decode(info, bits, colors))
        std::ranges::fill(colors, astc::kErrorColor);
}

} // namespace tepui
