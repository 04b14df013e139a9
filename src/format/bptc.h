#pragma once

#include "format/blocks.h"

// What BC6H and BC7 have in common.
namespace tepui::bptc {

// Reads a block's 128 bits from the lowest up.
class BitReader {
public:
    explicit BitReader(const uint8_t* block);

    unsigned take(unsigned count);

private:
    uint64_t low_;
    uint64_t high_;
};

// How a block's texels are shared among its pairs of endpoints.
struct Partition {
    uint32_t subsets; // two bits a texel
    uint16_t anchors; // the texels whose indices have no top bit

    unsigned subset_of(unsigned texel) const { return subsets >> 2 * texel & 3; }
};

Partition find_partition(unsigned subset_count, unsigned number);

// Each texel's index, as a weight for interpolate().
using Weights = std::array<uint8_t, kBlockTexels>;
Weights read_weights(BitReader& bits, unsigned index_bits, const Partition& partition);
int interpolate(int first, int second, int weight);

void decode_bc6h(const uint8_t* block, bool is_signed, DecodedBlock& texels);
void decode_bc7(const uint8_t* block, DecodedBlock& texels);

} // namespace tepui::bptc
