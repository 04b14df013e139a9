#pragma once

#include "drivers/cpu/raster/planes.h"

namespace tepui::cpu {

// A pass too large for one set of bins is rendered in several rounds, with the tiles stored between them.
struct Round {
    const PassCommand* pass;
    int tile_height_log2;
    bool is_first;
    bool is_last;
};

// The tallest tile whose planes stay in cache, and of which there are enough for all threads.
int tile_height_log2(const PassCommand& pass);

// A tile's attachments while one job renders it. Each is loaded or cleared when first needed, and stored only
// if it changed. Sets of attachments have a bit for each.
class Tile {
public:
    static constexpr size_t kBytes = size_t{kMaxPlanes} * kPlaneBytes;

    Tile(const Round& round, int tile_x, int tile_y, uint32_t tile_layer, uint8_t* memory);

    void prepare(unsigned used, unsigned written) {
        if (used & ~present_)
            bring_in(used & ~present_);
        changed_ |= written;
    }
    // The caller is about to write every texel of these.
    void skip_loading(unsigned attachments) { present_ |= attachments; }
    void clear(const TileClear& clear);
    // Stores and resolves.
    void finish();

    const int x; // of its corner
    const int y;
    const Box box; // the part of the tile that is in the pass's area, from the corner
    const uint32_t layer;
    uint8_t* const planes;

private:
    void bring_in(unsigned attachments);
    void fill(unsigned attachment, const Box& part, const TexelFill& texel);
    void store(unsigned attachment);
    void resolve(unsigned attachment);
    PlaneWindow window(const Surface& surface, int plane_offset, unsigned samples, unsigned sample) const;
    PlaneWindow window(unsigned attachment, unsigned sample) const;
    bool has_pending_clear(unsigned attachment) const {
        return round_.is_first && pass_.attachments[attachment].clears;
    }

    const Round& round_;
    const PassCommand& pass_;
    unsigned present_ = 0;
    unsigned changed_ = 0;
};

} // namespace tepui::cpu
