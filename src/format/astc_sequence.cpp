#include "format/astc_sequence.h"

#include "util/bits.h"

#include <array>
#include <string_view>

namespace tepui::astc {
namespace {

// The specification's B and C. Letter `a` of the pattern is a value's lowest bit.
struct Unquantization {
    std::string_view pattern;
    unsigned step = 0;
};

// A value is a digit of base 3 or 5, or none, above some bits.
struct Range {
    unsigned base;
    unsigned bits;
    Unquantization color;
    Unquantization weight;
};

constexpr Range kRanges[kRangeCount] = {
    {1, 1},
    {3, 0},
    {1, 2},
    {5, 0},
    {3, 1, {"", 204}, {"", 50}},
    {1, 3},
    {5, 1, {"", 113}, {"", 28}},
    {3, 2, {"b000b0bb0", 93}, {"b000b0b", 23}},
    {1, 4},
    {5, 2, {"b0000bb00", 54}, {"b0000b0", 13}},
    {3, 3, {"cb000cbcb", 44}, {"cb000cb", 11}},
    {1, 5},
    {5, 3, {"cb0000cbc", 26}},
    {3, 4, {"dcb000dcb", 22}},
    {1, 6},
    {5, 4, {"dcb0000dc", 13}},
    {3, 5, {"edcb000ed", 11}},
    {1, 7},
    {5, 5, {"edcb0000e", 6}},
    {3, 6, {"fedcb000f", 5}},
    {1, 8},
};

// Digits are packed in groups, whose bits are spread among the values: so many after each.
constexpr uint8_t kTritShares[] = {2, 2, 1, 2, 1};
constexpr uint8_t kQuintShares[] = {3, 2, 2};
using Digits = std::array<unsigned, std::size(kTritShares)>;

Digits unpack_trits(unsigned packed) {
    Digits trits;
    unsigned rest = field(packed, 0, 5);
    if (field(packed, 2, 3) == 7) {
        rest = field(packed, 5, 3) << 2 | field(packed, 0, 2);
        trits[3] = trits[4] = 2;
    } else if (field(packed, 5, 2) == 3) {
        trits[3] = field(packed, 7, 1);
        trits[4] = 2;
    } else {
        trits[3] = field(packed, 5, 2);
        trits[4] = field(packed, 7, 1);
    }
    const unsigned low = field(rest, 0, 2);
    const unsigned middle = field(rest, 2, 2);
    const unsigned top = field(rest, 4, 1);
    if (low == 3)
        return {std::min(middle, 2u), top, 2, trits[3], trits[4]};
    if (middle == 3)
        return {low, 2, 2, trits[3], trits[4]};
    return {low, middle, top, trits[3], trits[4]};
}

Digits unpack_quints(unsigned packed) {
    const bool is_special = field(packed, 1, 2) == 3;
    const unsigned top = field(packed, 5, 2);
    const unsigned middle = field(packed, 3, 2);
    if (is_special && top == 0)
        return {4, 4, packed & 1 ? 4 : middle};
    const unsigned low = is_special ? (top ^ 3) << 1 | (packed & 1) : field(packed, 0, 3);
    const unsigned last = is_special ? 4 : top;
    return low == 5 ? Digits{middle, 4, last} : Digits{low, middle, last};
}

void read_sequence(Bits bits, unsigned range_number, std::span<uint8_t> values) {
    const Range& range = kRanges[range_number];
    bits &= (Bits{1} << sequence_bits(range_number, values.size())) - 1;
    const auto take = [&](unsigned count) {
        const unsigned taken = field(bits, 0, count);
        bits >>= count;
        return taken;
    };
    if (range.base == 1) {
        for (uint8_t& value : values)
            value = take(range.bits);
        return;
    }
    const auto shares = range.base == 3 ? std::span<const uint8_t>(kTritShares) : kQuintShares;
    for (size_t first = 0; first < values.size(); first += shares.size()) {
        Digits low;
        unsigned packed = 0;
        for (unsigned i = 0, shift = 0; i < shares.size(); shift += shares[i++]) {
            low[i] = take(range.bits);
            packed |= take(shares[i]) << shift;
        }
        const Digits digits = range.base == 3 ? unpack_trits(packed) : unpack_quints(packed);
        for (size_t i = 0; i < shares.size() && first + i < values.size(); ++i)
            values[first + i] = digits[i] << range.bits | low[i];
    }
}

// To `width` bits.
unsigned unquantize(const Range& range, const Unquantization& rule, unsigned width, unsigned value) {
    if (range.base == 1) {
        unsigned repeated = value << (width - range.bits);
        for (unsigned filled = range.bits; filled < width; filled *= 2)
            repeated |= repeated >> filled;
        return repeated;
    }
    unsigned offset = 0;
    for (const char letter : rule.pattern)
        offset = offset << 1 | (letter == '0' ? 0 : field(value, letter - 'a', 1));
    const unsigned mirror = value & 1 ? low_bits(width + 1) : 0;
    return (mirror & 1u << (width - 1)) | (((value >> range.bits) * rule.step + offset) ^ mirror) >> 2;
}

} // namespace

unsigned sequence_bits(unsigned range, unsigned count) {
    const unsigned base = kRanges[range].base;
    const unsigned digit_bits = base == 3 ? divide_up(8 * count, 5) : base == 5 ? divide_up(7 * count, 3) : 0;
    return digit_bits + count * kRanges[range].bits;
}

void read_colors(Bits bits, unsigned range, std::span<uint8_t> values) {
    read_sequence(bits, range, values);
    for (uint8_t& value : values)
        value = unquantize(kRanges[range], kRanges[range].color, 8, value);
}

void read_weights(Bits bits, unsigned range_number, std::span<uint8_t> values) {
    const Range& range = kRanges[range_number];
    read_sequence(bits, range_number, values);
    for (uint8_t& value : values) {
        if (range.bits == 0) {
            value = value * 64 / (range.base - 1);
        } else {
            value = unquantize(range, range.weight, 6, value);
            value += value > 32;
        }
    }
}

} // namespace tepui::astc
