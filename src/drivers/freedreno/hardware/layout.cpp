#include "drivers/freedreno/hardware/layout.h"

#include "drivers/freedreno/hardware/registers.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::freedreno {

namespace {

constexpr uint32_t kNarrowestTiledLevel = 16;

uint32_t shrink(uint32_t size, uint32_t level) {
    return std::max(size >> level, 1u);
}

bool has_tall_tiles(const FormatInfo& format, uint32_t samples) {
    return samples == 1 && (format.block_bytes == 1 || has_two_byte_channels(format));
}

} // namespace

bool has_two_byte_channels(const FormatInfo& format) {
    return format.block_bytes == 2 && format.color[1].bits == 8;
}

uint32_t tile_rows(const FormatInfo& format, uint32_t samples) {
    return has_tall_tiles(format, samples) ? 32 : 16;
}

uint32_t tile_pitch(const FormatInfo& format, uint32_t samples) {
    return kPitchUnit * (has_tall_tiles(format, samples) ? 2 : std::max(format.block_bytes * samples, 4u));
}

LevelPlace place_of_level(const ImageDescriptor& image, const FormatInfo& format, uint32_t level) {
    LevelPlace place;
    for (uint32_t index = 0;; ++index) {
        const bool is_narrow = index > 0 && shrink(image.width, index) < kNarrowestTiledLevel;
        place.tiling = is_narrow && !image.tiles_every_level ? Tiling::Linear : image.tiling;
        place.pitch =
            index ? align_up(shrink(image.pitch, index), kPitchUnit << image.pitch_alignment) : image.pitch;
        place.rows = divide_up(shrink(image.height, index), format.block_height);
        if (place.tiling == Tiling::Tiled)
            place.rows = align_up(place.rows, tile_rows(format, sample_count(image.samples)));
        const bool is_volume = image.shape == Shape::Volume;
        place.layer_pitch = is_volume && index
                                ? std::max(image.layer_pitch >> 2 * index, image.least_slice_pitch)
                                : image.layer_pitch;
        if (index == level)
            return place;
        place.offset +=
            is_volume ? place.layer_pitch * shrink(image.depth, index) : uint64_t{place.pitch} * place.rows;
    }
}

} // namespace tepui::freedreno
