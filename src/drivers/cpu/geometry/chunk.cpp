#include "drivers/cpu/geometry/chunk.h"

#include <algorithm>

namespace tepui::cpu {

void Chunk::reset(int tile_height_log2) {
    segments.clear();
    captured.clear();
    binned_.clear();
    arena_.reset();
    tiles_ = {};
    tile_height_log2_ = tile_height_log2;
}

// A counting sort over the tiles that the chunk touches, which for a mesh are few.
void Chunk::sort_into_bins() {
    if (binned_.empty())
        return;
    Box tiles{INT32_MAX, INT32_MAX, 0, 0};
    for (const Binned& entry : binned_) {
        tiles = {std::min<int32_t>(tiles.x0, entry.first_x), std::min<int32_t>(tiles.y0, entry.first_y),
                 std::max<int32_t>(tiles.x1, entry.last_x + 1),
                 std::max<int32_t>(tiles.y1, entry.last_y + 1)};
    }
    const int width = tiles.x1 - tiles.x0;
    const size_t bin_count = static_cast<size_t>(width) * (tiles.y1 - tiles.y0);
    const auto for_each_bin = [&](const Binned& entry, const auto& visit) {
        const int first = (entry.first_y - tiles.y0) * width + entry.first_x - tiles.x0;
        if (entry.first_x == entry.last_x && entry.first_y == entry.last_y)
            return visit(first);
        for (int y = 0; y <= entry.last_y - entry.first_y; ++y) {
            for (int x = 0; x <= entry.last_x - entry.first_x; ++x)
                visit(first + y * width + x);
        }
    };

    // Filling moves each bin's cursor from its start to the next bin's, which leaves the starts in place.
    uint32_t* starts = arena_.make_array<uint32_t>(bin_count + 2).data();
    for (const Binned& entry : binned_)
        for_each_bin(entry, [&](int bin) { ++starts[bin + 2]; });
    for (size_t bin = 2; bin < bin_count + 2; ++bin)
        starts[bin] += starts[bin - 1];
    auto* entries = static_cast<const Primitive**>(arena_.allocate(starts[bin_count + 1] * sizeof(void*)));
    for (const Binned& entry : binned_)
        for_each_bin(entry, [&](int bin) { entries[starts[bin + 1]++] = entry.primitive; });

    bin_starts_ = starts;
    entries_ = entries;
    tiles_ = tiles;
}

} // namespace tepui::cpu
