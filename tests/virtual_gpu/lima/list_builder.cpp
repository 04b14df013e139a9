#include "util/bits.h"
#include "virtual_gpu/host/fault.h"
#include "virtual_gpu/lima/jobs.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu::mali {
namespace {

// The builder waits for ever for the rest of a primitive.
bool is_whole(Shape shape, uint32_t count) {
    switch (shape) {
    case Shape::Points: return count >= 1;
    case Shape::Lines: return count >= 2 && count % 2 == 0;
    case Shape::LineLoop:
    case Shape::LineStrip: return count >= 2;
    case Shape::TriangleStrip:
    case Shape::TriangleFan:
    case Shape::Polygon: return count >= 3;
    case Shape::Quads: return count >= 4 && count % 4 == 0;
    case Shape::QuadStrip: return count >= 4 && count % 2 == 0;
    default: return count >= 3 && count % 3 == 0;
    }
}

class ListBuilder {
public:
    ListBuilder(const JobContext& job, std::deque<Batch> batches) : job_(job), batches_(std::move(batches)) {}

    // Returns whether the stream goes on.
    bool execute(std::span<const uint8_t> bytes) {
        const BitLayout& layout = job_.identify(kListCommands, bytes);
        std::memcpy(&registers_[&layout], bytes.data(), sizeof(uint64_t));
        if (&layout == &ListPrimitives::kLayout)
            list(get<ListPrimitives>());
        else if (&layout == &ListSemaphore::kLayout)
            signal(get<ListSemaphore>().signal);
        return &layout != &EndLists::kLayout;
    }

    PolygonLists finish() {
        if (!batches_.empty() || is_streaming_)
            fault("the vertex processor would wait for ever for the list builder");
        PolygonLists lists{get<TileCounts>(), get<BlockSize>().shifts, get<BlockStride>().across};
        const auto shifts = job_.usage.decode<BlockShifts>(&lists.block_shifts);
        const uint32_t count = lists.blocks_across * divide_up(lists.tiles.down, 1u << shifts.y);
        const BlockTable table = get<BlockTable>();
        if (lists.blocks_across != divide_up(lists.tiles.across, 1u << shifts.x) || count > kMaxBlocks ||
            table.count != align_up(count, 2) || shifts.smaller != std::min({shifts.x, shifts.y, 2u}))
            fault("the blocks do not cover the tiles, or are too many");
        for (uint32_t index = 0; index < count; ++index) {
            const auto block =
                job_.memory.read<uint32_t>(table.address + index * sizeof(uint32_t), "the block table");
            lists.blocks.push_back(block);
            const ListToken token{.first_block = lists.blocks[0]};
            std::memcpy(job_.writable.writable(block, kBlockBytes, "a polygon list").data(), &token,
                        sizeof(token));
        }
        lists.draws = std::move(draws_);
        return lists;
    }

private:
    template <typename Record>
    Record get() const {
        const auto found = registers_.find(&Record::kLayout);
        if (found == registers_.end())
            fault("the list builder needs %s, which was never set", Record::kLayout.name);
        return from_word<Record>(found->second);
    }

    void signal(ListSignal signal) {
        const bool releases = signal == ListSignal::ReleaseVertexProcessor;
        if (batches_.empty() || (releases && is_streaming_) ||
            (releases || is_streaming_) == batches_.front().indexed)
            fault("the list builder would wait for ever for the vertex processor");
        is_streaming_ = releases;
        batch_ = batches_.front();
        if (!releases)
            batches_.pop_front();
    }

    hal::Rect bounds() const {
        const auto edge = [](float value) {
            return static_cast<uint32_t>(std::clamp(std::ceil(value - 0.5f), 0.0f, float{kMaxImageSize}));
        };
        const Scissor scissor = registers_.contains(&Scissor::kLayout)
                                    ? get<Scissor>()
                                    : Scissor{.end_y = kMaxImageSize, .end_x = kMaxImageSize};
        const uint32_t x = std::max(scissor.min_x, edge(get<ViewportMinX>().value));
        const uint32_t y = std::max(scissor.min_y, edge(get<ViewportMinY>().value));
        const uint32_t end_x = std::max(x, std::min(scissor.end_x, edge(get<ViewportMaxX>().value)));
        const uint32_t end_y = std::max(y, std::min(scissor.end_y, edge(get<ViewportMaxY>().value)));
        return {static_cast<int32_t>(x), static_cast<int32_t>(y), end_x - x, end_y - y};
    }

    void take_shaded_vertices(ListedDraw& draw) const {
        const bool indexed = draw.primitives.indexed;
        if (!batch_ || batch_->indexed != indexed || is_streaming_ == indexed ||
            batch_->positions != draw.state.positions)
            fault("primitives are listed from vertices that the builder has not waited for");
        draw.vertex_count = batch_->count;
        draw.depths = {get<NearPlane>().value, get<FarPlane>().value};
        job_.memory.readable(draw.state.positions, batch_->count * kVectorBytes, "the positions");
        read_indices(job_.memory, draw);
        if (draw.primitives.shape >= Shape::Triangles)
            return;
        if (draw.setup.fixed_size)
            draw.fixed_size = get<FixedSize>().value;
        else if (draw.primitives.shape == Shape::Points && batch_->point_sizes)
            draw.point_sizes = indexed ? get<IndexedPointSizes>().address : batch_->point_sizes;
        else
            fault("points or lines have no size");
    }

    void list(const ListPrimitives& primitives) {
        if (!is_whole(primitives.shape, primitives.count))
            fault("%u vertices are no whole number of primitives", primitives.count);
        get<ListSetup>();
        ListedDraw draw{primitives, get<DrawState>(), get<PrimitiveSetup>()};
        draw.bounds = bounds();
        draw.vertex_count = primitives.count;
        if (primitives.indexed) {
            draw.indices = get<Indices>().address;
            if (get<IndexedPositions>().address != draw.state.positions)
                fault("the builder and the fragment processor are given different positions");
        }
        if (draw.setup.shaded)
            take_shaded_vertices(draw);
        draws_.push_back(draw);
    }

    const JobContext& job_;
    std::deque<Batch> batches_;
    std::optional<Batch> batch_;
    bool is_streaming_ = false;
    std::map<const BitLayout*, uint64_t> registers_;
    std::vector<ListedDraw> draws_;
};

} // namespace

PolygonLists build_polygon_lists(const JobContext& job, const GeometryFrame& frame,
                                 std::deque<Batch> batches) {
    job.writable.writable(frame.heap_start, kPageSize, "the tile heap");
    ListBuilder builder(job, std::move(batches));
    for (uint32_t address = frame.list_start; address < frame.list_end; address += EndLists::kBytes) {
        if (!builder.execute(job.memory.readable(address, EndLists::kBytes, "a list command")))
            return builder.finish();
    }
    fault("the polygon lists are never ended");
}

std::vector<uint32_t> read_indices(const Memory& memory, const ListedDraw& draw) {
    const unsigned size = 1u << static_cast<unsigned>(draw.setup.index_size);
    if (draw.indices % size)
        fault("the indices are not aligned");
    std::vector<uint32_t> places(draw.primitives.count);
    for (uint32_t position = 0; position < places.size(); ++position) {
        uint32_t index = position + draw.primitives.first;
        if (draw.primitives.indexed)
            index = read_bits(memory.readable(draw.indices + position * size, size, "an index").data(), 0,
                              8 * size);
        places[position] = index - draw.primitives.first;
        if (places[position] >= draw.vertex_count)
            fault("index %u is outside the vertices that were shaded", index);
    }
    return places;
}

} // namespace tepui::virtual_gpu::mali
