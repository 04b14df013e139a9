#include "drivers/cpu/command/draw_joiner.h"

#include "drivers/cpu/geometry/topology.h"

namespace tepui::cpu {

namespace {

constexpr size_t kRangesInBlock = 340;

bool draws_whole_primitives(const hal::RasterState& raster) {
    return raster.polygon_mode == std::array<hal::PolygonMode, 2>{} &&
           raster.line_stipple == hal::LineStipple{};
}

bool counts_vertices(const Counters* counters) {
    return counters && (counters->counts(hal::QueryType::InputVertices) ||
                        counters->counts(hal::QueryType::VertexInvocations));
}

} // namespace

void DrawJoiner::open(PassItem& item) {
    const DrawState& state = *item.shading.state;
    const hal::Draw& draw = item.draw;
    if (draw.count > kLargestDraw || draw.instance_count != 1 ||
        (draw.indexed && item.inputs->indices.restart) || state.vertex->program.tells_draws_apart ||
        !draws_whole_primitives(state.raster) || counts_vertices(item.shading.counters))
        return;
    room_ = JoinedDraws::kMostVertices;
    first_ = draw;
    item_ = &item;
    joined_ = nullptr;
    end_ = next_;
}

// An item's ranges lie together, so it ends with their block.
bool DrawJoiner::make_room(Arena& arena) {
    if (joined_)
        return false;
    if (block_end_ - next_ < 2) {
        next_ = static_cast<DrawRange*>(arena.allocate(kRangesInBlock * sizeof(DrawRange)));
        block_end_ = next_ + kRangesInBlock;
    }
    end_ = block_end_;
    item_->joined = joined_ =
        arena.make<JoinedDraws>(JoinedDraws{next_, next_, first_.topology, first_.indexed});
    item_->draw = {
        .topology = list_topology(first_.topology), .indexed = true, .first_instance = first_.first_instance};
    append(first_);
    return true;
}

} // namespace tepui::cpu
