#include "drivers/amd/hardware/surface.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::amd {

namespace {

constexpr uint32_t kSmallestBlock = 256;

uint32_t block_size(SwizzleMode mode) {
    using enum SwizzleMode;
    switch (mode) {
    case Linear:
    case Standard256:
    case Display256: return kSmallestBlock;
    case Standard4k:
    case Display4k:
    case Standard4kXor:
    case Display4kXor: return 4 << 10;
    default: return 64 << 10;
    }
}

// The low two bits of a mode are its kind: depth, standard, display or render.
bool has_deep_blocks(const SurfaceShape& shape) {
    const unsigned kind = static_cast<unsigned>(shape.mode) % 4;
    return shape.is_3d && (kind == 1 || kind == 2);
}

hal::Extent3D block_extent(const SurfaceShape& shape, uint32_t bytes) {
    if (shape.mode == SwizzleMode::Linear)
        return {bytes / std::bit_floor(shape.element_bytes), 1, 1};
    const unsigned bits = std::countr_zero(bytes / shape.element_bytes / shape.samples);
    if (has_deep_blocks(shape)) {
        // A kilobyte is widest in x; it then doubles in z, y and x in turn.
        const unsigned doublings = std::countr_zero(bytes >> 10), first = bits - doublings;
        return {1u << ((first + 2) / 3 + doublings / 3), 1u << ((first + 1) / 3 + (doublings + 1) / 3),
                1u << (first / 3 + (doublings + 2) / 3)};
    }
    const unsigned width_bits = (bits + (std::countr_zero(shape.samples) % 2 == 0)) / 2;
    return {1u << width_bits, 1u << (bits - width_bits), 1};
}

// Half of a block, for the levels that fit in it.
struct Tail {
    Tail(const Surface& surface, bool is_deep) : width(surface.block.width), height(surface.block.height) {
        const unsigned bits = std::countr_zero(surface.block_bytes);
        (is_deep && bits % 3 == 0 ? height : width) /= 2;
        scale_bits = is_deep ? (bits - 8) / 3 : 0;
        const unsigned slice_bits = bits - scale_bits;
        capacity = bits == 8 ? 0 : slice_bits <= 11 ? 1 + (1 << (slice_bits - 9)) : slice_bits - 4;
    }

    Surface::Level level(unsigned index) const {
        const unsigned place = capacity - 1 - index;
        const uint64_t offset = place > 6 ? 16u << place : place * kSmallestBlock;
        return {offset << scale_bits, std::max(width >> index, 1u), std::max(height >> index, 1u), true};
    }

    uint32_t width, height;
    unsigned scale_bits, capacity;
};

} // namespace

Surface::Surface(const SurfaceShape& given)
    : shape(given), block_bytes(block_size(given.mode)), block(block_extent(given, block_bytes)) {
    const Tail tail(*this, has_deep_blocks(shape));
    const auto width = [&](unsigned level) { return divide_up(shape.width, 1u << level); };
    const auto height = [&](unsigned level) { return divide_up(shape.height, 1u << level); };
    unsigned first_in_tail = shape.levels;
    while (shape.levels > 1 && first_in_tail > 0 && shape.levels - first_in_tail < tail.capacity &&
           width(first_in_tail - 1) <= tail.width && height(first_in_tail - 1) <= tail.height)
        --first_in_tail;
    for (unsigned level = first_in_tail; level < shape.levels; ++level)
        levels[level] = tail.level(level - first_in_tail);
    slab_bytes = first_in_tail < shape.levels ? block_bytes : 0;
    for (unsigned level = first_in_tail; level-- > 0;) {
        const uint32_t pitch = align_up(std::max(width(level), shape.pitch), block.width);
        levels[level] = {slab_bytes, pitch, align_up(height(level), block.height)};
        slab_bytes +=
            uint64_t{pitch} * levels[level].rows * block.depth * shape.element_bytes * shape.samples;
    }
}

uint64_t Surface::size(uint32_t slices) const {
    return slab_bytes * divide_up(slices, block.depth);
}

} // namespace tepui::amd
