#include "format/bptc.h"

#include <utility>

namespace tepui::bptc {
namespace {

// An extra low bit for all of an endpoint's channels.
enum class LowBit : uint8_t { None, PerEndpoint, PerSubset };

struct Mode {
    unsigned subsets;
    unsigned partition_bits;
    unsigned color_bits;
    unsigned alpha_bits;
    LowBit low_bit;
    unsigned index_bits;
    unsigned second_index_bits; // a mode that has them also swaps alpha with a colour
};

constexpr Mode kModes[] = {
    {3, 4, 4, 0, LowBit::PerEndpoint, 3, 0}, {2, 6, 6, 0, LowBit::PerSubset, 3, 0},
    {3, 6, 5, 0, LowBit::None, 2, 0},        {2, 6, 7, 0, LowBit::PerEndpoint, 2, 0},
    {1, 0, 5, 6, LowBit::None, 2, 3},        {1, 0, 7, 8, LowBit::None, 2, 2},
    {1, 0, 7, 7, LowBit::PerEndpoint, 4, 0}, {2, 6, 5, 5, LowBit::PerEndpoint, 2, 0},
};

constexpr unsigned kAlpha = 3;
using Endpoints = std::array<std::array<uint8_t, 4>, 6>;

Endpoints read_endpoints(BitReader& reader, const Mode& mode) {
    const unsigned count = 2 * mode.subsets;
    const auto width = [&](unsigned channel) {
        return channel == kAlpha ? mode.alpha_bits : mode.color_bits;
    };
    Endpoints endpoints{};
    for (unsigned channel = 0; channel < 4; ++channel) {
        for (unsigned i = 0; i < count; ++i)
            endpoints[i][channel] = reader.take(width(channel));
    }
    const unsigned extra = mode.low_bit != LowBit::None;
    unsigned low_bit = 0;
    for (unsigned i = 0; i < count; ++i) {
        if (mode.low_bit != LowBit::PerSubset || i % 2 == 0)
            low_bit = reader.take(extra);
        for (unsigned channel = 0; channel < 4; ++channel) {
            uint8_t& value = endpoints[i][channel];
            value = width(channel) ? replicate_bits(value << extra | low_bit, width(channel) + extra, 8)
                                   : UINT8_MAX;
        }
    }
    return endpoints;
}

} // namespace

void decode_bc7(const uint8_t* block, DecodedBlock& texels) {
    texels.rgba8 = {};
    const unsigned number = std::countr_zero(block[0]);
    if (number >= std::size(kModes))
        return;
    const Mode& mode = kModes[number];
    BitReader reader(block);
    reader.take(number + 1);
    const Partition partition = find_partition(mode.subsets, reader.take(mode.partition_bits));
    const unsigned rotation = reader.take(mode.second_index_bits ? 2 : 0);
    const bool swaps_indices = reader.take(mode.second_index_bits > mode.index_bits);
    const Endpoints endpoints = read_endpoints(reader, mode);
    Weights color = read_weights(reader, mode.index_bits, partition);
    Weights alpha = mode.second_index_bits ? read_weights(reader, mode.second_index_bits, partition) : color;
    if (swaps_indices)
        std::swap(color, alpha);

    for (unsigned texel = 0; texel < kBlockTexels; ++texel) {
        const unsigned first = 2 * partition.subset_of(texel);
        std::array<uint8_t, 4>& rgba = texels.rgba8[texel];
        for (unsigned i = 0; i < 4; ++i)
            rgba[i] = interpolate(endpoints[first][i], endpoints[first + 1][i],
                                  i == kAlpha ? alpha[texel] : color[texel]);
        if (rotation)
            std::swap(rgba[kAlpha], rgba[rotation - 1]);
    }
}

} // namespace tepui::bptc
