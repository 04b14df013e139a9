#pragma once

#include "format/format.h"

// Codecs of compressed blocks. A block's texels are those of decoded_format(), row by row.
namespace tepui {

// Of all but ASTC.
constexpr unsigned kBlockSide = 4;
constexpr unsigned kBlockTexels = kBlockSide * kBlockSide;
constexpr unsigned kMaxBlockTexels = 12 * 12;

// The member that is written has the size of the decoded format's channels.
union DecodedBlock {
    std::array<std::array<uint8_t, 4>, kMaxBlockTexels> rgba8;
    std::array<uint16_t, 4 * kBlockTexels> channels16;
};

void decode_bc_block(Format format, const uint8_t* block, DecodedBlock& texels);
void decode_etc_block(Format format, const uint8_t* block, DecodedBlock& texels);
void decode_astc_block(Format format, const uint8_t* block, DecodedBlock& texels);

inline void decode_block(Format format, const uint8_t* block, DecodedBlock& texels) {
    switch (describe(format).layout) {
    case FormatLayout::Etc: return decode_etc_block(format, block, texels);
    case FormatLayout::Astc: return decode_astc_block(format, block, texels);
    default: return decode_bc_block(format, block, texels);
    }
}

void encode_bc_block(Format format, const DecodedBlock& texels, uint8_t* block);

// Widens a number to more bits by repeating it, so that all ones stay all ones.
constexpr unsigned replicate_bits(unsigned value, unsigned from_bits, unsigned to_bits) {
    return value << (to_bits - from_bits) | value >> (2 * from_bits - to_bits);
}

} // namespace tepui
