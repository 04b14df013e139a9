#include "format/convert.h"
#include "virtual_gpu/intel/vertices.h"

namespace tepui::intel::model {

VertexFetcher::VertexFetcher(const Machine& machine, const Draw& draw)
    : machine_(machine), draw_(draw), generated_(machine.get<GeneratedValues>()) {
    if (draw.indexed) {
        indices_ = machine.get<IndexBuffer>();
        restart_ = machine.get<Restart>();
    }
    const Words words = machine.words<VertexElements>();
    for (size_t at = 1; at + 1 < words.size(); at += VertexElement::kBytes / sizeof(uint32_t)) {
        Element element{machine.usage.decode<VertexElement>(&words[at])};
        if (elements_.size() == kElementCount || !element.valid)
            fault("the vertex elements are too many, or one is not valid");
        if (element.x == Component::Source || element.y == Component::Source ||
            element.z == Component::Source || element.w == Component::Source) {
            if (element.buffer >= kVertexBufferCount || !machine.context.vertex_buffers[element.buffer])
                fault("a vertex element's buffer was never set");
            element.source_format = vertex_format(machine, element.format);
            element.source = *machine.context.vertex_buffers[element.buffer];
            element.instancing =
                machine.context.instancing[elements_.size()].value_or(Instancing{}); // off in a new context
        }
        elements_.push_back(element);
    }
}

std::optional<uint32_t> VertexFetcher::vertex_number(uint32_t position) const {
    if (!draw_.indexed)
        return draw_.first + position;
    const uint64_t size = 1 << static_cast<unsigned>(indices_.index_size),
                   offset = (uint64_t{draw_.first} + position) * size;
    if (indices_.address % size)
        fault("the index buffer is not aligned");
    uint32_t index = 0;
    if (offset + size <= indices_.size)
        std::memcpy(
            &index,
            machine_.memory.readable((indices_.address + offset) & kAddressMask, size, "an index").data(),
            size);
    return restart_.enabled && index == restart_.index ? std::nullopt
                                                       : std::optional(index + draw_.base_vertex);
}

Color VertexFetcher::read(const Element& element, uint32_t number, uint32_t instance) const {
    if (element.source_format == Format::Undefined)
        return {};
    if (const Instancing& step = element.instancing; step.enabled)
        number = draw_.first_instance + (step.divisor ? instance / step.divisor : 0);
    const uint64_t offset = uint64_t{number} * element.source.stride + element.offset,
                   size = describe(element.source_format).block_bytes;
    if (element.source.is_null || offset + size > element.source.size)
        return {};
    const uint8_t* bytes =
        machine_.memory.readable((element.source.address + offset) & kAddressMask, size, "an attribute")
            .data();
    Color value = unpack_color(element.source_format, bytes);
    // Floats of 32 bits are not converted, so a signalling NaN stays one.
    if (const Channel first = describe(element.source_format).color[0];
        first.type == ChannelType::Float && first.bits == 32)
        std::memcpy(value.bits.data(), bytes, size);
    return value;
}

Vertex VertexFetcher::fetch(uint32_t number, uint32_t instance) const {
    Vertex vertex;
    for (const Element& element : elements_) {
        const Color value = read(element, number, instance);
        if (element.is_edge_flag) {
            vertex.starts_edge = value.bits[0];
            continue;
        }
        for (Component control : {element.x, element.y, element.z, element.w}) {
            const uint32_t choices[] = {kPoison, value.bits[vertex.words.size() % 4], 0,
                                        std::bit_cast<uint32_t>(1.0f), 1};
            vertex.words.push_back(choices[static_cast<size_t>(control)]);
        }
    }
    const auto insert = [&](uint32_t element, uint32_t component, uint32_t value) {
        vertex.words.resize(std::max<size_t>(vertex.words.size(), (element + 1) * 4), 0);
        vertex.words[element * 4 + component] = value;
    };
    // The vertex's number is without the first vertex, or the base one.
    if (generated_.has_vertex)
        insert(generated_.vertex_element, generated_.vertex_component,
               number - (draw_.indexed ? draw_.base_vertex : draw_.first));
    if (generated_.has_instance)
        insert(generated_.instance_element, generated_.instance_component, instance);
    return vertex;
}

} // namespace tepui::intel::model
