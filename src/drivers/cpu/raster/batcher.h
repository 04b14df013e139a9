#pragma once

#include "drivers/cpu/raster/tile.h"

namespace tepui::cpu {

// Collects the quads of consecutive primitives that are shaded alike, so that small ones share vectors, and
// runs the fragment routines on a tile.
class Batcher {
public:
    // The list is run once it is this long, so there is always room for a primitive that fills the tile.
    static constexpr uint32_t kRunLength = 256;
    static constexpr uint32_t kCapacity = kRunLength + kTileWidth * kMaxTileHeight / 4 + 16;

    struct List {
        std::array<uint32_t, kCapacity> entries;
        std::array<uint32_t, kCapacity> later_samples;
        std::array<const Primitive*, kCapacity> primitives;
    };

    Batcher(Tile& tile, List& memory) : list(memory), tile_(tile) {}

    // Runs what was collected under another.
    void use(const Shading& shading) {
        if (shading != shading_) {
            flush();
            shading_ = shading;
            const FragmentVariant& variant = *shading.state->fragment;
            quads_per_vector_ = variant.program.fragment.lanes / simd::kQuadLanes;
            // A list is shaded a sample at a time, which would mix the primitives of an interlocked pixel.

            run_length_ =
                variant.key.per_sample && variant.program.fragment_effects.is_interlocked ? 1 : kRunLength;
        }
    }

    // Call it after appending one primitive's quads, with the count that the list had before.
    void end_primitive(uint32_t first) {
        if (first & (quads_per_vector_ - 1))
            separate_overlaps(first);
        if (count >= run_length_)
            flush();
    }

    void flush();
    void run_spans(const Primitive& primitive, std::span<const Span> spans);

    List& list;
    uint32_t count = 0;

private:
    void separate_overlaps(uint32_t first);
    void pad_to(uint32_t end);
    uint64_t count_pixels(Batch batch, const void* data, uint32_t length) const;
    void run(Batch batch, const void* data, const Primitive* const* primitives, uint32_t length);

    Tile& tile_;
    uint32_t quads_per_vector_ = 0;
    uint32_t run_length_ = kRunLength;
    Shading shading_;
};

} // namespace tepui::cpu
