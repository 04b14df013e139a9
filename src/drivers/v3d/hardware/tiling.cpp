#include "drivers/v3d/hardware/tiling.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::v3d {
namespace {

constexpr uint32_t kMicrotileBytes = 64, kBlockBytes = 4 * kMicrotileBytes;
constexpr uint32_t kColumnBlocks = 4;
// In rows of blocks: all eight banks of memory, and the page and a half that neighbouring columns keep apart.
constexpr uint32_t kBankRows = 32, kDistanceRows = 6;

Size block_size(uint32_t texel_bytes) {
    const Size microtile = microtile_size(texel_bytes);
    return {2 * microtile.width, 2 * microtile.height};
}

// A column that ends near the bank in which it began is lengthened: past it, or to it, where XOR takes over.
uint32_t padded_rows(uint32_t rows) {
    const uint32_t beyond = rows % kBankRows;
    if (beyond > kBankRows - kDistanceRows)
        return align_up(rows, kBankRows);
    return rows > kBankRows && beyond ? rows - beyond + std::max(beyond, kDistanceRows) : rows;
}

Level lay_out_level(Size size, uint32_t texel_bytes, const std::optional<MipChain::Top>& top) {
    const Size microtile = microtile_size(texel_bytes), block = block_size(texel_bytes);
    const uint32_t columns = divide_up(size.width, block.width), rows = divide_up(size.height, block.height);
    if (!top && (size.width <= microtile.width || size.height <= microtile.height))
        return {{Tiling::MicrotileLine, texel_bytes},
                size,
                0,
                uint64_t{kMicrotileBytes} * divide_up(size.width, microtile.width) *
                    divide_up(size.height, microtile.height)};
    if (!top && columns <= 2)
        return {{columns == 1 ? Tiling::OneBlockWide : Tiling::TwoBlocksWide, texel_bytes},
                size,
                0,
                uint64_t{kBlockBytes} * columns * rows};
    const uint32_t pitch = top ? rows + top->padding : padded_rows(rows);
    const bool has_xor = top ? top->has_xor : pitch % kBankRows == 0;
    return {{has_xor ? Tiling::UifXor : Tiling::Uif, texel_bytes, pitch},
            size,
            0,
            uint64_t{kBlockBytes} * align_up(columns, kColumnBlocks) * pitch};
}

Level lay_out_row(Size size, uint32_t texel_bytes) {
    const uint32_t bytes = align_up(size.width * texel_bytes, kMicrotileBytes);
    return {{Tiling::Raster, texel_bytes, bytes}, size, 0, bytes};
}

// In blocks. From `first_padded` on, the levels halve a power of two that holds level 1.
uint32_t extent_at(uint32_t extent, uint32_t block, uint32_t level, uint32_t first_padded) {
    if (level < first_padded)
        return divide_up(std::max(extent >> level, 1u), block);
    return std::max(std::bit_ceil(divide_up(std::max(extent / 2, 1u), block)) >> (level - 1), 1u);
}

bool may_use_xor(const Level& level) {
    const uint32_t column_width = kColumnBlocks * block_size(level.surface.texel_bytes).width;
    return is_uif(level.surface.tiling) && level.size.width > column_width &&
           level.surface.pitch > kBankRows - kDistanceRows;
}

} // namespace

Size microtile_size(uint32_t texel_bytes) {
    const uint32_t height = texel_bytes == 1 ? 8 : texel_bytes <= 4 ? 4 : 2;
    return {kMicrotileBytes / height / texel_bytes, height};
}

Size tile_size(uint32_t targets, TargetSize largest, bool is_multisampled) {
    constexpr uint32_t kLargest = 64;
    const uint32_t halvings =
        std::bit_width(targets - 1) + static_cast<uint32_t>(largest) + 2 * is_multisampled;
    return {kLargest >> halvings / 2, kLargest >> (halvings + 1) / 2};
}

uint32_t Surface::offset_of(uint32_t x, uint32_t y) const {
    if (tiling == Tiling::Raster)
        return y * pitch + x * texel_bytes;
    const unsigned row_bits = texel_bytes == 1 ? 3 : texel_bytes <= 4 ? 4 : 5;
    const unsigned height_bits = std::countr_zero(kMicrotileBytes) - row_bits;
    const uint32_t byte = x * texel_bytes, column = byte >> row_bits, row = y >> height_bits;
    const uint32_t inside = ((y & low_bits(height_bits)) << row_bits) + (byte & low_bits(row_bits));
    if (tiling == Tiling::MicrotileLine)
        return (column + row) * kMicrotileBytes + inside;
    const uint32_t block_x = column / 2, block_y = row / 2;
    uint32_t block = 0;
    if (is_uif(tiling)) {
        const uint32_t wide_column = block_x / kColumnBlocks;
        const uint32_t moved = tiling == Tiling::UifXor && wide_column % 2 ? kBankRows / 2 : 0;
        block = (wide_column * pitch + (block_y ^ moved)) * kColumnBlocks + block_x % kColumnBlocks;
    } else {
        block = block_y * (tiling == Tiling::OneBlockWide ? 1 : 2) + block_x;
    }
    return block * kBlockBytes + (row % 2 * 2 + column % 2) * kMicrotileBytes + inside;
}

uint32_t Surface::padding_below(uint32_t height) const {
    return pitch - divide_up(height, block_size(texel_bytes).height);
}

std::array<Level, kMostLevels> lay_out(const MipChain& chain) {
    std::array<Level, kMostLevels> levels;
    for (uint32_t index = 0; index < chain.levels; ++index) {
        const Size size{extent_at(chain.size.width, chain.block.width, index, 2),
                        extent_at(chain.size.height, chain.block.height, index, 2)};
        Level& level = levels[index];
        level = chain.is_row ? lay_out_row(size, chain.texel_bytes)
                             : lay_out_level(size, chain.texel_bytes, index == 0 ? chain.top : std::nullopt);
        if (index == 0)
            continue;
        const uint64_t bytes = level.slice_bytes * extent_at(chain.depth, 1, index, 1);
        level.before =
            levels[index - 1].before + align_up(bytes, index == 1 && may_use_xor(level) ? kPageBytes : 1);
    }
    return levels;
}

} // namespace tepui::v3d
