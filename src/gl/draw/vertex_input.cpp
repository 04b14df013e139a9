#include "format/convert.h"
#include "gl/command/stream.h"
#include "gl/draw/prepare.h"
#include "gl/vertex/vertex_array.h"
#include "util/bits.h"

// Each input location has the driver's vertex buffer of the same number.
namespace tepui::gl {
namespace {

constexpr Format kFloats = Format::R32G32B32A32_SFLOAT;
constexpr uint32_t kLocationBytes = sizeof(Vec4);

// What feeds an input location. With no source, that is a current value.
struct Feed {
    std::optional<ArraySource> source;
    Format format = kFloats;
    uint32_t size = kLocationBytes;
    const void* current = nullptr;
};

Feed feed_of_attribute(const Context& context, unsigned location) {
    const VertexArray& arrays = *context.vertex_array;
    const unsigned attribute = location == 0 && !arrays.is_enabled(0) ? kPositionAttribute : location;
    if (!arrays.is_enabled(attribute))
        return {.current = &context.state.current.attributes[location]};
    const ArrayAttribute& array = arrays.attributes[attribute];
    return {arrays.source(attribute), array.format, array.element_size};
}

Feed feed_of_upper_half(const Context& context, unsigned attribute) {
    Feed feed = feed_of_attribute(context, attribute);
    if (!feed.source || feed.size <= kLocationBytes)
        return {.current = &context.state.current.upper_halves[attribute % kMaxGenericAttributes]};
    feed.source->offset += kLocationBytes;
    feed.source->pointer += feed.source->pointer ? kLocationBytes : 0;
    feed.size -= kLocationBytes;
    feed.format = feed.size == kLocationBytes ? Format::R32G32B32A32_UINT : Format::R32G32_UINT;
    return feed;
}

Feed feed_of(const Context& context, unsigned location) {
    for (const UpperHalf& half : context.draw.executable->upper_halves) {
        if (half.location == location)
            return feed_of_upper_half(context, half.attribute);
    }
    return feed_of_attribute(context, location);
}

void use_buffer(Stream& stream, const Buffer& buffer) {
    buffer.check_unmapped();
    if (buffer.storage())
        stream.read(*buffer.storage(), hal::PipelineStage::Geometry);
}

// The elements of an array that a draw reads.
struct Elements {
    uint32_t first;
    uint64_t count;
};

Elements elements_of(const ArraySource& source, const UsedVertices& used) {
    if (source.divisor == 0)
        return {used.first_vertex, used.vertex_count};
    return {0, used.first_instance + divide_up(uint64_t{used.instance_count}, source.divisor)};
}

// Of a buffer, only the vertices that it holds.
hal::VertexBuffer upload_as_floats(Stream& stream, const Feed& feed, const UsedVertices& used) {
    const ArraySource& source = *feed.source;
    auto [first, count] = source.stride ? elements_of(source, used) : Elements{0, 1};
    const uint64_t start = uint64_t{first} * source.stride;
    const uint8_t* data = source.pointer;
    if (source.buffer) {
        const hal::BufferRange range = source.buffer->range(source.offset);
        if (start + feed.size > range.size)
            return {};
        count = std::min(count, (range.size - start - feed.size) / std::max(source.stride, 1u) + 1);
        data = source.buffer->storage()->data + range.offset;
    }
    std::vector<Vec4> floats(count);
    convert({kFloats, floats.data(), sizeof(Vec4)}, {feed.format, data + start, source.stride}, 1, count);
    return {stream.upload_geometry(floats.data(), count * sizeof(Vec4)), source.stride ? kLocationBytes : 0,
            source.divisor, first};
}

// The client arrays that are interleaved with one, and the bytes of vertex 0 that they span.
struct Interleaved {
    uint32_t locations = 0;
    const uint8_t* begin = nullptr;
    const uint8_t* end = nullptr;
};

Interleaved find_interleaved(const Context& context, const Feed& first, uint32_t candidates) {
    Interleaved group{candidates & -candidates, first.source->pointer, first.source->pointer + first.size};
    for (const unsigned location : SetBits(candidates & ~group.locations)) {
        const Feed feed = feed_of(context, location);
        const uint8_t* begin = std::min(group.begin, feed.source->pointer, std::less());
        const uint8_t* end = std::max(group.end, feed.source->pointer + feed.size, std::less());
        if (feed.source->stride == first.source->stride && feed.source->divisor == first.source->divisor &&
            static_cast<uint64_t>(end - begin) <= first.source->stride)
            group = {group.locations | 1u << location, begin, end};
    }
    return group;
}

bool can_fetch(Context& context, Format format, unsigned location) {
    Format& known = context.draw.fetched_formats[location];
    if (format != known && context.device->format_features(format).has(hal::FormatFeature::Vertex))
        known = format;
    return format == known;
}

// Gives the driver's buffer, unless that must wait for the draw.
hal::VertexBuffer place(Context& context, const Feed& feed, unsigned location) {
    DrawCache& cache = context.draw;
    if (!feed.source)
        return {context.stream.upload_geometry(feed.current, kLocationBytes)};
    const ArraySource& source = *feed.source;
    if (!source.buffer && !source.pointer)
        return {};
    if (!can_fetch(context, feed.format, location)) {
        if (source.buffer) {
            source.buffer->check_unmapped();
            source.buffer->read(context.stream);
        }
        cache.converted_attributes |= 1u << location;
    } else if (source.buffer) {
        use_buffer(context.stream, *source.buffer);
        return {source.buffer->range(source.offset), source.stride, source.divisor};
    }
    cache.client_attributes |= 1u << location;
    return {};
}

} // namespace

void set_vertex_input(Context& context) {
    Stream& stream = context.stream;
    DrawCache& cache = context.draw;
    if (context.vertex_array->element_buffer)
        use_buffer(stream, *context.vertex_array->element_buffer);
    cache.index_buffer.index_size = cache.plain_indices = 0;
    cache.client_attributes = cache.converted_attributes = 0;

    uint32_t locations = cache.executable->attributes;
    for (const UpperHalf& half : cache.executable->upper_halves)
        locations |= 1u << half.location;
    uint64_t longest = 0;
    hal::VertexLayout layout{.zero_outside = context.options.robust_access};
    for (const unsigned location : SetBits(locations)) {
        const Feed feed = feed_of(context, location);
        const hal::VertexBuffer buffer = place(context, feed, location);
        layout.attributes[location] = {cache.converted_attributes >> location & 1 ? kFloats : feed.format,
                                       static_cast<uint8_t>(location)};
        if (!(cache.client_attributes >> location & 1))
            stream.encoder().set_vertex_buffers(location, {&buffer, 1});
        if (buffer.stride && !buffer.divisor && longest * buffer.stride <= buffer.range.size)
            longest = buffer.range.size / buffer.stride + 1;
    }
    stream.encoder().set_vertex_layout(layout);
    cache.vertex_limit =
        longest && !cache.client_attributes ? std::min<uint64_t>(longest, UINT32_MAX) : UINT32_MAX;
}

void upload_client_arrays(Context& context, const UsedVertices& used) {
    Stream& stream = context.stream;
    for (const unsigned location : SetBits(context.draw.converted_attributes)) {
        const hal::VertexBuffer buffer = upload_as_floats(stream, feed_of(context, location), used);
        stream.encoder().set_vertex_buffers(location, {&buffer, 1});
    }
    uint32_t remaining = context.draw.client_attributes & ~context.draw.converted_attributes;
    while (remaining) {
        const Feed leader = feed_of(context, *SetBits(remaining));
        const Interleaved group = find_interleaved(context, leader, remaining);
        const uint32_t stride = leader.source->stride;
        const auto [first, count] = elements_of(*leader.source, used);
        const uint64_t size = stride * (count - 1) + (group.end - group.begin);
        const hal::BufferRange range = stream.upload_geometry(group.begin + uint64_t{stride} * first, size);
        for (const unsigned location : SetBits(group.locations)) {
            const uint64_t skipped = feed_of(context, location).source->pointer - group.begin;
            const hal::VertexBuffer buffer{{range.memory, range.offset + skipped, size - skipped},
                                           stride,
                                           leader.source->divisor,
                                           first};
            stream.encoder().set_vertex_buffers(location, {&buffer, 1});
        }
        remaining &= ~group.locations;
    }
}

} // namespace tepui::gl
