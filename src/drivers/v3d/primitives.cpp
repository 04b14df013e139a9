// The hardware has neither quads nor polygons, and restarts only at an index of all ones. Other draws are
// rewritten as lists: at once if that needs nothing from memory, and else by the host, before their job.

#include "drivers/gpu_base/primitive_lists.h"
#include "drivers/v3d/encoder.h"
#include "util/bits.h"

#include <numeric>

namespace tepui::v3d {
namespace {

using hal::Topology;

// Room for a draw whose count only the GPU knows, and that has no index buffer to bound it.
constexpr uint32_t kMostUnknownVertices = 1 << 18;
constexpr uint32_t kMostIndicesPerVertex = 3;

// As both APIs lay them out.
struct IndexedCommand {
    uint32_t count, instances, first, base_vertex, first_instance;
};

Primitive primitive_of(Topology topology) {
    using enum Primitive;
    constexpr Primitive kPrimitives[] = {Points,    Lines,         LineStrip,  LineLoop,
                                         Triangles, TriangleStrip, TriangleFan};
    return topology < Topology::Quads ? kPrimitives[static_cast<size_t>(topology)] : Triangles;
}

// Without indices, the first vertex becomes the base.
IndexedCommand command_of(const hal::Draw& draw, const hal::BufferRange& indirect) {
    std::array<uint32_t, 5> words{
        draw.count, draw.instance_count, draw.first,
        draw.indexed ? static_cast<uint32_t>(draw.base_vertex) : draw.first_instance, draw.first_instance};
    if (indirect.memory)
        words = read_words<5>(indirect);
    return draw.indexed ? std::bit_cast<IndexedCommand>(words)
                        : IndexedCommand{words[0], words[1], 0, words[2], words[3]};
}

// The indices are null for a draw that has none.
std::vector<uint32_t> as_list(Topology topology, bool provokes_last, const hal::IndexBuffer* indices,
                              uint32_t first, uint32_t count) {
    std::vector<uint32_t> list, strip;
    for (uint64_t position = first; position < uint64_t{first} + count; ++position) {
        uint32_t index = indices ? 0 : position;
        if (indices && indices->range.memory && (position + 1) * indices->index_size <= indices->range.size)
            std::memcpy(&index,
                        indices->range.memory->map() + indices->range.offset + position * indices->index_size,
                        indices->index_size);
        if (indices && index == indices->restart_index)
            gpu_base::append_as_list(topology, provokes_last, std::exchange(strip, {}), list);
        else
            strip.push_back(index);
    }
    gpu_base::append_as_list(topology, provokes_last, strip, list);
    return list;
}

} // namespace

uint32_t DrawCall::value(DrawValue which) const {
    switch (which) {
    case DrawValue::BaseVertex: return draw.indexed ? draw.base_vertex : draw.first;
    case DrawValue::IndexedBaseVertex: return is_indexed_by_caller ? draw.base_vertex : 0;
    case DrawValue::BaseInstance: return draw.first_instance;
    default: return draw.draw_index;
    }
}

std::optional<uint32_t> DrawCall::address_of(DrawValue which) const {
    const uint32_t base_vertex =
        command + (draw.indexed ? offsetof(IndexedCommand, base_vertex) : offsetof(IndexedCommand, first));
    if (which == DrawValue::IndexedBaseVertex && !is_indexed_by_caller)
        return std::nullopt;
    return which == DrawValue::BaseInstance ? base_vertex + sizeof(uint32_t) : base_vertex;
}

DrawCall Encoder::call_for(const hal::Draw& draw) const {
    const hal::IndexBuffer& buffer = state.index_buffer;
    const Descriptor range = Descriptor::of({buffer.range});
    return {.primitive = primitive_of(draw.topology),
            .draw = draw,
            .indices = {range.size ? range.address : device_.fallback(offsetof(Fallbacks, zeros)),
                        std::max<uint32_t>(range.size, 1)},
            .index_size = buffer.index_size,
            .restarts = buffer.restart_index == low_bits(8 * buffer.index_size),
            .provokes_last = state.raster.provoking_vertex_last,
            .is_indexed_by_caller = draw.indexed};
}

bool Encoder::needs_rewriting(Topology topology, bool is_indexed) const {
    const hal::IndexBuffer& buffer = state.index_buffer;
    return topology >= Topology::Quads ||
           (is_indexed && buffer.restart_index && *buffer.restart_index < low_bits(8 * buffer.index_size));
}

void Encoder::draw_rewritten(const hal::Draw& draw, const hal::BufferRange& command) {
    if (draw.topology > Topology::Polygon)
        return;
    const hal::IndexBuffer source = state.index_buffer;
    const uint32_t most = !command.memory ? draw.count
                          : draw.indexed  ? source.range.size / source.index_size
                                          : kMostUnknownVertices;
    const uint64_t room = (uint64_t{most} * kMostIndicesPerVertex + 1) * sizeof(uint32_t);
    if (room > INT32_MAX)
        throw std::bad_alloc();
    const Upload indices = upload(room, sizeof(uint32_t));
    DrawCall call = call_for(draw);
    const auto rewrite = [=, provokes_last = call.provokes_last] {
        IndexedCommand result = command_of(draw, command);
        const std::vector<uint32_t> list =
            as_list(draw.topology, provokes_last, draw.indexed ? &source : nullptr, result.first,
                    std::min(result.count, most));
        std::ranges::copy(list, reinterpret_cast<uint32_t*>(indices.data));
        result.count = list.size();
        result.first = 0;
        return result;
    };
    constexpr Primitive kLists[] = {Primitive::Points, Primitive::Lines, Primitive::Triangles};
    call = {kLists[call.corners() - 1],
            draw,
            0,
            {static_cast<uint32_t>(indices.address), static_cast<uint32_t>(room)},
            sizeof(uint32_t),
            false,
            true,
            draw.indexed};
    call.draw.indexed = true;
    if (draw.indexed || command.memory) {
        const Upload place = upload(sizeof(IndexedCommand), sizeof(uint32_t));
        own_.jobs.emplace_back(HostJob([=] { new (place.data) IndexedCommand(rewrite()); }));
        call.command = place.address;
    } else {
        call.draw.count = rewrite().count;
        call.draw.base_vertex = static_cast<int32_t>(std::exchange(call.draw.first, 0));
    }
    add_draw(call);
}

void Encoder::draw(const hal::Draw& draw) {
    if (needs_rewriting(draw.topology, draw.indexed))
        draw_rewritten(draw, {});
    else
        add_draw(call_for(draw));
}

// Each has its own uniforms.
void Encoder::draw_indirect(const hal::IndirectDraw& draw) {
    for (uint32_t index = 0; index < draw.count; ++index) {
        const hal::Draw each{.topology = draw.topology, .indexed = draw.indexed, .draw_index = index};
        const hal::BufferRange command{draw.commands.memory,
                                       draw.commands.offset + uint64_t{index} * draw.stride};
        DrawCall call = call_for(each);
        call.command = vulkan_tier::address_of(command);
        if (needs_rewriting(draw.topology, draw.indexed))
            draw_rewritten(each, command);
        else
            add_draw(call);
    }
}

void Encoder::draw_captured(const hal::CapturedDraw& draw) {
    using Command = std::array<uint32_t, 4>;
    const hal::BufferRange command = allocate(sizeof(Command), sizeof(uint32_t));
    own_.jobs.emplace_back(HostJob([=] {
        const uint32_t bytes = std::max(read_words<1>(draw.counter)[0], draw.offset) - draw.offset;
        new (command.memory->map() + command.offset)
            Command{bytes / draw.stride, draw.instance_count, 0, draw.first_instance};
    }));
    draw_indirect({.topology = draw.topology, .commands = command});
}

} // namespace tepui::v3d
