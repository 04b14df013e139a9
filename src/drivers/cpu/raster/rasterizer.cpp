#include "drivers/cpu/raster/rasterizer.h"

#include "drivers/cpu/raster/batcher.h"
#include "util/bits.h"
#include "util/worker_pool.h"

#include <cmath>

#include "drivers/cpu/raster/depth_bounds.h"
#include "drivers/cpu/raster/edges.h"

namespace tepui::cpu {

using namespace wide;

namespace {

// Fine rasterisation tests stamps of 4x4 pixels: four quads, row by row, with four bits for each.
constexpr int kStampSize = 4;
// A primitive that is larger than this in both directions is first tested by blocks.
constexpr int kLargestUnblocked = 14;
// With fewer whole blocks than this, listing their quads costs less than starting a second routine.
constexpr int kFewestSpanBlocks = 3;
constexpr size_t kPrefetchDistance = 4;

struct StampTables {
    // The stamp's pixels in a set of its columns, or of its rows.
    std::array<uint16_t, 16> in_columns{};
    std::array<uint16_t, 16> in_rows{};
    // The quads of a set, moved to the front.
    alignas(I4) std::array<std::array<int32_t, 4>, 16> packing{};

    constexpr StampTables() {
        for (unsigned set = 0; set < 16; ++set) {
            for (unsigned pixel = 0; pixel < 16; ++pixel) {
                const unsigned x = (pixel & 1) | (pixel >> 1 & 2);
                const unsigned y = (pixel >> 1 & 1) | (pixel >> 2 & 2);
                in_columns[set] |= (set >> x & 1) << pixel;
                in_rows[set] |= (set >> y & 1) << pixel;
            }
            unsigned packed = 0;
            for (unsigned quad : SetBits(set))
                packing[set][packed++] = static_cast<int32_t>(quad);
        }
    }
};
constexpr StampTables kStamps;

struct Workspace {
    Batcher::List list;
    alignas(64) std::array<uint8_t, Tile::kBytes> planes;
};
static_assert(sizeof(Workspace) <= Task::kScratchBytes);

class Rasterizer {
public:
    Rasterizer(Tile& tile, Batcher::List& list, unsigned samples)
        : tile_(tile), batcher_(tile, list), sample_copies_(0x1111 & low_bits(4 * samples)),
          has_later_samples_(samples > kEntrySamples) {}

    void draw(const Primitive& primitive) {
        if ((primitive.item != item_ && !begin_item(*primitive.item)) || primitive.layer != tile_.layer)
            return;
        const Box& bounds = primitive.bounds;
        const Box box = tile_.box & Box{bounds.x0 - tile_.x, bounds.y0 - tile_.y, bounds.x1 - tile_.x,
                                        bounds.y1 - tile_.y};
        if (state_->samples == 1)
            draw<1>(primitive, box);
        else
            draw_multisampled(primitive, box);
    }

    void flush() { batcher_.flush(); }

private:
    // Does a clear. Returns whether the item is a draw.
    bool begin_item(const PassItem& item) {
        if (item.clear) {
            batcher_.flush();
            tile_.clear(*item.clear);
            if (item.clear->attachments >> kDepthAttachment & 1)
                depth_bounds_.forget();
            return false;
        }

        item_ = &item;
        state_ = item.shading.state;
        variant_ = state_->fragment;
        batcher_.use(item.shading);
        if (variant_->may_recede)
            depth_bounds_.forget();
        return true;
    }

    [[gnu::noinline]] void draw_multisampled(const Primitive& primitive, const Box& box) {
        switch (state_->samples) {
        case 2: return draw<2>(primitive, box);
        case 4: return draw<4>(primitive, box);
        default: return draw<kMaxSamples>(primitive, box);
        }
    }

    template <unsigned kSamples>
    void draw(const Primitive& primitive, const Box& box) {
        if (depth_bounds_.is_known() && variant_->skips_hidden &&
            depth_bounds_.hides(box, min(primitive.nearest_z, state_->constants.max_depth)))
            return;
        const Edges<kSamples> edges(primitive, tile_.x, tile_.y);
        if (box.x1 - box.x0 > kLargestUnblocked && box.y1 - box.y0 > kLargestUnblocked)
            return draw_by_blocks(primitive, edges, box);
        const uint32_t first = batcher_.count;
        list_quads(primitive, edges, box);
        batcher_.end_primitive(first);
    }

    // Appends the quads of the box that the primitive touches.
    template <unsigned kSamples>
    [[gnu::always_inline]] void list_quads(const Primitive& primitive, const Edges<kSamples>& edges,
                                           const Box& box) {
        const int left = box.x0 & -2;
        const int top = box.y0 & -2;
        const uint64_t columns = bits_between(box.x0, box.x1);
        const uint64_t rows = bits_between(box.y0, box.y1);
        // For each edge: its values in a stamp's upper two quads less that at its corner, and the step down.
        std::array<I8, 3> in_stamp;
        std::array<I8, 3> two_rows;
        for (unsigned edge = 0; edge < 3; ++edge) {
            const I8 per_y = splat(edges.per_y[edge]);
            in_stamp[edge] =
                edges.per_x[edge] * I8{0, 1, 0, 1, 2, 3, 2, 3} + (per_y & I8{0, 0, -1, -1, 0, 0, -1, -1});
            two_rows[edge] = per_y + per_y;
        }

        const auto pointers = L4{} + reinterpret_cast<int64_t>(&primitive);
        const unsigned copies = kSamples == 1 ? sample_copies_ : 1;
        const bool has_later_samples = has_later_samples_;
        Batcher::List& list = batcher_.list;
        uint32_t count = batcher_.count;
        // One loop over both directions, so that there is one exit to predict.
        for (int x = left, y = top; y < box.y1;) {
            const I4 to_stamp = edges.per_x * x + edges.per_y * y;
            const unsigned in_box = kStamps.in_columns[columns >> x & 0xf] & kStamps.in_rows[rows >> y & 0xf];
            std::array<I4, 2> coverage{}; // for the entry, and for the later samples
            for (unsigned sample = 0; sample < kSamples; ++sample) {
                const I4 at_stamp = edges.at_corner[sample] + to_stamp;
                const I8 both = join(at_stamp, at_stamp);
                const I8 e0 = in_stamp[0] + __builtin_shufflevector(both, both, 0, 0, 0, 0, 4, 4, 4, 4);
                const I8 e1 = in_stamp[1] + __builtin_shufflevector(both, both, 1, 1, 1, 1, 5, 5, 5, 5);
                const I8 e2 = in_stamp[2] + __builtin_shufflevector(both, both, 2, 2, 2, 2, 6, 6, 6, 6);
                const unsigned outside =
                    signs(e0 | e1 | e2) | signs((e0 + two_rows[0]) | (e1 + two_rows[1]) | (e2 + two_rows[2]))
                                              << 8;
                const I4 by_quad = (I4{} + static_cast<int32_t>(in_box & ~outside)) >> I4{0, 4, 8, 12};
                coverage[sample / kEntrySamples] |= (by_quad & 0xf) << 4 * (sample % kEntrySamples);
            }
            constexpr I4 kOffsets{quad_offset(0, 0), quad_offset(2, 0), quad_offset(0, 2), quad_offset(2, 2)};
            const auto to_entry = static_cast<int32_t>(copies << kQuadCoverageShift);
            const I4 entries = (kOffsets + quad_offset(x, y)) | coverage[0] * to_entry;
            const unsigned touched = signs((coverage[0] | coverage[1]) > 0);
            const I4 packing = load<I4>(&kStamps.packing[touched]);
            store(&list.entries[count], permute(entries, packing));
            if (kSamples > kEntrySamples || (kSamples == 1 && has_later_samples))
                store(&list.later_samples[count], permute(coverage[kSamples > 1] * to_entry, packing));
            store(&list.primitives[count], pointers);
            count += std::popcount(touched);

            const int wraps = -static_cast<int>(x + kStampSize >= box.x1);
            x = (left & wraps) | ((x + kStampSize) & ~wraps);
            y += kStampSize & wraps;
        }
        batcher_.count = count;
    }

    struct BlockRow {
        unsigned touched;
        unsigned covered;
    };

    template <unsigned kSamples>
    BlockRow classify(const Edges<kSamples>& edges, const Box& box, int y) const {
        const I4 zero{};
        const I4 rise = (max(edges.per_x, zero) + max(edges.per_y, zero)) * (kBlockSize - 1);
        const I4 fall = (min(edges.per_x, zero) + min(edges.per_y, zero)) * (kBlockSize - 1);
        I4 highest = edges.at_corner[0];
        I4 lowest = highest;
        for (const I4& at_corner : edges.at_corner) {
            highest = max(highest, at_corner);
            lowest = min(lowest, at_corner);
        }
        highest += rise + edges.per_y * y;
        lowest += fall + edges.per_y * y;

        I8 outside{};
        I8 not_inside{};
        for (unsigned edge = 0; edge < 3; ++edge) {
            const I8 along = kBlockCorners * edges.per_x[edge];
            outside |= along + highest[edge];
            not_inside |= along + lowest[edge];
        }
        not_inside |= (kBlockCorners - box.x0) | (box.x1 - kBlockSize - kBlockCorners);
        const bool whole_row = y >= box.y0 && y + kBlockSize <= box.y1;
        return {blocks_touching(box.x0, box.x1) & ~signs(outside), whole_row ? ~signs(not_inside) & 0xff : 0};
    }

    template <unsigned kSamples>
    void draw_by_blocks(const Primitive& primitive, const Edges<kSamples>& edges, const Box& box) {
        std::array<BlockRow, kMaxTileHeight / kBlockSize> rows;
        const int first_row = box.y0 / kBlockSize;
        const int end_row = divide_up(box.y1, kBlockSize);
        int covered_blocks = 0;
        for (int row = first_row; row < end_row; ++row) {
            BlockRow& blocks = rows[row] = classify(edges, box, row * kBlockSize);
            if (blocks.touched && variant_->skips_hidden)
                remove_hidden(primitive, row, blocks);
            covered_blocks += std::popcount(blocks.covered);
        }

        if (covered_blocks >= kFewestSpanBlocks) {
            if (covered_blocks * kBlockSize * kBlockSize ==
                (tile_.box.x1 - tile_.box.x0) * (tile_.box.y1 - tile_.box.y0)) {
                batcher_.flush();
                tile_.skip_loading(variant_->replaced);
            }
            draw_spans(primitive, std::span(rows).first(end_row), first_row);
        }
        const uint32_t first = batcher_.count;
        for (int row = first_row; row < end_row; ++row) {
            for_each_run(rows[row].touched, [&](int begin, int end) {
                list_quads(primitive, edges, box & Box{begin, row * kBlockSize, end, (row + 1) * kBlockSize});
            });
        }
        batcher_.end_primitive(first);
    }

    void remove_hidden(const Primitive& primitive, int row, BlockRow& blocks) {
        const DepthBounds::Range depths =
            DepthBounds::range_of(primitive, state_->constants, tile_.x, tile_.y + row * kBlockSize);
        const unsigned hidden = depth_bounds_.hides(row, depths.nearest);
        blocks.touched &= ~hidden;
        blocks.covered &= ~hidden;
        if (blocks.covered && variant_->occludes)
            depth_bounds_.occlude(row, blocks.covered, depths.farthest);
    }

    // Draws the covered blocks, and leaves the others as the touched ones.
    void draw_spans(const Primitive& primitive, std::span<BlockRow> rows, int first_row) {
        std::array<Span, kMaxTileHeight / 2 * kTileWidth / kBlockSize / 2> spans;
        size_t count = 0;
        for (int row = first_row; row < static_cast<int>(rows.size()); ++row) {
            for_each_run(rows[row].covered, [&](int begin, int end) {
                for (int y = row * kBlockSize; y < (row + 1) * kBlockSize; y += 2)
                    spans[count++] = {static_cast<uint16_t>(quad_offset(begin, y)),
                                      static_cast<uint16_t>(quad_offset(end, y))};
            });
            rows[row].touched &= ~rows[row].covered;
        }
        batcher_.run_spans(primitive, {spans.data(), count});
    }

    // Gives the columns of each run of adjacent blocks.
    template <typename Visit>
    static void for_each_run(unsigned blocks, Visit visit) {
        while (blocks) {
            const unsigned past_run = blocks + (blocks & -blocks);
            visit(std::countr_zero(blocks) * kBlockSize, std::countr_zero(past_run) * kBlockSize);
            blocks &= past_run;
        }
    }

    Tile& tile_;
    Batcher batcher_;
    DepthBounds depth_bounds_;
    const unsigned sample_copies_; // gives every sample the coverage of the pixel's centre
    const bool has_later_samples_;
    const PassItem* item_ = nullptr;
    const DrawState* state_ = nullptr;
    const FragmentVariant* variant_ = nullptr;
};

} // namespace

void render_tile(const Round& round, std::span<const std::unique_ptr<Chunk>> chunks, int tile_x, int tile_y,
                 uint32_t layer, void* scratch) {
    Workspace& workspace = *static_cast<Workspace*>(scratch);
    Tile tile(round, tile_x, tile_y, layer, workspace.planes.data());
    Rasterizer rasterizer(tile, workspace.list, round.pass->layout.samples);
    for (const std::unique_ptr<Chunk>& chunk : chunks) {
        const std::span<const Primitive* const> bin = chunk->bin(tile_x, tile_y);
        for (size_t index = 0; index < bin.size(); ++index) {
            // Another core may have written it.
            const auto* ahead =
                reinterpret_cast<const char*>(bin[min(index + kPrefetchDistance, bin.size() - 1)]);
            for (size_t line = 0; line < 3; ++line)
                __builtin_prefetch(ahead + line * 64);
            rasterizer.draw(*bin[index]);
        }
    }
    rasterizer.flush();
    tile.finish();
}

} // namespace tepui::cpu
