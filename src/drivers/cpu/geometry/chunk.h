#pragma once

#include "drivers/cpu/command/commands.h"

namespace tepui::cpu {

// Consecutive primitives of one instance of a draw, between two restarts; or an item that is no draw.
struct Segment {
    const PassItem* item = nullptr;
    uint32_t run_first = 0; // the run's first vertex or index, and its length
    uint32_t run_count = 0;
    uint32_t first_primitive = 0; // in the run
    uint32_t primitive_count = 0;
    uint32_t run_primitive_id = 0;
    uint32_t instance = 0; // from 0
    uint32_t base_instance = 0;
    uint32_t base_vertex = 0;
    uint32_t draw_index = 0;
};

// Primitives of one stream that wait for their turn to be captured; or, with none, the item's change of
// buffers.
struct CapturedRun {
    const PassItem* item = nullptr;
    const uint8_t* vertices = nullptr; // VertexFormat::captured_bytes() of each
    uint32_t primitive_count = 0;
    uint8_t corners = 0;
    uint8_t stream = 0;
};

// A piece of a pass that one job takes through all the geometry stages, and the bins that it makes. Tiles
// read the chunks in order, so the picture does not depend on which thread ran which.
class Chunk {
public:
    std::vector<Segment> segments;
    std::vector<CapturedRun> captured;
    float stipple_position = 0; // in pixels, along the line that is being drawn

    void reset(int tile_height_log2);

    // It lasts until the chunk is reset.
    uint8_t* allocate(size_t bytes) { return static_cast<uint8_t*>(arena_.allocate(bytes)); }

    // The caller fills in all but the bounds, which are not empty.
    Primitive& add(const Box& bounds, uint32_t bytes) {
        auto* primitive = static_cast<Primitive*>(arena_.allocate(bytes, alignof(Primitive)));
        primitive->bounds = bounds;
        binned_.push_back({primitive, static_cast<uint16_t>(bounds.x0 >> kTileWidthLog2),
                           static_cast<uint16_t>(bounds.y0 >> tile_height_log2_),
                           static_cast<uint16_t>((bounds.x1 - 1) >> kTileWidthLog2),
                           static_cast<uint16_t>((bounds.y1 - 1) >> tile_height_log2_)});
        return *primitive;
    }

    // After the last primitive.
    void sort_into_bins();

    // The primitives whose bounds touch a tile, in order.
    std::span<const Primitive* const> bin(int tile_x, int tile_y) const {
        if (tile_x < tiles_.x0 || tile_x >= tiles_.x1 || tile_y < tiles_.y0 || tile_y >= tiles_.y1)
            return {};
        const uint32_t* start = &bin_starts_[bin_index(tile_x, tile_y)];
        return {entries_ + start[0], entries_ + start[1]};
    }

private:
    struct Binned {
        const Primitive* primitive;
        uint16_t first_x;
        uint16_t first_y;
        uint16_t last_x;
        uint16_t last_y;
    };

    size_t bin_index(int tile_x, int tile_y) const {
        return (tile_y - tiles_.y0) * (tiles_.x1 - tiles_.x0) + tile_x - tiles_.x0;
    }

    Box tiles_;
    uint32_t* bin_starts_ = nullptr;
    const Primitive** entries_ = nullptr;
    int tile_height_log2_ = 0;
    Arena arena_;
    std::vector<Binned> binned_;
};

// Assembles, shades, clips, culls and bins the chunk's segments.
void process_geometry(Chunk& chunk, void* scratch);

} // namespace tepui::cpu
