#pragma once

#include <cstdint>
#include <span>

// ASTC's sequences of integers, whose ranges need not be powers of two.
namespace tepui::astc {

using Bits = unsigned __int128;

constexpr unsigned field(Bits bits, unsigned first, unsigned count) {
    return static_cast<unsigned>(bits >> first) & ((1u << count) - 1);
}

// Ranges are numbered from that of 2 values to that of 256. Weights have the first twelve.
constexpr unsigned kRangeCount = 21;
constexpr unsigned kSmallestColorRange = 4;

unsigned sequence_bits(unsigned range, unsigned count);

// These read from the lowest bit up. Colours come out from 0 to 255, and weights from 0 to 64.
void read_colors(Bits bits, unsigned range, std::span<uint8_t> values);
void read_weights(Bits bits, unsigned range, std::span<uint8_t> values);

} // namespace tepui::astc
