// The transfers that the blitter can do. The others are drawn.

#include "drivers/freedreno/encoder.h"

#include "util/bits.h"

namespace tepui::freedreno {

using vulkan_tier::address_of;

namespace {

// With the columns that its alignment skips, a row still fits.
constexpr uint32_t kBlocksPerRow = kBlitterColumns - kPitchUnit;

// More are quicker in a shader.
constexpr uint32_t kMostSingleRows = 256;

// Rows of an image, and their place in a buffer.
struct Piece {
    BlitPlace image, buffer;
    uint32_t rows;
};

// A region of one plane, in blocks.
struct Blocks {
    explicit Blocks(const hal::ImageRegion& whole)
        : region(whole), format(describe(whole.image->desc().format)), area(meta::blocks_of(whole)) {}

    // Whether it is all of each block of one plane, as a buffer or another image would have them.
    bool is_plain() const { return format.depth.bits != 24 && std::has_single_bit(region.aspects.bits); }
    uint32_t width() const { return area.width; }
    uint32_t height() const { return area.height; }
    BlitPlace layer(uint32_t index) const {
        const auto aspect = static_cast<hal::Aspect>(std::countr_zero(region.aspects.bits));
        return {
            static_cast<const Image*>(region.image)->surface(aspect, region.level, region.offset.z + index),
            static_cast<uint32_t>(area.x), static_cast<uint32_t>(area.y)};
    }
    // A piece for each layer, or for each row if the pitch does not suit the blitter. None if it cannot do
    // them.
    std::vector<Piece> in_buffer(const hal::BufferTexels& texels) const {
        const bool by_rows = texels.row_pitch <= 0 || texels.row_pitch % kPitchUnit;
        if (!is_plain() || (by_rows && height() * region.extent.depth > kMostSingleRows))
            return {};
        std::vector<Piece> pieces;
        const uint32_t rows = by_rows ? 1 : height();
        for (uint32_t index = 0; index < region.extent.depth; ++index) {
            BlitPlace texel = layer(index);
            for (uint32_t row = 0; row < height(); row += rows, texel.y += rows) {
                const uint64_t address = address_of({texels.memory, texels.offset}) +
                                         index * texels.layer_pitch + row * texels.row_pitch;
                const std::optional<BlitPlace> place =
                    rows_in_buffer(address, texels.row_pitch, texel.surface.block_bytes, width(), rows);
                if (!place)
                    return {};
                pieces.push_back({texel, *place, rows});
            }
        }
        return pieces;
    }

    const hal::ImageRegion& region;
    const FormatInfo& format;
    const hal::Rect area;
};

// Calls with each row's offset in bytes and its blocks.
template <typename Visit>
void for_each_row(uint64_t bytes, uint32_t block_bytes, Visit visit) {
    for (uint64_t done = 0; done < bytes / block_bytes; done += kBlocksPerRow)
        visit(done * block_bytes,
              static_cast<uint32_t>(std::min<uint64_t>(kBlocksPerRow, bytes / block_bytes - done)));
}

BlitPlace row_at(uint64_t address, uint32_t block_bytes, uint32_t blocks) {
    return rows_in_buffer(address, 0, block_bytes, blocks, 1).value_or(BlitPlace{});
}

} // namespace

void Encoder::copy_buffer(const hal::BufferRange& to, const hal::BufferRange& from) {
    const uint64_t bytes = std::min(to.size, from.size), target = address_of(to), source = address_of(from);
    const uint32_t unit = 1u << std::countr_zero(bytes | target | source | sizeof(Color));
    place_caches(false);
    for_each_row(bytes, unit, [&](uint64_t offset, uint32_t blocks) {
        blit(main(), row_at(target + offset, unit, blocks), row_at(source + offset, unit, blocks), blocks, 1);
    });
}

void Encoder::fill_buffer(const hal::BufferRange& to, uint32_t word) {
    const uint32_t unit = 1u << std::countr_zero(to.size | address_of(to) | sizeof(Color));
    if (unit < sizeof(word))
        return vulkan_tier::Encoder::fill_buffer(to, word);
    place_caches(false);
    for_each_row(to.size, unit, [&](uint64_t offset, uint32_t blocks) {
        fill(main(), row_at(address_of(to) + offset, unit, blocks), blocks, 1, {{word, word, word, word}});
    });
}

void Encoder::copy_image(const hal::ImageRegion& to, const hal::ImageRegion& from) {
    const Blocks target(to), source(from);
    if (!source.is_plain() || !target.is_plain() || from.image->desc().samples > 1)
        return vulkan_tier::Encoder::copy_image(to, from);
    place_caches(false);
    for (uint32_t layer = 0; layer < from.extent.depth; ++layer)
        blit(main(), target.layer(layer), source.layer(layer), source.width(), source.height());
}

void Encoder::copy_buffer_to_image(const hal::ImageRegion& to, const hal::BufferTexels& from) {
    const Blocks target(to);
    const std::vector<Piece> pieces = target.in_buffer(from);
    if (pieces.empty())
        return vulkan_tier::Encoder::copy_buffer_to_image(to, from);
    place_caches(false);
    for (const Piece& piece : pieces)
        blit(main(), piece.image, piece.buffer, target.width(), piece.rows);
}

void Encoder::copy_image_to_buffer(const hal::BufferTexels& to, const hal::ImageRegion& from) {
    const Blocks source(from);
    const std::vector<Piece> pieces = source.in_buffer(to);
    if (pieces.empty())
        return vulkan_tier::Encoder::copy_image_to_buffer(to, from);
    place_caches(false);
    for (const Piece& piece : pieces)
        blit(main(), piece.buffer, piece.image, source.width(), piece.rows);
}

} // namespace tepui::freedreno
