#include "drivers/cpu/raster/tile.h"

#include "drivers/cpu/fragment/resolve.h"
#include "util/bits.h"
#include "util/options.h"

namespace tepui::cpu {

namespace {

constexpr int kCachedBytes = 64 << 10;
constexpr int kShortestTileLog2 = 4;
// Tiles differ much in cost, so it takes this many to keep the threads level.
constexpr unsigned kTilesPerThread = 8;

Box relative_to(const Box& box, int x, int y) {
    return {box.x0 - x, box.y0 - y, box.x1 - x, box.y1 - y};
}

} // namespace

int tile_height_log2(const PassCommand& pass) {
    const int row_bytes =
        pass.layout.offset(kAttachments) / kPlaneBytes * kTileWidth * static_cast<int>(sizeof(uint32_t));
    const int64_t rows = int64_t{divide_up(pass.area.x1 - pass.area.x0, kTileWidth)} *
                         (pass.area.y1 - pass.area.y0) * pass.layers;
    const int64_t fewest_tiles = thread_count() > 1 ? kTilesPerThread * thread_count() : 0;
    int height_log2 = std::countr_zero<unsigned>(kMaxTileHeight);
    while (height_log2 > kShortestTileLog2 &&
           (row_bytes << height_log2 > kCachedBytes || rows >> height_log2 < fewest_tiles))
        --height_log2;
    return height_log2;
}

Tile::Tile(const Round& round, int tile_x, int tile_y, uint32_t tile_layer, uint8_t* memory)
    : x(tile_x << kTileWidthLog2), y(tile_y << round.tile_height_log2),
      box(relative_to(round.pass->area, x, y) & Box{0, 0, kTileWidth, 1 << round.tile_height_log2}),
      layer(tile_layer), planes(memory), round_(round), pass_(*round.pass) {}

PlaneWindow Tile::window(const Surface& surface, int plane_offset, unsigned samples, unsigned sample) const {
    const unsigned bytes = describe(surface.format).block_bytes;
    uint8_t* rows = surface.data + layer * surface.layer_pitch + sample * surface.sample_pitch +
                    y * surface.row_pitch + ptrdiff_t{x} * bytes;
    return {planes + plane_offset, ptrdiff_t{samples} * kPlaneBytes, rows, surface.row_pitch, bytes, box};
}

PlaneWindow Tile::window(unsigned attachment, unsigned sample) const {
    return window(pass_.attachments[attachment].surface, pass_.layout.offset(attachment, 0, sample),
                  pass_.layout.samples, sample);
}

void Tile::bring_in(unsigned attachments) {
    for (unsigned index : SetBits(attachments)) {
        const PassAttachment& attachment = pass_.attachments[index];
        if (attachment.loads || !round_.is_first) {
            for (unsigned sample = 0; sample < pass_.layout.samples; ++sample)
                load_planes(window(index, sample));
        }
        if (has_pending_clear(index))
            fill(index, box, attachment.clear);
    }
    present_ |= attachments;
}

void Tile::fill(unsigned attachment, const Box& part, const TexelFill& texel) {
    for (unsigned word = 0; word < pass_.layout.words(attachment); ++word) {
        for (unsigned sample = 0; sample < pass_.layout.samples; ++sample)
            fill_plane(planes + pass_.layout.offset(attachment, word, sample), part, texel.value[word],
                       texel.mask[word]);
    }
    changed_ |= 1 << attachment;
}

void Tile::clear(const TileClear& clear) {
    if (layer - clear.first_layer >= clear.layer_count)
        return;
    const Box part = relative_to(clear.box, x, y) & box;
    for (unsigned index : SetBits(clear.attachments)) {
        if (part == box && clear.fills[index].mask == kAllTexelBits)
            skip_loading(1 << index);
        prepare(1 << index, 0);
        fill(index, part, clear.fills[index]);
    }
}

void Tile::finish() {
    for (unsigned index = 0; index < kAttachments; ++index) {
        const PassAttachment& attachment = pass_.attachments[index];
        if (!attachment.surface.data)
            continue;
        if (attachment.resolve.data && round_.is_last)
            resolve(index);
        if (attachment.stores || !round_.is_last)
            store(index);
    }
}

void Tile::store(unsigned index) {
    const PassAttachment& attachment = pass_.attachments[index];
    const unsigned bit = 1 << index;
    const bool only_cleared = !(present_ & bit) && has_pending_clear(index);
    if (only_cleared && attachment.loads)
        bring_in(bit);
    for (unsigned sample = 0; sample < pass_.layout.samples; ++sample) {
        if (changed_ & bit)
            store_planes(window(index, sample));
        else if (only_cleared)
            fill_rows(window(index, sample), attachment.clear.value);
    }
}

void Tile::resolve(unsigned index) {
    const PassAttachment& attachment = pass_.attachments[index];
    prepare(1 << index, 0);
    const int spare_planes = pass_.layout.offset(kAttachments);
    const ResolveJob job{planes + pass_.layout.offset(index), planes + spare_planes,
                         static_cast<uint32_t>(quad_offset(0, align_up(box.y1, 2)))};
    resolve_routine(attachment.resolve.format, attachment.surface.format, pass_.layout.samples).run(&job);
    store_planes(window(attachment.resolve, spare_planes, 1, 0));
}

} // namespace tepui::cpu
