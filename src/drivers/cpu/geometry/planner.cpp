#include "drivers/cpu/geometry/planner.h"

#include "drivers/cpu/geometry/topology.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::cpu {

namespace {

// Enough chunks to keep threads level, and large enough to share vertices and to keep bins long.
constexpr uint64_t kChunksPerPass = 32;
constexpr uint64_t kSmallestChunk = 256;
constexpr uint64_t kLargestChunk = 2048;
// A segment has about the fixed cost of this many primitives.
constexpr uint32_t kSegmentWeight = 4;

hal::Draw read_indirect(hal::Draw draw, const uint8_t* command) {
    uint32_t words[5] = {};
    std::memcpy(words, command, (draw.indexed ? 5 : 4) * sizeof(uint32_t));
    draw.count = words[0];
    draw.instance_count = words[1];
    draw.first = words[2];
    draw.base_vertex = draw.indexed ? static_cast<int32_t>(words[3]) : 0;
    draw.first_instance = words[draw.indexed ? 4 : 3];
    return draw;
}

uint32_t count_primitives(const PassItem& item, uint32_t vertices) {
    const DrawState* state = item.shading.state;
    if (!state)
        return 0;
    if (state->vertex->program.evaluation.shader)
        return vertices / std::max<uint32_t>(state->tessellation.patch_size, 1);
    return primitive_count(item.draw.topology, vertices);
}

uint32_t count_draws(const PassItem& item) {
    if (!item.predicate.holds())
        return 0;
    if (!item.indirect)
        return 1;
    const IndirectCommands& indirect = *item.indirect;
    return indirect.count_word ? std::min(indirect.count, read_word(indirect.count_word)) : indirect.count;
}

// The stipple runs on along a strip, so one job draws all of it. Joined draws are few, and not yet counted.
bool is_indivisible(const PassItem& item) {
    if (item.joined)
        return true;
    const hal::Topology topology = item.draw.topology;
    return item.shading.state->raster.line_stipple != hal::LineStipple{} &&
           vertices_per_primitive(topology) == 2 && topology != hal::Topology::Lines;
}

} // namespace

Planner::Planner(const PassCommand& pass)
    : chunk_primitives_(std::clamp(pass.vertex_count / 3 / kChunksPerPass, kSmallestChunk, kLargestChunk)),
      item_(pass.items) {
    advance();
}

size_t Planner::fill(Chunk& chunk) {
    size_t bytes = 0;
    for (uint32_t weight = 0; weight < chunk_primitives_ && !done();) {
        Segment& segment = chunk.segments.emplace_back(rest_);
        bytes += sizeof(Segment);
        if (const DrawState* state = segment.item->shading.state) {
            const Program& program = state->vertex->program;
            const uint32_t room = divide_up(chunk_primitives_ - weight, program.amplification);
            if (segment.primitive_count > room && !is_indivisible(*segment.item))
                segment.primitive_count = room;
            const size_t primitives = size_t{segment.primitive_count} * program.amplification;
            const VertexFormat& format = program.vertex_format();
            weight += std::min<size_t>(primitives, chunk_primitives_);
            bytes += primitives * (format.primitive_bytes() + 3 * format.captured_bytes());
        }
        weight += kSegmentWeight;

        rest_.first_primitive += segment.primitive_count;
        rest_.primitive_count -= segment.primitive_count;
        advance();
    }
    return bytes;
}

void Planner::advance() {
    while (done() && (next_run() || next_draw())) {
    }
}

bool Planner::next_run() {
    if (position_ >= draw_.count) {
        position_ = rest_.run_primitive_id = rest_.first_primitive = 0;
        ++rest_.instance;
    }
    if (rest_.instance >= draw_.instance_count)
        return false;

    uint32_t end = draw_.count;
    const IndexStream& indices = rest_.item->inputs->indices;
    if (draw_.indexed && indices.restart && !rest_.item->joined) {
        for (end = position_; end < draw_.count && indices[uint64_t{draw_.first} + end] != *indices.restart;)
            ++end;
    }
    rest_.run_primitive_id += divide_up(uint64_t{std::exchange(rest_.first_primitive, 0)},
                                        uint64_t{1} << polygon_shift(draw_.topology));
    rest_.run_first = draw_.first + position_;
    rest_.run_count = end - position_;
    rest_.primitive_count = count_primitives(*rest_.item, rest_.run_count);
    position_ = end < draw_.count ? end + 1 : end;
    return true;
}

bool Planner::next_draw() {
    while (item_ && next_draw_index_ >= count_draws(*item_)) {
        item_ = item_->next;
        next_draw_index_ = 0;
    }
    if (!item_)
        return false;

    const uint32_t draw_index = next_draw_index_++;
    draw_ = item_->draw;
    if (const IndirectCommands* indirect = item_->indirect)
        draw_ = read_indirect(draw_, indirect->data + uint64_t{draw_index} * indirect->stride);
    if (const CapturedCount* captured = item_->captured_count) {
        const uint32_t bytes = read_word(captured->counter);
        draw_.count = (bytes - std::min(bytes, captured->offset)) / captured->stride;
    }
    if (count_primitives(*item_, draw_.count) == 0)
        draw_ = {.count = 1, .instance_count = 0};
    position_ = 0;
    rest_ = {.item = item_,
             .primitive_count = item_->shading.state ? 0u : 1u,
             .base_instance = draw_.first_instance,
             .base_vertex = draw_.indexed ? static_cast<uint32_t>(draw_.base_vertex) : draw_.first,
             .draw_index = item_->draw.draw_index + draw_index};
    return true;
}

} // namespace tepui::cpu
