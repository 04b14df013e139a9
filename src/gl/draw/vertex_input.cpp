#include "format/convert.h"
#include "gl/command/stream.h"
#include "gl/draw/prepare.h"
#include "gl/vertex/vertex_array.h"
#include "util/bits.h"

// Each input location has the driver's vertex buffer of the same number.
namespace tepui::gl {
namespace {

// The enabled array that feeds a location, or null.
const ArrayAttribute* array_for(const VertexArray& arrays, unsigned location) {
    if (location == 0 && !arrays.is_enabled(0))
        location = kPositionAttribute;
    return arrays.is_enabled(location) ? &arrays.attributes[location] : nullptr;
}

void use_buffer(Stream& stream, const Buffer& buffer) {
    buffer.check_unmapped();
    if (buffer.storage())
        stream.read(*buffer.storage(), hal::PipelineStage::Geometry);
}

constexpr Format kFloats = Format::R32G32B32A32_SFLOAT;

bool needs_conversion(const Context& context, const ArrayAttribute& array) {
    return !context.device->format_features(array.format).has(hal::FormatFeature::Vertex);
}

// Of a buffer, only the vertices that it holds.
hal::VertexBuffer upload_as_floats(Stream& stream, const ArrayAttribute& array, uint32_t first,
                                   uint64_t count) {
    const uint64_t pitch = array.pitch();
    const uint8_t* data = array.pointer;
    if (array.buffer) {
        const hal::BufferRange range = array.buffer->range(reinterpret_cast<uintptr_t>(array.pointer));
        if (first * pitch + array.element_size > range.size)
            return {};
        count = std::min(count, (range.size - array.element_size) / pitch + 1 - first);
        data = array.buffer->storage()->data + range.offset;
    }
    std::vector<Vec4> floats(count);
    convert({kFloats, floats.data(), sizeof(Vec4)}, {array.format, data + first * pitch, array.pitch()}, 1,
            count);
    return {stream.upload_geometry(floats.data(), count * sizeof(Vec4)), sizeof(Vec4), 0, first};
}

// The client arrays that are interleaved with one, and the bytes of vertex 0 that they span.
struct Interleaved {
    uint32_t locations = 0;
    const uint8_t* begin = nullptr;
    const uint8_t* end = nullptr;
};

Interleaved find_interleaved(const VertexArray& arrays, uint32_t candidates) {
    const ArrayAttribute& first = *array_for(arrays, *SetBits(candidates));
    Interleaved group{candidates & -candidates, first.pointer, first.pointer + first.element_size};
    for (const unsigned location : SetBits(candidates)) {
        const ArrayAttribute& array = *array_for(arrays, location);
        const uint8_t* begin = std::min(group.begin, array.pointer, std::less());
        const uint8_t* end = std::max(group.end, array.pointer + array.element_size, std::less());
        if (array.pitch() == first.pitch() && static_cast<uint64_t>(end - begin) <= first.pitch())
            group = {group.locations | 1u << location, begin, end};
    }
    return group;
}

} // namespace

void set_vertex_input(Context& context) {
    Stream& stream = context.stream;
    const VertexArray& arrays = *context.vertex_array;
    DrawCache& cache = context.draw;
    if (arrays.element_buffer)
        use_buffer(stream, *arrays.element_buffer);
    cache.index_buffer.index_size = 0;
    cache.client_attributes = 0;
    std::optional<uint64_t> vertex_limit;

    hal::VertexLayout layout;
    for (const unsigned location : SetBits(cache.executable->attributes)) {
        const ArrayAttribute* array = array_for(arrays, location);
        const bool is_converted = array && needs_conversion(context, *array);
        layout.attributes[location] = {array && !is_converted ? array->format : kFloats,
                                       static_cast<uint8_t>(location)};
        hal::VertexBuffer buffer;
        if (!array) {
            buffer.range = stream.upload_geometry(&context.state.current.attributes[location], sizeof(Vec4));
        } else if (array->buffer && is_converted) {
            array->buffer->check_unmapped();
            array->buffer->read(stream);
            cache.client_attributes |= 1u << location;
        } else if (array->buffer) {
            use_buffer(stream, *array->buffer);
            buffer = {array->buffer->range(reinterpret_cast<uintptr_t>(array->pointer)), array->pitch()};
            vertex_limit = std::max(vertex_limit.value_or(0), divide_up(buffer.range.size, buffer.stride));
        } else if (array->is_in_client_memory()) {
            cache.client_attributes |= 1u << location;
        }
        stream.encoder().set_vertex_buffers(location, {&buffer, 1});
    }
    stream.encoder().set_vertex_layout(layout);
    cache.vertex_limit =
        vertex_limit && !cache.client_attributes ? std::min<uint64_t>(*vertex_limit, UINT32_MAX) : UINT32_MAX;
}

void upload_client_arrays(Context& context, uint32_t first_vertex, uint32_t vertex_count) {
    const VertexArray& arrays = *context.vertex_array;
    uint32_t remaining = context.draw.client_attributes;
    for (const unsigned location : SetBits(remaining)) {
        const ArrayAttribute& array = *array_for(arrays, location);
        if (!needs_conversion(context, array))
            continue;
        const hal::VertexBuffer buffer = upload_as_floats(context.stream, array, first_vertex, vertex_count);
        context.stream.encoder().set_vertex_buffers(location, {&buffer, 1});
        remaining &= ~(1u << location);
    }
    while (remaining) {
        const Interleaved group = find_interleaved(arrays, remaining);
        const uint32_t pitch = array_for(arrays, *SetBits(remaining))->pitch();
        const uint64_t size = uint64_t{pitch} * (vertex_count - 1) + (group.end - group.begin);
        const hal::BufferRange range =
            context.stream.upload_geometry(group.begin + uint64_t{pitch} * first_vertex, size);
        for (const unsigned location : SetBits(group.locations)) {
            const uint64_t skipped = array_for(arrays, location)->pointer - group.begin;
            const hal::VertexBuffer buffer{
                {range.memory, range.offset + skipped, size - skipped}, pitch, 0, first_vertex};
            context.stream.encoder().set_vertex_buffers(location, {&buffer, 1});
        }
        remaining &= ~group.locations;
    }
}

} // namespace tepui::gl
