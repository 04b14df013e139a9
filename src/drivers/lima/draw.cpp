#include "drivers/lima/draw.h"

#include "drivers/gpu_base/viewport.h"
#include "drivers/lima/image.h"
#include "drivers/lima/instructions_table.h"
#include "drivers/lima/textures.h"
#include "util/bits.h"
#include "util/half.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tepui::lima {

using gles2_tier::Geometry;
using gles2_tier::State;

namespace {

// By hal::Topology.
constexpr Shape kShapes[] = {Shape::Points,    Shape::Lines,         Shape::LineStrip,  Shape::LineLoop,
                             Shape::Triangles, Shape::TriangleStrip, Shape::TriangleFan};

PrimitiveClass class_of(hal::Topology topology) {
    return topology == hal::Topology::Points     ? PrimitiveClass::Points
           : topology < hal::Topology::Triangles ? PrimitiveClass::Lines
                                                 : PrimitiveClass::Triangles;
}

uint32_t lowest_vertex(const Geometry& geometry) {
    return geometry.index_size ? geometry.lowest_index : 0;
}

uint32_t shaded_count(const Geometry& geometry) {
    return geometry.index_size ? geometry.highest_index - geometry.lowest_index + 1 : geometry.count;
}

template <typename Convert>
auto evaluate(const UniformTable& table, std::span<const uint32_t> constants, Convert convert) {
    std::vector<decltype(convert(0.0f))> numbers(4 * table.size());
    for (size_t index = 0; index < table.size(); ++index) {
        for (unsigned lane = 0; lane < table[index].size; ++lane)
            numbers[4 * index + lane] = convert(table[index].words[lane].evaluate(constants));
    }
    return numbers;
}

void set_viewport(Stream& stream, float x, float y, float width, float height, float margin = 0) {
    stream << ViewportMinX{x - margin} << ViewportMaxX{x + width + margin}
           << ViewportMinY{std::min(y, y + height) - margin}
           << ViewportMaxY{std::max(y, y + height) + margin};
}

} // namespace

void DrawWriter::set(DriverWord first, std::initializer_list<float> values) {
    std::memcpy(&constants_[static_cast<size_t>(first)], values.begin(), values.size() * sizeof(float));
}

void DrawWriter::gather_constants(const State& state, uint32_t frame_height) {
    const size_t size = std::min<size_t>(state.constants.size(), state.program->constants_size);
    std::copy_n(state.constants.data(), size, reinterpret_cast<uint8_t*>(constants_.data()));
    const auto [scale, offset] = gpu_base::ViewportTransform(state.viewport, state.raster);
    set(DriverWord::ViewportScale, {scale[0], scale[1], scale[2]});
    set(DriverWord::ViewportOffset, {offset[0], offset[1], offset[2]});
    set(DriverWord::RowScale, {state.flipped_height ? 1.0f : -1.0f});
    const auto height = static_cast<float>(frame_height);
    set(DriverWord::RowOffset,
        {state.flipped_height ? static_cast<float>(state.flipped_height) - height : height});
    set(DriverWord::SpriteScale, {state.raster.point_coord_flipped ? -1.0f : 1.0f});
    set(DriverWord::SpriteOffset, {state.raster.point_coord_flipped ? 1.0f : 0.0f});
    set(DriverWord::FrameHeight, {height});
}

void DrawWriter::gather_logic_op(hal::LogicOp op, Format format) {
    const auto largest = [&](unsigned channel) {
        const unsigned bits = describe(format).color[channel].bits;
        return static_cast<float>(bits ? low_bits(bits) : UINT8_MAX);
    };
    set(DriverWord::LargestLevels, {largest(0), largest(1), largest(2), largest(3)});
    const float neither = gles2_tier::logic_result(op, false, false);
    const float source = gles2_tier::logic_result(op, true, false);
    const float destination = gles2_tier::logic_result(op, false, true);
    const float both = gles2_tier::logic_result(op, true, true);
    set(DriverWord::LogicTerms,
        {neither, source - neither, destination - neither, both - source - destination + neither});
}

// There is always a stream, even if the shader reads none.
uint32_t DrawWriter::upload_attributes(const VertexCode& code, const Geometry& geometry) {
    Stream descriptors;
    for (size_t index = 0; index < std::max<size_t>(code.attributes.size(), 1); ++index) {
        const gles2_tier::Attribute* source =
            code.attributes.empty() ? nullptr : &geometry.attributes[code.attributes[index]];
        if (!source || source->format == Format::Undefined) {
            descriptors << Attribute{.address = memory_.upload(std::vector{0.0f}), .components = 1};
            continue;
        }
        Attribute attribute = *find_attribute_format(source->format);
        attribute.address = memory_.use(source->data) + lowest_vertex(geometry) * source->stride;
        attribute.stride = source->stride;
        descriptors << attribute;
    }
    return memory_.upload(descriptors.bytes);
}

DrawWriter::Outputs DrawWriter::reserve_outputs(const VertexCode& code, const Geometry& geometry) {
    const uint32_t count = shaded_count(geometry);
    return {memory_.reserve(count * kVectorBytes),
            code.varying_count ? memory_.reserve(count * code.varying_count * kVectorBytes) : 0,
            code.writes_point_size ? memory_.reserve(count * sizeof(float)) : 0};
}

// The flat varyings go to their places in the array at `flat_varyings`.
void DrawWriter::shade_vertices(Stream& stream, const Program& program, const Geometry& geometry,
                                const Outputs& outputs, uint32_t flat_varyings) {
    const VertexCode& code = program.vertex();
    const bool indexed = geometry.index_size;
    Stream descriptors;
    descriptors << Output{outputs.positions, OutputFormat::Position, kVectorBytes};
    for (uint32_t index = 0; index < code.varying_count; ++index) {
        const uint32_t array = code.flat_varyings >> index & 1 ? flat_varyings : outputs.varyings;
        descriptors << Output{array + index * kVectorBytes, OutputFormat::Float4,
                              code.varying_count * kVectorBytes};
    }
    if (code.writes_point_size)
        descriptors << Output{outputs.point_sizes, OutputFormat::PointSize, sizeof(float)};

    const auto size = [](const auto& container) { return static_cast<uint32_t>(container.size()); };
    const uint32_t output_count = size(descriptors.bytes) / Output::kBytes;
    const uint32_t attribute_count = std::max(size(code.attributes), 1u);
    const std::vector<float> uniforms =
        evaluate(code.uniforms, constants_, [](float number) { return number; });
    if (!indexed)
        stream << VertexSemaphore{VertexSignal::AwaitBuilder} << VertexSemaphore{VertexSignal::StartArrays};
    stream << VertexUniforms{memory_.upload(uniforms), size(code.uniforms) * kVectorBytes}
           << VertexShader{memory_.use(program.vertex_memory()), size(code.bytes)}
           << VertexShaderSize{size(code.bytes) / VertexInstruction::kBytes, code.last_attribute_read}
           << VertexStreamCounts{output_count, attribute_count} << VertexSetup{}
           << VertexAttributes{upload_attributes(code, geometry), attribute_count}
           << VertexOutputs{memory_.upload(descriptors.bytes), output_count}
           << ShadeVertices{indexed, shaded_count(geometry)} << VertexFlush{}
           << VertexSemaphore{indexed ? VertexSignal::EndIndexed : VertexSignal::EndArrays};
}

// The hardware interpolates every varying, so a second draw gives all corners the same flat ones. It is a
// whole draw, which shows nothing, because the two processors' semaphores are only known to work in that way.
void DrawWriter::shade_provoking_vertices(GeometryStreams& streams, State state, const Geometry& geometry,
                                          const Outputs& spare, uint32_t varyings) {
    shade_vertices(streams.vertices, static_cast<const Program&>(*state.program), geometry, spare, varyings);
    state.raster.cull = {hal::Face::Front, hal::Face::Back};
    RenderState hidden = plain_render_state(memory_, white_shader);
    hidden.primitive = class_of(geometry.topology);
    hidden.depth_compare = Comparison::Never;
    list_primitives(streams.lists, state, geometry, spare, upload_record(memory_, hidden));
}

void DrawWriter::add_resources(RenderState& out, const State& state, const FragmentCode& code,
                               const gles2_tier::View* color) {
    if (!code.uniforms.empty()) {
        const std::vector<uint16_t> halves = evaluate(code.uniforms, constants_, float_to_half);
        out.has_uniforms = out.loads_uniforms = true;
        out.uniform_bytes_log2 = std::bit_width(halves.size() * sizeof(uint16_t) - 1);
        out.uniform_table = memory_.upload(std::vector{memory_.upload(halves)});
    }
    if (!code.textures.empty()) {
        std::vector<uint32_t> descriptors;
        for (uint32_t slot : code.textures) {
            const bool is_rectangle = code.rectangles >> descriptors.size() & 1;
            descriptors.push_back(slot == kAttachmentSlot
                                      ? upload_attachment(memory_, *color)
                                      : upload_texture(memory_, state.textures[slot], is_rectangle));
        }
        out.has_textures = true;
        out.texture_count = static_cast<uint32_t>(descriptors.size());
        out.texture_table = memory_.upload(descriptors);
    }
}

void DrawWriter::list_primitives(Stream& stream, const State& state, const Geometry& geometry,
                                 const Outputs& outputs, uint32_t render_state) {
    const hal::RasterState& raster = state.raster;
    const hal::Viewport& view = state.viewport;
    const PrimitiveClass primitive = class_of(geometry.topology);
    const bool indexed = geometry.index_size;
    const bool is_lines = primitive == PrimitiveClass::Lines;
    const bool has_fixed_size = is_lines || (primitive == PrimitiveClass::Points &&
                                             !(outputs.point_sizes && raster.shader_point_size));
    const auto culls = [&](bool positive) {
        return raster.cull.has(raster.front_is_positive == positive ? hal::Face::Front : hal::Face::Back);
    };
    const auto left = static_cast<uint32_t>(state.scissor.x), top = static_cast<uint32_t>(state.scissor.y);

    // The builder drops a wide line whose middle is outside the viewport.
    set_viewport(stream, view.x, view.y, view.width, view.height,
                 is_lines && raster.line_width > 1 ? raster.line_width / 2 : 0);
    if (!indexed)
        stream << ListSemaphore{ListSignal::ReleaseVertexProcessor};
    stream << PrimitiveSetup{geometry.index_size == sizeof(uint16_t) ? IndexSize::Short : IndexSize::Byte,
                             has_fixed_size, true, culls(true), culls(false)}
           << DrawState{render_state, outputs.positions}
           << Scissor{top, top + state.scissor.height, left, left + state.scissor.width} << ListSetup{}
           << NearPlane{std::min(view.min_depth, view.max_depth)}
           << FarPlane{std::max(view.min_depth, view.max_depth)};
    if (has_fixed_size)
        stream << FixedSize{
            std::clamp<float>(is_lines ? raster.line_width : raster.point_size, 1, kMaxPointSize)};

    const ListPrimitives primitives{lowest_vertex(geometry), geometry.count,
                                    kShapes[static_cast<unsigned>(geometry.topology)], indexed};
    if (!indexed) {
        stream << primitives << ListSemaphore{ListSignal::AwaitVertices};
        return;
    }
    stream << IndexedPositions{outputs.positions};
    if (outputs.point_sizes)
        stream << IndexedPointSizes{outputs.point_sizes};
    stream << Indices{memory_.use(geometry.indices)} << ListSemaphore{ListSignal::AwaitVertices}
           << primitives;
}

void DrawWriter::draw(GeometryStreams& streams, const State& state, const Geometry& geometry,
                      const FragmentBinary& fragment, const gles2_tier::Pass& pass) {
    const auto& program = static_cast<const Program&>(*state.program);
    gather_constants(state, align_up(pass.height, kTileSize));
    if (has_logic_op(state))
        gather_logic_op(*state.logic_op, pass.color->desc().format);
    const Outputs outputs = reserve_outputs(program.vertex(), geometry);
    const Outputs spare = geometry.provoking ? reserve_outputs(program.vertex(), geometry) : outputs;
    if (geometry.provoking)
        shade_provoking_vertices(streams, state, *geometry.provoking, spare, outputs.varyings);
    shade_vertices(streams.vertices, program, geometry, outputs, spare.varyings);
    RenderState render_state = plain_render_state(memory_, fragment);
    render_state.primitive = class_of(geometry.topology);
    render_state.varyings = outputs.varyings;
    render_state.varying_stride = program.vertex().varying_count * kVectorBytes;
    add_resources(render_state, state, fragment.code, pass.color);
    add_fixed_functions(render_state, state, fragment.code.discards,
                        pass.color && describe(pass.color->desc().format).color[3].bits);
    list_primitives(streams.lists, state, geometry, outputs, upload_record(memory_, render_state));
}

// The corners are both positions and texture coordinates, so the vertex processor has nothing to do.
void DrawWriter::reload(Stream& lists, const gles2_tier::View& view, uint32_t width, uint32_t height) {
    const auto right = static_cast<float>(width), bottom = static_cast<float>(height);
    const std::vector<std::array<float, 4>> corners{{right, 0, 0, 1}, {0, 0, 0, 1}, {0, bottom, 0, 1}};
    const uint32_t vertices = memory_.upload(corners);
    RenderState state = plain_render_state(memory_, texel_shader);
    state.varyings = vertices;
    state.varying_stride = kVectorBytes;
    state.has_textures = true;
    state.texture_count = 1;
    state.texture_table = memory_.upload(std::vector{upload_attachment(memory_, view)});
    if (describe(view.desc().format).is_depth_stencil())
        write_depth_stencil_bytes(state);
    set_viewport(lists, 0, 0, right, bottom);
    lists << DrawState{upload_record(memory_, state), vertices} << PrimitiveSetup{} << ListSetup{}
          << Indices{memory_.upload(std::vector<uint8_t>{0, 1, 2})} << IndexedPositions{vertices}
          << ListPrimitives{
                 .count = static_cast<uint32_t>(corners.size()), .shape = Shape::Rectangle, .indexed = true};
}

} // namespace tepui::lima
