#pragma once

#include "format/format.h"

// Decoders of compressed blocks. Each writes 4x4 texels of decoded_format(), row by row.
namespace tepui {

constexpr unsigned kBlockSide = 4;
constexpr unsigned kBlockTexels = kBlockSide * kBlockSide;

// The member that is written has the size of the decoded format's channels.
union DecodedBlock {
    std::array<std::array<uint8_t, 4>, kBlockTexels> rgba8;
    std::array<uint16_t, 4 * kBlockTexels> channels16;
};

void decode_bc_block(Format format, const uint8_t* block, DecodedBlock& texels);
void decode_etc_block(Format format, const uint8_t* block, DecodedBlock& texels);

inline void decode_block(Format format, const uint8_t* block, DecodedBlock& texels) {
    (describe(format).layout == FormatLayout::Etc ? decode_etc_block : decode_bc_block)(format, block,
                                                                                        texels);
}

// Widens a number to more bits by repeating it, so that all ones stay all ones.
constexpr unsigned replicate_bits(unsigned value, unsigned from_bits, unsigned to_bits) {
    return value << (to_bits - from_bits) | value >> (2 * from_bits - to_bits);
}

} // namespace tepui
