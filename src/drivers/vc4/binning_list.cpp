#include "drivers/vc4/binning_list.h"

#include "util/bits.h"
#include "util/log.h"
#include "util/options.h"

#include <algorithm>
#include <cmath>

namespace tepui::vc4 {

namespace {

using gles2_tier::Geometry;
using gles2_tier::State;

// Errata: the binner's counters of state changes must not wrap, and it cannot take a point of no size.
constexpr uint32_t kMostDraws = 0x1ef0;
constexpr float kSmallestPoint = 0.125f;

// By hal::Topology.
constexpr Primitive kPrimitives[] = {Primitive::Points,     Primitive::Lines,     Primitive::LineStrip,
                                     Primitive::LineLoop,   Primitive::Triangles, Primitive::TriangleStrip,
                                     Primitive::TriangleFan};

uint32_t upper_half(float value) {
    return std::bit_cast<uint32_t>(value) & 0xffff0000;
}

int32_t center_of(float start, float size) {
    return std::lround(std::clamp<float>((start + size / 2) * kSubpixels, INT16_MIN, INT16_MAX));
}

Configuration configuration_of(const State& state, const Program& program) {
    const hal::DepthStencilState& tests = state.depth_stencil;
    const Compare compare = tests.depth_test ? static_cast<Compare>(tests.depth_compare) : Compare::Always;
    const auto ignores_depth_fail = [](const hal::StencilFace& face) {
        return face.depth_fail == hal::StencilOp::Keep && face.fail == hal::StencilOp::Keep;
    };
    return {
        .draws_forward = !state.raster.cull.has(hal::Face::Front),
        .draws_reverse = !state.raster.cull.has(hal::Face::Back),
        .forward_is_clockwise = !state.raster.front_is_positive,
        .depth_offset = state.raster.depth_bias.has(hal::PolygonMode::Fill),
        .depth_compare = compare,
        .writes_depth = tests.depth_write,
        // It drops what is farther before the shader runs, and so before the stencil test.
        .early_z = (compare == Compare::Less || compare == Compare::LessEqual) && !program.writes_depth &&
                   (!tests.stencil_test || std::ranges::all_of(tests.stencil, ignores_depth_fail)),
        .updates_early_z = true,
    };
}

VertexShaderRecord record_of(const Binary& binary) {
    VertexShaderRecord record;
    for (unsigned index = 0; index < kMaxAttributes; ++index) {
        record.attribute_mask |= (binary.attribute_words[index] > 0) << index;
        record.attribute_bytes += binary.attribute_words[index] * sizeof(uint32_t);
    }
    return record;
}

} // namespace

template <typename Record>
void BinningList::append(std::vector<uint8_t>& stream, const Record& record) {
    stream.resize(stream.size() + Record::kBytes);
    uint8_t* bytes = &stream[stream.size() - Record::kBytes];
    pack(record, bytes);
    if (debug(Debug::Commands))
        log_message("%s%s", &stream == &records ? "    " : "  ", describe(Record::kLayout, bytes).c_str());
}

template <typename Packet>
void BinningList::set(const Packet& packet) {
    std::array<uint8_t, Packet::kBytes> bytes{};
    pack(packet, bytes.data());
    size_t& offset = last_set_[&Packet::kLayout];
    if (offset && std::equal(bytes.begin(), bytes.end(), &packets[offset]))
        return;
    offset = packets.size();
    append(packets, packet);
}

void BinningList::start(uint32_t width, uint32_t height, Format color) {
    packets.clear();
    records.clear();
    uniforms.clear();
    last_set_.clear();
    record_count = 0;
    color_ = color;
    append(packets, BinningMode{divide_up(width, kTileSize), divide_up(height, kTileSize)});
    append(packets, StartBinning{});
    append(packets, PrimitiveListFormat{});
}

void BinningList::finish() {
    append(packets, IncrementSemaphore{});
    append(packets, Flush{});
}

bool BinningList::is_full() const {
    return record_count >= kMostDraws;
}

void BinningList::set_fixed_state(const State& state, const Program& program) {
    const hal::Rect& scissor = state.scissor;
    const hal::Viewport& viewport = state.viewport;
    const hal::RasterState& raster = state.raster;
    const ViewportTransform transform(state);
    set(ClipWindow{static_cast<uint32_t>(scissor.x), static_cast<uint32_t>(scissor.y), scissor.width,
                   scissor.height});
    set(configuration_of(state, program));
    set(DepthOffset{upper_half(raster.depth_bias_slope), upper_half(raster.depth_bias_constant)});
    set(PointSize{std::max(raster.point_size, kSmallestPoint)});
    set(LineWidth{std::max(std::round(raster.line_width), 1.0f)});
    set(ClipperScale{transform.scale[0], transform.scale[1]});
    set(ClipperDepth{transform.scale[2], transform.depth_offset});
    set(ViewportCenter{center_of(viewport.x, viewport.width), center_of(viewport.y, viewport.height)});
    set(FlatVaryings{program.flat_varyings});
}

void BinningList::append_record(const State& state, const Geometry& geometry, const Variant& fragment,
                                const VertexVariants& vertex) {
    const auto& program = static_cast<const Program&>(*state.program);
    const std::vector<uint32_t>& locations = program.linked.attributes;
    // Every record has an attribute, and every attribute has a buffer, even if the shaders ignore its
    // contents.
    const uint32_t count = std::max<uint32_t>(locations.size(), 1);
    std::array<gles2_tier::Attribute, kMaxAttributes> attributes;
    std::vector<uint32_t> buffers;
    for (const Variant* shader : {&fragment, &vertex.vertex, &vertex.coordinate})
        buffers.push_back(device_.jobs.use(*shader->buffer));
    for (uint32_t index = 0; index < count; ++index) {
        if (index < locations.size() && geometry.attributes[locations[index]].format != Format::Undefined)
            attributes[index] = geometry.attributes[locations[index]];
        else
            attributes[index] = {Format::R32_SFLOAT, device_.jobs.allocate(sizeof(float), sizeof(float))};
        buffers.push_back(device_.jobs.use(*attributes[index].data.buffer));
    }

    append(packets, ShaderState{count % kMaxAttributes});
    const auto* indices = reinterpret_cast<const uint8_t*>(buffers.data());
    records.insert(records.end(), indices, indices + std::span(buffers).size_bytes());
    append(records, FragmentShaderRecord{true, program.writes_point_size(state, geometry.topology), true,
                                         static_cast<uint32_t>(program.linked.fragment_usage.inputs.size())});
    append(records, record_of(vertex.vertex.binary));
    append(records, record_of(vertex.coordinate.binary));
    AttributeRecord record;
    for (uint32_t index = 0; index < count; ++index) {
        record.offset = attributes[index].data.offset;
        record.size = describe(attributes[index].format).block_bytes;
        record.stride = attributes[index].stride;
        append(records, record);
        record.vertex_vpm_offset += vertex.vertex.binary.attribute_words[index] * sizeof(uint32_t);
        record.coordinate_vpm_offset += vertex.coordinate.binary.attribute_words[index] * sizeof(uint32_t);
    }
    ++record_count;
}

void BinningList::append_primitives(const Geometry& geometry) {
    const Primitive primitive = kPrimitives[static_cast<size_t>(geometry.topology)];
    if (!geometry.index_size) {
        append(packets, ArrayPrimitives{primitive, geometry.count});
        return;
    }
    set(BufferIndices{device_.jobs.use(*geometry.indices.buffer)});
    append(packets,
           IndexedPrimitives{primitive, geometry.index_size == 1 ? IndexType::Byte : IndexType::Short,
                             geometry.count, geometry.indices.offset, geometry.highest_index});
}

void BinningList::draw(const State& state, const Geometry& geometry) {
    auto& program = static_cast<Program&>(*state.program);
    const Variant& fragment = program.fragment_for(state, geometry.topology, color_);
    const VertexVariants& vertex = program.vertex_for(state, geometry);
    if (!fragment.buffer || !vertex.vertex.buffer || !vertex.coordinate.buffer)
        return;
    set_fixed_state(state, program);
    append_record(state, geometry, fragment, vertex);
    append_primitives(geometry);
    const UniformSources sources = {device_, state, geometry.topology, color_};
    write_uniforms(sources, fragment.binary, program.linked.fragment->constant_data, uniforms);
    write_uniforms(sources, vertex.vertex.binary, program.linked.vertex->constant_data, uniforms);
    write_uniforms(sources, vertex.coordinate.binary, program.linked.coordinate->constant_data, uniforms);
}

} // namespace tepui::vc4
