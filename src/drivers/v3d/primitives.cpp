// From the three kinds of draw to a DrawCall.

#include "drivers/v3d/encoder.h"
#include "util/bits.h"

#include <numeric>

namespace tepui::v3d {
namespace {

using hal::Topology;

// As both APIs lay them out.
struct IndexedCommand {
    uint32_t count, instances, first, base_vertex, first_instance;
};

Primitive primitive_of(Topology topology) {
    using enum Primitive;
    constexpr Primitive kPrimitives[] = {Points,    Lines,         LineStrip,  LineLoop,
                                         Triangles, TriangleStrip, TriangleFan};
    return kPrimitives[static_cast<size_t>(topology)];
}

} // namespace

uint32_t DrawCall::value(DrawValue which) const {
    switch (which) {
    case DrawValue::BaseVertex: return draw.indexed ? draw.base_vertex : draw.first;
    case DrawValue::IndexedBaseVertex: return draw.indexed ? draw.base_vertex : 0;
    case DrawValue::BaseInstance: return draw.first_instance;
    default: return draw.draw_index;
    }
}

std::optional<uint32_t> DrawCall::address_of(DrawValue which) const {
    const uint32_t base_vertex =
        command + (draw.indexed ? offsetof(IndexedCommand, base_vertex) : offsetof(IndexedCommand, first));
    if (which == DrawValue::IndexedBaseVertex && !draw.indexed)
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
            .restarts = buffer.restart_index == low_bits(8 * buffer.index_size)};
}

void Encoder::draw(const hal::Draw& draw) {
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
