// From a draw's indices to primitives for the rasteriser.

#include "drivers/amd/hardware/enums.h"
#include "virtual_gpu/amd/pixels.h"
#include "virtual_gpu/core/primitives.h"

#include <cmath>

namespace tepui::amd {

namespace {

using virtual_gpu::ClipSpaceVertex;
using virtual_gpu::Corners;
using virtual_gpu::PrimitiveSetup;

constexpr double kHalfSizeSteps = 8, kSlopeSteps = 16;
constexpr unsigned kViewportRegisters = 6, kAllTransforms = 0x3f;
// The components of the second position.
enum Misc { PointSize, EdgeFlag, Layer };

float as_float(uint32_t bits) {
    return std::bit_cast<float>(bits);
}

// The runs of indices between restarts.
std::vector<std::vector<uint32_t>> read_strips(const Engine& engine, const DrawCall& call) {
    std::vector<std::vector<uint32_t>> strips(1);
    const uint32_t size = call.is_indexed ? index_bytes(engine) : 0;
    const RestartEnable restart = size ? engine[reg::kGeMultiPrimIbResetEn] : RestartEnable{};
    const uint32_t offset = engine[reg::kGeIndxOffset];
    if (size && call.indices % size)
        fault("the indices are not aligned");
    for (uint32_t position = 0; position < call.count; ++position) {
        uint32_t index = size ? 0 : position;
        if (size && position < call.readable_indices)
            std::memcpy(
                &index,
                engine.memory.readable(call.indices + uint64_t{position} * size, size, "an index").data(),
                size);
        if (restart.enable && index == (engine[reg::kVgtMultiPrimIbResetIndx] &
                                        low_bits(restart.matches_all_bits ? 32 : 8 * size)))
            strips.emplace_back();
        else
            strips.back().push_back(index + offset);
    }
    return strips;
}

hal::Rect scissor_of(const Engine& engine, unsigned viewport) {
    uint32_t left = 0, top = 0, right = UINT16_MAX, bottom = UINT16_MAX;
    const auto cut = [&](Register<Corner> corners) {
        const Corner first = engine[corners[0]], last = engine[corners[1]];
        left = std::max(left, first.x);
        top = std::max(top, first.y);
        right = std::min(right, last.x);
        bottom = std::min(bottom, last.y);
    };
    for (Register<Corner> corners :
         {reg::kPaScScreenScissor, reg::kPaScWindowScissor, reg::kPaScGenericScissor})
        cut(corners);
    if (engine[reg::kPaScModeCntl0].viewport_scissor)
        cut(reg::kPaScVportScissor[2 * viewport]);
    return {static_cast<int32_t>(left), static_cast<int32_t>(top), std::max(right, left) - left,
            std::max(bottom, top) - top};
}

class Assembler {
public:
    explicit Assembler(Engine& engine)
        : engine_(engine), mode_(engine[reg::kPaSuScModeCntl]), outputs_(engine[reg::kPaClVsOutCntl]),
          clip_(engine[reg::kPaClClipCntl]), transform_(engine[reg::kPaClVteCntl]), pixels_(engine) {
        if (engine[reg::kPaScWindowOffset] || !engine[reg::kPaSuVtxCntl].centers_at_half)
            fault("a window offset, and pixel centres at whole numbers, are unknown");
        set_up_rasterizer();
        set_up_clipper();
        choose_viewport(0);
    }

    void draw(const Primitives& primitives, const std::vector<Vertex>& vertices, PrimitiveType type) {
        for (size_t index = 0; index < primitives.corners.size(); ++index) {
            const Corners& corners = primitives.corners[index];
            Primitive primitive{.provoking = &vertices[provoking_vertex(primitives, index, type)],
                                .count = corners.count};
            for (unsigned corner = 0; corner < 3; ++corner)
                primitive.vertices[corner] = &vertices[corners.at[corner < corners.count ? corner : 0]];
            if (primitives.starts_strip[index])
                setup_.stipple_position = 0;
            draw(primitive, corners.edges, type == PrimitiveType::Rectangles);
        }
        pixels_.flush();
    }

private:
    // A polygon always has its first, and both halves of a quad have the same.
    uint32_t provoking_vertex(const Primitives& primitives, size_t index, PrimitiveType type) const {
        const bool is_last = mode_.provoking_vertex_last && type != PrimitiveType::Polygon;
        const bool is_quad = type == PrimitiveType::Quads || type == PrimitiveType::QuadStrip;
        const Corners& corners = primitives.corners[!is_quad ? index : is_last ? index | 1 : index / 2 * 2];
        return corners.at[is_last ? corners.count - 1 : corners.first_provoking];
    }

    void set_up_rasterizer() {
        virtual_gpu::RasterSetup& raster = setup_.raster;
        // On a screen whose y grows downwards, a positive area is clockwise.
        raster.cull_positive = mode_.front_is_clockwise ? mode_.cull_front : mode_.cull_back;
        raster.cull_negative = mode_.front_is_clockwise ? mode_.cull_back : mode_.cull_front;
        if (mode_.has_face_modes) {
            raster.polygon_mode[mode_.front_is_clockwise] =
                from_hardware<hal::PolygonMode>(kFaceModes, mode_.front_mode);
            raster.polygon_mode[!mode_.front_is_clockwise] =
                from_hardware<hal::PolygonMode>(kFaceModes, mode_.back_mode);
        }
        raster.samples = pixels_.coverage_positions();
        raster.point_size = engine_[reg::kPaSuPointSize].second / kHalfSizeSteps;
        raster.line_width = engine_[reg::kPaSuLineCntl].first / kHalfSizeSteps;
        const PaScLineCntl lines = engine_[reg::kPaScLineCntl];
        raster.line_shape = lines.perpendicular_ends || lines.expand_width ? virtual_gpu::LineShape::Rectangle
                                                                           : virtual_gpu::LineShape::HalfOpen;
        if (engine_[reg::kPaScModeCntl0].line_stipple) {
            const PaScLineStipple stipple = engine_[reg::kPaScLineStipple];
            setup_.stipple = {static_cast<uint16_t>(stipple.factor), static_cast<uint16_t>(stipple.pattern)};
        }
    }

    void set_up_clipper() {
        setup_.clips_near = !clip_.no_clipping && !clip_.no_near_plane;
        setup_.clips_far = !clip_.no_clipping && !clip_.no_far_plane;
        setup_.depth_zero_to_one = clip_.depth_zero_to_one;
        if (clip_.no_clipping)
            return;
        setup_.clip_mask = outputs_.clip_mask | clip_.user_planes;
        setup_.cull_mask = outputs_.cull_mask;
        setup_.discard_band = {engine_[reg::kPaClGuardBand[3]], engine_[reg::kPaClGuardBand[1]]};
    }

    void choose_viewport(unsigned viewport) {
        if (transform_.transforms && transform_.transforms != kAllTransforms)
            fault("part of a viewport transform is unknown");
        for (unsigned axis = 0; axis < 3 && transform_.transforms; ++axis) {
            setup_.scale[axis] = engine_[reg::kPaClVport[viewport * kViewportRegisters + 2 * axis]];
            setup_.offset[axis] = engine_[reg::kPaClVport[viewport * kViewportRegisters + 2 * axis + 1]];
        }
        setup_.raster.bounds = scissor_of(engine_, viewport);
    }

    ClipSpaceVertex in_clip_space(const Vertex& vertex) const {
        ClipSpaceVertex result{std::bit_cast<std::array<float, 4>>(vertex.positions[0])};
        float& w = result.position[3];
        w = transform_.w_is_plain ? w : 1 / w;
        for (unsigned axis = 0; axis < 3; ++axis)
            result.position[axis] *= (axis < 2 ? transform_.xy_is_divided : transform_.z_is_divided) ? w : 1;
        unsigned next = 1 + outputs_.has_misc_vector;
        for (unsigned vector : SetBits(outputs_.distance_vectors))
            std::memcpy(&result.distances[4 * vector], &vertex.positions[next++], sizeof(Vector));
        for (unsigned plane : SetBits(clip_.user_planes & ~outputs_.clip_mask)) {
            result.distances[plane] = 0;
            for (unsigned axis = 0; axis < 4; ++axis)
                result.distances[plane] += engine_[reg::kPaClUcp[4 * plane + axis]] * result.position[axis];
        }
        return result;
    }

    void set_depth_bias(std::span<const ClipSpaceVertex> corners) {
        const DepthBiasFormat format = engine_[reg::kPaSuPolyOffsetDbFmtCntl];
        double deepest = 0;
        for (const ClipSpaceVertex& corner : corners)
            deepest = std::max(deepest, std::abs(corner.position[2] / corner.position[3] * setup_.scale[2] +
                                                 setup_.offset[2]));
        const int exponent =
            format.exponent + (format.is_float && std::isnormal(deepest) ? std::ilogb(deepest) : 0);
        setup_.raster.depth_bias = std::ldexp(engine_[reg::kPaSuPolyOffset[1]], exponent);
        setup_.raster.depth_bias_slope = engine_[reg::kPaSuPolyOffset[0]] / kSlopeSteps;
        setup_.raster.depth_bias_clamp = engine_[reg::kPaSuPolyOffsetClamp];
    }

    void read_misc_vector(Primitive& primitive) {
        const uint32_t layer = primitive.provoking->positions[1][Layer];
        primitive.layer = outputs_.layer ? static_cast<uint16_t>(layer) : 0;
        if (outputs_.viewport)
            choose_viewport(primitive.viewport = (layer >> 16) % hal::kMaxViewports);
        if (outputs_.point_size) {
            const HalfSizes limits = engine_[reg::kPaSuPointMinmax];
            setup_.raster.point_size =
                std::fmin(std::fmax(as_float(primitive.vertices[0]->positions[1][PointSize]),
                                    limits.first / kHalfSizeSteps),
                          limits.second / kHalfSizeSteps);
        }
        for (unsigned corner = 0; corner < 3 && outputs_.edge_flag; ++corner)
            setup_.raster.edges &= ~((~primitive.vertices[corner]->positions[1][EdgeFlag] & 1) << corner);
    }

    void draw(Primitive& primitive, uint8_t edges, bool is_rectangle) {
        setup_.raster.edges = edges;
        setup_.raster.larger_y_owns_ties = mirrors_edges_ && (primitive.count < 3 || is_rectangle);
        if (outputs_.has_misc_vector)
            read_misc_vector(primitive);
        std::array<ClipSpaceVertex, 3> corners;
        for (unsigned corner = 0; corner < 3; ++corner)
            corners[corner] = in_clip_space(*primitive.vertices[corner]);
        if (mode_.bias_front || mode_.bias_back)
            set_depth_bias(corners);
        const std::array<const ClipSpaceVertex*, 3> pointers{&corners[0], &corners[1], &corners[2]};
        engine_.count(&Statistics::clipper_invocations, 1);
        const bool is_drawn =
            virtual_gpu::draw_primitive(setup_, std::span(pointers).first(primitive.count),
                                        [&](const virtual_gpu::Quad& quad) { pixels_.add(primitive, quad); });
        engine_.count(&Statistics::clipper_primitives, is_drawn);
        if (!is_rectangle)
            return;
        // The other half has the first corner mirrored in the diagonal.
        for (unsigned axis = 0; axis < 4; ++axis)
            corners[0].position[axis] =
                corners[1].position[axis] + corners[2].position[axis] - corners[0].position[axis];
        primitive.is_mirrored = true;
        virtual_gpu::draw_primitive(setup_, std::array{pointers[0], pointers[2], pointers[1]},
                                    [&](const virtual_gpu::Quad& quad) { pixels_.add(primitive, quad); });
    }

    Engine& engine_;
    const PaSuScModeCntl mode_;
    const PaClVsOutCntl outputs_;
    const PaClClipCntl clip_;
    const PaClVteCntl transform_;
    const bool mirrors_edges_ = engine_[reg::kPaScEdgerule] == kMirroredEdgeRule;
    PixelStage pixels_;
    PrimitiveSetup setup_;
};

// Shades each distinct vertex once.
Primitives deduplicated(Primitives primitives) {
    std::unordered_map<uint32_t, uint32_t> places;
    std::vector<uint32_t> ids;
    for (Corners& corners : primitives.corners) {
        for (uint32_t& corner : std::span(corners.at).first(corners.count)) {
            const auto [place, is_new] = places.try_emplace(primitives.ids[corner], ids.size());
            if (is_new)
                ids.push_back(place->first);
            corner = place->second;
        }
    }
    primitives.ids = std::move(ids);
    return primitives;
}

// Gives each primitive vertices of its own, which carry its number. The parts of a quad or polygon share one.
Primitives numbered(Primitives primitives, hal::Topology topology) {
    const bool is_quad = topology == hal::Topology::Quads || topology == hal::Topology::QuadStrip;
    std::vector<uint32_t> ids;
    uint32_t count = 0;
    for (size_t index = 0; index < primitives.corners.size(); ++index) {
        count +=
            is_quad ? index % 2 == 0 : topology != hal::Topology::Polygon || primitives.starts_strip[index];
        Corners& corners = primitives.corners[index];
        for (uint32_t& corner : std::span(corners.at).first(corners.count)) {
            ids.push_back(primitives.ids[corner]);
            primitives.numbers.push_back(count - 1);
            corner = ids.size() - 1;
        }
    }
    primitives.ids = std::move(ids);
    return primitives;
}

} // namespace

uint32_t index_bytes(const Engine& engine) {
    const IndexType type = engine[reg::kVgtIndexType].type;
    return type == IndexType::Byte ? 1 : type == IndexType::Short ? 2 : 4;
}

void draw(Engine& engine, const DrawCall& call) {
    const PrimitiveType type = engine[reg::kVgtPrimitiveType].type;
    if (type == PrimitiveType::None)
        fault("a draw has no type of primitive");
    const auto topology = type == PrimitiveType::Rectangles
                              ? hal::Topology::Triangles
                              : from_hardware<hal::Topology>(kPrimitiveTypes, type);
    const bool has_geometry_shader = engine[reg::kVgtShaderStagesEn].geometry;
    Primitives primitives;
    std::vector<std::vector<uint32_t>> inputs;
    for (const std::vector<uint32_t>& strip : read_strips(engine, call)) {
        primitives.add(topology, strip);
        for (std::vector<uint32_t>& input :
             virtual_gpu::assemble_with_adjacency(topology, has_geometry_shader ? strip.size() : 0)) {
            for (uint32_t& vertex : input)
                vertex = strip[vertex];
            inputs.push_back(std::move(input));
        }
    }
    engine.count(&Statistics::input_vertices, uint64_t{call.instances} * primitives.ids.size());
    engine.count(&Statistics::input_primitives, uint64_t{call.instances} * primitives.corners.size());
    const bool has_numbers = engine[reg::kVgtPrimitiveidEn] && !has_geometry_shader;
    if (has_numbers && !engine[reg::kVgtGsMode].scenario)
        fault("primitives are numbered without a scenario in VgtGsMode");
    primitives =
        has_numbers ? numbered(std::move(primitives), topology) : deduplicated(std::move(primitives));

    const VgtStrmoutConfig streams = engine[reg::kVgtStrmoutConfig];
    VertexStage vertex_stage(engine);
    std::optional<Assembler> assembler;
    if (!engine[reg::kPaClClipCntl].discard)
        assembler.emplace(engine);
    for (uint32_t instance = 0; instance < call.instances; ++instance) {
        const auto finish = [&](const Primitives& list, unsigned stream) {
            if (streams.streams >> stream & 1)
                vertex_stage.capture(list, instance, stream);
            if (stream != streams.drawn_stream)
                return;
            const std::vector<Vertex> vertices = vertex_stage.shade(list, instance, stream);
            if (assembler)
                assembler->draw(list, vertices, has_geometry_shader ? PrimitiveType::None : type);
        };
        if (has_geometry_shader) {
            run_geometry_shader(engine, inputs, instance, finish);
        } else {
            engine.count(&Statistics::vertex_invocations, primitives.ids.size());
            finish(primitives, 0);
        }
    }
}

} // namespace tepui::amd
