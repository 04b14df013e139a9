#include "drivers/gles2_tier/geometry.h"

#include "drivers/gles2_tier/primitive_lists.h"
#include "format/convert.h"
#include "util/bits.h"

#include <algorithm>
#include <cstring>

namespace tepui::gles2_tier {

namespace {

using enum hal::Topology;

constexpr uint32_t kAlignment = 4;

bool is_list(hal::Topology topology) {
    return topology == Points || topology == Lines || topology == Triangles;
}

uint32_t corner_count(hal::Topology topology) {
    return topology == Points ? 1 : topology < Triangles ? 2 : 3;
}

// Without the vertices of an unfinished primitive.
uint32_t whole_count(hal::Topology topology, uint32_t count) {
    const uint32_t corners = corner_count(topology);
    return count < corners ? 0 : is_list(topology) ? count - count % corners : count;
}

// Of a vertex's attribute in its range, if it lies inside.
std::optional<uint64_t> offset_of(const VertexSource& source, int64_t vertex) {
    const hal::VertexBuffer& buffer = source.buffer;
    const int64_t offset =
        (buffer.divisor ? 0 : vertex - buffer.first_vertex) * buffer.stride + source.offset;
    const bool is_inside =
        offset >= 0 && uint64_t(offset) + describe(source.format).block_bytes <= buffer.range.size;
    return buffer.range.memory && is_inside ? std::optional<uint64_t>(offset) : std::nullopt;
}

class Drawer {
public:
    Drawer(Device& device, const State& state, const DrawRequest& request)
        : device_(device), state_(state), request_(request), draw_(request.draw) {
        geometry_.topology = draw_.topology;
        for (unsigned location : SetBits(state.program->attribute_mask)) {
            if (request.sources[location].format != Format::Undefined)
                locations_ |= 1u << location;
        }
    }

    void run() {
        const bool is_emulated = (copies_flat_outputs() && draw_.topology != Points) || draws_one_at_a_time();
        const bool is_native = !is_emulated && (draw_.topology != LineLoop || draw_.count > 2) &&
                               (state_.raster.provoking_vertex_last || !state_.program->has_flat_inputs);
        if (is_native && !draw_.indexed && (is_list(draw_.topology) || draw_.count <= kMaxVertices))
            draw_arrays();
        else if (!is_native || !draw_.indexed || !draw_indices_in_place())
            draw_as_list();
    }

private:
    bool copies_flat_outputs() const {
        return state_.program->has_flat_inputs && !device_.geometry_limits.shades_flat;
    }
    bool draws_one_at_a_time() const {
        return state_.logic_op && reads_destination(*state_.logic_op) &&
               !device_.geometry_limits.has_logic_ops;
    }

    // Nothing, if the GPU cannot read these vertices where they are.
    std::optional<Attribute> in_place(const VertexSource& source, int64_t first, uint32_t count) const {
        const std::optional<uint64_t> offset = offset_of(source, first);
        const uint32_t stride = source.buffer.divisor ? 0 : source.buffer.stride;
        const uint64_t alignment = std::clamp(describe(source.format).color[0].bits / 8u, 1u, kAlignment);
        if (!offset || !offset_of(source, first + count - 1) || stride > device_.geometry_limits.max_stride ||
            stride % alignment || (source.buffer.range.offset + *offset) % alignment)
            return std::nullopt;
        return Attribute{source.format,
                         slice_of(source.buffer.range.memory, source.buffer.range.offset + *offset), stride};
    }

    Attribute gather(const VertexSource& source, uint32_t count,
                     FunctionRef<int64_t(uint32_t)> vertex_at) const {
        const uint32_t size = describe(source.format).block_bytes, stride = align_up(size, kAlignment);
        const Slice copy = device_.jobs.allocate(count * stride, kAlignment);
        const hal::BufferRange& range = source.buffer.range;
        std::memset(copy.data(), 0, size_t{count} * stride);
        for (uint32_t index = 0; index < count; ++index) {
            if (const std::optional<uint64_t> offset = offset_of(source, vertex_at(index)))
                std::memcpy(copy.data() + size_t{index} * stride,
                            range.memory->map() + range.offset + *offset, size);
        }
        return {source.format, copy, stride};
    }

    // Makes `first` the GPU's vertex 0.
    void bind_vertices(int64_t first, uint32_t count) {
        for (unsigned location : SetBits(locations_)) {
            const VertexSource& source = request_.sources[location];
            const std::optional<Attribute> attribute = in_place(source, first, count);
            geometry_.attributes[location] =
                attribute ? *attribute : gather(source, count, [=](uint32_t index) { return first + index; });
        }
        geometry_.highest_index = count - 1;
    }

    void emit(uint32_t count, uint32_t index_size) {
        geometry_.count = count;
        geometry_.index_size = index_size;
        device_.renderer().draw(state_, geometry_);
    }

    void draw_arrays() {
        const uint64_t total = whole_count(draw_.topology, draw_.count);
        for (uint64_t done = 0; done < total; done += kMaxVertices) {
            const auto count = static_cast<uint32_t>(std::min<uint64_t>(total - done, kMaxVertices));
            bind_vertices(static_cast<int64_t>(draw_.first + done), count);
            emit(count, 0);
        }
    }

    uint32_t index_at(uint64_t position) const {
        const hal::IndexBuffer& indices = request_.indices;
        uint32_t index = 0;
        if ((position + 1) * indices.index_size <= indices.range.size && indices.range.memory)
            std::memcpy(&index,
                        indices.range.memory->map() + indices.range.offset + position * indices.index_size,
                        indices.index_size);
        return index;
    }

    // How many vertices all the attributes hold where they are, from the base vertex on.
    uint32_t count_vertices_in_place() const {
        uint64_t count = kMaxVertices;
        for (unsigned location : SetBits(locations_)) {
            const VertexSource& source = request_.sources[location];
            const std::optional<Attribute> attribute = in_place(source, draw_.base_vertex, 1);
            if (!attribute)
                return 0;
            const uint64_t first_end =
                *offset_of(source, draw_.base_vertex) + describe(source.format).block_bytes;
            if (attribute->stride)
                count = std::min(count, (source.buffer.range.size - first_end) / attribute->stride + 1);
        }
        return count;
    }

    bool draw_indices_in_place() {
        const hal::IndexBuffer& indices = request_.indices;
        const uint32_t size = indices.index_size, count = whole_count(draw_.topology, draw_.count);
        uint32_t vertices = count_vertices_in_place();
        if (size > sizeof(uint16_t) || indices.restart_index || indices.range.offset % size || !count ||
            !vertices || (uint64_t{draw_.first} + count) * size > indices.range.size)
            return false;
        // With the most vertices, a 16-bit index may still be one too high.
        if (device_.geometry_limits.needs_index_bounds || (vertices == kMaxVertices && locations_)) {
            uint32_t lowest = ~0u, highest = 0;
            for (uint64_t position = draw_.first; position < uint64_t{draw_.first} + count; ++position) {
                const uint32_t index = index_at(position);
                lowest = std::min(lowest, index);
                highest = std::max(highest, index);
            }
            if (highest >= vertices)
                return false;
            geometry_.lowest_index = lowest;
            vertices = highest + 1;
        }
        bind_vertices(draw_.base_vertex, vertices);
        geometry_.indices =
            slice_of(indices.range.memory, indices.range.offset + uint64_t{draw_.first} * size);
        emit(count, size);
        return true;
    }

    void draw_as_list() {
        std::vector<uint32_t> run, list;
        const auto end_run = [&] {
            geometry_.topology = append_as_list(draw_.topology, state_.raster.provoking_vertex_last,
                                                std::exchange(run, {}), list);
        };
        for (uint64_t position = draw_.first; position < uint64_t{draw_.first} + draw_.count; ++position) {
            const uint32_t index = draw_.indexed ? index_at(position) : position;
            if (draw_.indexed && index == request_.indices.restart_index)
                end_run();
            else
                run.push_back(draw_.indexed ? index + draw_.base_vertex : index);
        }
        end_run();
        const size_t most = draws_one_at_a_time() ? corner_count(geometry_.topology) : kMaxVertices;
        for (size_t done = 0; done < list.size(); done += most) {
            const std::span part = std::span(list).subspan(done, std::min(list.size() - done, most));
            if (copies_flat_outputs())
                draw_flat(part);
            else
                draw_part(part);
        }
    }

    void copy_vertices(std::span<const uint32_t> list) {
        geometry_.count = static_cast<uint32_t>(list.size());
        geometry_.highest_index = geometry_.count - 1;
        for (unsigned location : SetBits(locations_))
            geometry_.attributes[location] = gather(request_.sources[location], geometry_.count,
                                                    [=](uint32_t index) { return list[index]; });
    }

    void draw_flat(std::span<const uint32_t> list) {
        const uint32_t corners = corner_count(geometry_.topology);
        std::vector<uint32_t> provoking_list;
        for (size_t end = corners; end <= list.size(); end += corners)
            provoking_list.resize(end, list[end - 1]);
        copy_vertices(provoking_list);
        const Geometry provoking = geometry_;
        copy_vertices(list);
        geometry_.provoking = &provoking;
        emit(geometry_.count, 0);
        geometry_.provoking = nullptr;
    }

    void draw_part(std::span<const uint32_t> list) {
        const auto [lowest, highest] = std::ranges::minmax(list);
        const auto count = static_cast<uint32_t>(list.size());
        if (highest - lowest >= kMaxVertices) {
            copy_vertices(list);
            return emit(count, 0);
        }
        bind_vertices(lowest, highest - lowest + 1);
        geometry_.indices = device_.jobs.allocate(count * sizeof(uint16_t), kAlignment);
        std::ranges::transform(list, reinterpret_cast<uint16_t*>(geometry_.indices.data()),
                               [base = lowest](uint32_t vertex) { return vertex - base; });
        emit(count, sizeof(uint16_t));
    }

    Device& device_;
    const State& state_;
    const DrawRequest& request_;
    const hal::Draw& draw_;
    uint32_t locations_ = 0; // that have data
    Geometry geometry_;
};

} // namespace

void draw_geometry(Device& device, const State& state, const DrawRequest& request) {
    if (request.draw.instance_count > 0)
        Drawer(device, state, request).run();
}

} // namespace tepui::gles2_tier
