#include "format/bptc.h"
#include "util/bits.h"
#include "util/half.h"

#include <algorithm>
#include <cstdlib>

namespace tepui::bptc {
namespace {

// The channels of the four endpoints.
enum Slot : uint8_t { R0, G0, B0, R1, G1, B1, R2, G2, B2, R3, G3, B3, SlotCount };

struct Field {
    Slot slot;
    uint8_t first;
    uint8_t count;
};

constexpr Field low(Slot slot, uint8_t count) {
    return {slot, 0, count};
}

constexpr Field bit(Slot slot, uint8_t index) {
    return {slot, index, 1};
}

// The fields that follow a mode's number. All else about the mode shows in how many bits each slot gets.
struct Mode {
    unsigned number;
    Field fields[24];
};

constexpr Mode kModes[] = {
    {0,
     {bit(G2, 4), bit(B2, 4), bit(B3, 4), low(R0, 10), low(G0, 10), low(B0, 10), low(R1, 5), bit(G3, 4),
      low(G2, 4), low(G1, 5), bit(B3, 0), low(G3, 4), low(B1, 5), bit(B3, 1), low(B2, 4), low(R2, 5),
      bit(B3, 2), low(R3, 5), bit(B3, 3)}},
    {1, {bit(G2, 5), bit(G3, 4), bit(G3, 5), low(R0, 7), bit(B3, 0), bit(B3, 1), bit(B2, 4), low(G0, 7),
         bit(B2, 5), bit(B3, 2), bit(G2, 4), low(B0, 7), bit(B3, 3), bit(B3, 5), bit(B3, 4), low(R1, 6),
         low(G2, 4), low(G1, 6), low(G3, 4), low(B1, 6), low(B2, 4), low(R2, 6), low(R3, 6)}},
    {2,
     {low(R0, 10), low(G0, 10), low(B0, 10), low(R1, 5), bit(R0, 10), low(G2, 4), low(G1, 4), bit(G0, 10),
      bit(B3, 0), low(G3, 4), low(B1, 4), bit(B0, 10), bit(B3, 1), low(B2, 4), low(R2, 5), bit(B3, 2),
      low(R3, 5), bit(B3, 3)}},
    {6, {low(R0, 10), low(G0, 10), low(B0, 10), low(R1, 4), bit(R0, 10), bit(G3, 4), low(G2, 4),
         low(G1, 5),  bit(G0, 10), low(G3, 4),  low(B1, 4), bit(B0, 10), bit(B3, 1), low(B2, 4),
         low(R2, 4),  bit(B3, 0),  bit(B3, 2),  low(R3, 4), bit(G2, 4),  bit(B3, 3)}},
    {10, {low(R0, 10), low(G0, 10), low(B0, 10), low(R1, 4), bit(R0, 10), bit(B2, 4),  low(G2, 4),
          low(G1, 4),  bit(G0, 10), bit(B3, 0),  low(G3, 4), low(B1, 5),  bit(B0, 10), low(B2, 4),
          low(R2, 4),  bit(B3, 1),  bit(B3, 2),  low(R3, 4), bit(B3, 4),  bit(B3, 3)}},
    {14,
     {low(R0, 9), bit(B2, 4), low(G0, 9), bit(G2, 4), low(B0, 9), bit(B3, 4), low(R1, 5), bit(G3, 4),
      low(G2, 4), low(G1, 5), bit(B3, 0), low(G3, 4), low(B1, 5), bit(B3, 1), low(B2, 4), low(R2, 5),
      bit(B3, 2), low(R3, 5), bit(B3, 3)}},
    {18,
     {low(R0, 8), bit(G3, 4), bit(B2, 4), low(G0, 8), bit(B3, 2), bit(G2, 4), low(B0, 8), bit(B3, 3),
      bit(B3, 4), low(R1, 6), low(G2, 4), low(G1, 5), bit(B3, 0), low(G3, 4), low(B1, 5), bit(B3, 1),
      low(B2, 4), low(R2, 6), low(R3, 6)}},
    {22, {low(R0, 8), bit(B3, 0), bit(B2, 4), low(G0, 8), bit(G2, 5), bit(G2, 4), low(B0, 8),
          bit(G3, 5), bit(B3, 4), low(R1, 5), bit(G3, 4), low(G2, 4), low(G1, 6), low(G3, 4),
          low(B1, 5), bit(B3, 1), low(B2, 4), low(R2, 5), bit(B3, 2), low(R3, 5), bit(B3, 3)}},
    {26, {low(R0, 8), bit(B3, 1), bit(B2, 4), low(G0, 8), bit(B2, 5), bit(G2, 4), low(B0, 8),
          bit(B3, 5), bit(B3, 4), low(R1, 5), bit(G3, 4), low(G2, 4), low(G1, 5), bit(B3, 0),
          low(G3, 4), low(B1, 6), low(B2, 4), low(R2, 5), bit(B3, 2), low(R3, 5), bit(B3, 3)}},
    {30, {low(R0, 6), bit(G3, 4), bit(B3, 0), bit(B3, 1), bit(B2, 4), low(G0, 6), bit(G2, 5), bit(B2, 5),
          bit(B3, 2), bit(G2, 4), low(B0, 6), bit(G3, 5), bit(B3, 3), bit(B3, 5), bit(B3, 4), low(R1, 6),
          low(G2, 4), low(G1, 6), low(G3, 4), low(B1, 6), low(B2, 4), low(R2, 6), low(R3, 6)}},
    {3, {low(R0, 10), low(G0, 10), low(B0, 10), low(R1, 10), low(G1, 10), low(B1, 10)}},
    {7,
     {low(R0, 10), low(G0, 10), low(B0, 10), low(R1, 9), bit(R0, 10), low(G1, 9), bit(G0, 10), low(B1, 9),
      bit(B0, 10)}},
    {11,
     {low(R0, 10), low(G0, 10), low(B0, 10), low(R1, 8), bit(R0, 11), bit(R0, 10), low(G1, 8), bit(G0, 11),
      bit(G0, 10), low(B1, 8), bit(B0, 11), bit(B0, 10)}},
    {15, {low(R0, 10), low(G0, 10), low(B0, 10), low(R1, 4),  bit(R0, 15), bit(R0, 14),
          bit(R0, 13), bit(R0, 12), bit(R0, 11), bit(R0, 10), low(G1, 4),  bit(G0, 15),
          bit(G0, 14), bit(G0, 13), bit(G0, 12), bit(G0, 11), bit(G0, 10), low(B1, 4),
          bit(B0, 15), bit(B0, 14), bit(B0, 13), bit(B0, 12), bit(B0, 11), bit(B0, 10)}},
};

constexpr unsigned kPartitionBits = 5;
constexpr unsigned kHalfSign = 0x8000;

struct Endpoints {
    std::array<int, SlotCount> values{};
    std::array<unsigned, SlotCount> bits{};
};

// Spreads an endpoint over 16 bits, of which one may be its sign.
int widen(int value, unsigned bits, bool is_signed) {
    const unsigned magnitude_bits = bits - is_signed;
    const int magnitude = std::abs(value);
    if (magnitude_bits >= 15 || !value)
        return value;
    const bool is_largest = magnitude >= static_cast<int>(low_bits(magnitude_bits));
    const int wide = is_largest ? UINT16_MAX >> is_signed : (2 * magnitude + 1) << (15 - bits);
    return value < 0 ? -wide : wide;
}

// Endpoints that have fewer bits than the first are differences from it.
Endpoints read_endpoints(BitReader& reader, const Mode& mode, bool is_signed) {
    Endpoints stored;
    for (const Field& field : mode.fields) {
        stored.values[field.slot] |= static_cast<int>(reader.take(field.count) << field.first);
        stored.bits[field.slot] += field.count;
    }
    const unsigned precision = stored.bits[R0];
    Endpoints result = stored;
    for (unsigned slot = 0; slot < SlotCount && stored.bits[slot]; ++slot) {
        int64_t value = stored.values[slot];
        if (stored.bits[slot] < precision)
            value = (stored.values[slot % 3] + sign_extend(value, stored.bits[slot])) & low_bits(precision);
        result.values[slot] =
            widen(static_cast<int>(is_signed ? sign_extend(value, precision) : value), precision, is_signed);
    }
    return result;
}

// Scales the range down to that of finite half floats' bits.
uint16_t to_half(int value, bool is_signed) {
    return std::abs(value) * 31 >> (6 - is_signed) | (value < 0 ? kHalfSign : 0);
}

} // namespace

void decode_bc6h(const uint8_t* block, bool is_signed, DecodedBlock& texels) {
    for (unsigned i = 0; i < texels.channels16.size(); ++i)
        texels.channels16[i] = i % 4 == 3 ? float_to_half(1) : 0;
    BitReader reader(block);
    unsigned number = reader.take(2);
    if (number >= 2)
        number |= reader.take(3) << 2;
    const Mode* mode =
        std::find_if(std::begin(kModes), std::end(kModes), [&](const Mode& m) { return m.number == number; });
    if (mode == std::end(kModes))
        return;

    const Endpoints endpoints = read_endpoints(reader, *mode, is_signed);
    const bool is_split = endpoints.bits[R2];
    const Partition partition = find_partition(1 + is_split, reader.take(is_split ? kPartitionBits : 0));
    const Weights weights = read_weights(reader, is_split ? 3 : 4, partition);
    for (unsigned texel = 0; texel < kBlockTexels; ++texel) {
        const int* pair = &endpoints.values[partition.subset_of(texel) ? R2 : R0];
        for (unsigned i = 0; i < 3; ++i)
            texels.channels16[4 * texel + i] =
                to_half(interpolate(pair[i], pair[R1 + i], weights[texel]), is_signed);
    }
}

} // namespace tepui::bptc
