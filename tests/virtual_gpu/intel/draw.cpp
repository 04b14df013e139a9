// A draw, from its vertices to the rasteriser.

#include "drivers/intel/hardware/codes.h"
#include "virtual_gpu/core/assembly.h"
#include "virtual_gpu/core/primitives.h"
#include "virtual_gpu/intel/fragments.h"

#include <cmath>

namespace tepui::intel::model {

namespace {

using hal::Topology;
using virtual_gpu::Corners;

constexpr uint32_t kMostVertices = 1 << 24;

hal::Rect intersect(const hal::Rect& rect, int32_t min_x, int32_t min_y, int32_t max_x, int32_t max_y) {
    const int32_t left = std::max(rect.x, min_x), top = std::max(rect.y, min_y);
    const auto length = [](int64_t from, int64_t end, int64_t last) {
        return static_cast<uint32_t>(std::max<int64_t>(std::min(end, last + 1) - from, 0));
    };
    return {left, top, length(left, int64_t{rect.x} + rect.width, max_x),
            length(top, int64_t{rect.y} + rect.height, max_y)};
}

class Rasterizer {
public:
    Rasterizer(const Machine& machine, uint32_t stage_clips, uint32_t stage_culls)
        : machine_(machine), clip_(machine.get<Clip>()), setup_(machine.get<Setup>()),
          raster_(machine.get<Raster>()), fragments_(machine) {
        virtual_gpu::RasterSetup& raster = primitive_.raster;
        raster.samples = fragments_.sample_positions();
        const bool is_multisampled = raster_.multisample && raster.samples.size() > 1;
        const bool culls_front = raster_.cull == Cull::Both || raster_.cull == Cull::Front;
        const bool culls_back = raster_.cull == Cull::Both || raster_.cull == Cull::Back;
        const bool front_is_negative = raster_.front_is_counter_clockwise;
        raster.cull_negative = front_is_negative ? culls_front : culls_back;
        raster.cull_positive = front_is_negative ? culls_back : culls_front;
        raster.polygon_mode[!front_is_negative] = static_cast<hal::PolygonMode>(raster_.front_fill);
        raster.polygon_mode[front_is_negative] = static_cast<hal::PolygonMode>(raster_.back_fill);
        const double width = static_cast<float>(setup_.line_width) / kLineWidthUnits;
        raster.line_width = width == 0 ? 1 : width;
        raster.line_shape = is_multisampled || raster_.smooth_lines ? virtual_gpu::LineShape::Rectangle
                                                                    : virtual_gpu::LineShape::Parallelogram;
        primitive_.clips_near = clip_.enabled && raster_.clips_near;
        primitive_.clips_far = clip_.enabled && raster_.clips_far;
        primitive_.depth_zero_to_one = clip_.depth_zero_to_one;
        primitive_.clip_mask = !clip_.enabled                ? 0
                               : clip_.forces_clip_distances ? clip_.clip_distances
                                                             : stage_clips;
        primitive_.cull_mask = clip_.enabled ? stage_culls : 0;
        if (clip_.enabled && clip_.clips_to_viewport)
            primitive_.discard_band = {1, 1};
        if (machine.get<Windower>().stipples_lines) {
            const auto stipple = machine.get<LineStipple>();
            primitive_.stipple = {static_cast<uint16_t>(stipple.factor),
                                  static_cast<uint16_t>(stipple.pattern)};
        }
    }

    void draw(const Run& run, bool as_rectangles) {
        const std::vector<Corners> primitives = virtual_gpu::assemble(run.topology, run.vertices.size());
        machine_.count(Register::ClipperInvocations, clip_.statistics ? primitives.size() : 0);
        if (clip_.enabled && clip_.mode == ClipMode::RejectAll)
            return;
        primitive_.stipple_position = 0;
        const unsigned triangles_each =
            run.topology == Topology::Quads || run.topology == Topology::QuadStrip ? 2 : 1;
        for (uint32_t index = 0; index < primitives.size(); ++index) {
            const Corners& corners = primitives[index];
            Primitive primitive{{},
                                corners.count,
                                run.vertices[provoking(run.topology, corners)],
                                run.first_primitive +
                                    (run.topology == Topology::Polygon ? 0 : index / triangles_each)};
            primitive_.raster.edges = corners.edges;
            for (unsigned corner = 0; corner < corners.count; ++corner) {
                primitive.corners[corner] = run.vertices[corners.at[corner]];
                primitive_.raster.edges &= ~(!primitive.corners[corner]->starts_edge << corner);
            }
            if (run.topology == Topology::Lines)
                primitive_.stipple_position = 0;
            draw(primitive);
            if (as_rectangles)
                complete_rectangle(primitive);
        }
    }

private:
    uint32_t provoking(Topology topology, const Corners& corners) const {
        const uint32_t last = corners.at[corners.count - 1];
        const bool is_first = setup_.triangle_provoking == 0;
        switch (topology) {
        case Topology::Points:
        case Topology::Polygon: return corners.at[0];
        case Topology::TriangleFan: return corners.at[setup_.fan_provoking % 3];
        case Topology::Quads: return is_first ? last & ~3u : last | 3;
        case Topology::QuadStrip: return is_first ? (last | 1) - 3 : last | 1;
        default:
            return corners.count == 2 ? corners.at[setup_.line_provoking % 2]
                   : is_first         ? corners.at[corners.first_provoking]
                                      : last;
        }
    }

    // The fourth corner is opposite the second.
    void complete_rectangle(Primitive primitive) {
        const auto [first, second, third] = primitive.corners;
        Vertex fourth = *first;
        for (unsigned word = 4 * kPositionVector; word < fourth.words.size(); ++word) {
            if (first->words[word] == second->words[word])
                fourth.words[word] = third->words[word];
            else if (second->words[word] != third->words[word])
                fourth.words[word] = std::bit_cast<uint32_t>(first->real(0, word) + third->real(0, word) -
                                                             second->real(0, word));
        }
        primitive.corners = {first, third, &fourth};
        draw(primitive);
    }

    void select_viewport(uint32_t index) {
        if (std::exchange(viewport_, index) == index)
            return;
        const auto area = machine_.get<DrawingRectangle>();
        hal::Rect& bounds = primitive_.raster.bounds;
        bounds = intersect({0, 0, ~0u, ~0u}, area.min_x, area.min_y, area.max_x, area.max_y);
        if (setup_.applies_viewport) {
            const auto view = machine_.dynamic<ViewportState>(machine_.get<ViewportPointer>().offset, index);
            primitive_.scale = {view.scale_x, view.scale_y, view.scale_z};
            primitive_.offset = {view.center_x, view.center_y, view.center_z};
            const auto pixel = [](float place) {
                return static_cast<int32_t>(std::clamp(std::nearbyint(place), -1e6f, 1e6f));
            };
            bounds =
                intersect(bounds, pixel(view.min_x), pixel(view.min_y), pixel(view.max_x), pixel(view.max_y));
        }
        if (raster_.scissors) {
            const auto scissor = machine_.dynamic<ScissorState>(machine_.get<ScissorPointer>().offset, index);
            bounds = intersect(bounds, scissor.min_x, scissor.min_y, scissor.max_x, scissor.max_y);
        }
    }

    void set_depth_bias(std::span<const virtual_gpu::ClipSpaceVertex> vertices) {
        const bool by_fill[] = {raster_.biases_solids, raster_.biases_lines, raster_.biases_points};
        if (vertices.size() < 3 || !to_hardware(by_fill, raster_.front_fill))
            return;
        double deepest = 0;
        for (const auto& vertex : vertices)
            deepest =
                std::fmax(deepest, std::abs(vertex.position[2] / vertex.position[3] * primitive_.scale[2] +
                                            primitive_.offset[2]));
        primitive_.raster.depth_bias = raster_.bias_constant * fragments_.depth_unit(deepest);
        primitive_.raster.depth_bias_slope = raster_.bias_slope;
        primitive_.raster.depth_bias_clamp = raster_.bias_clamp;
    }

    void draw(Primitive primitive) {
        const Vertex& leader = *primitive.provoking;
        const uint32_t wanted = leader.at(kHeaderVector, kViewportWord);
        primitive.viewport = wanted <= clip_.last_viewport ? wanted : 0;
        primitive.layer = clip_.ignores_layer ? 0 : leader.at(kHeaderVector, kLayerWord);
        select_viewport(primitive.viewport);
        primitive_.raster.point_size =
            setup_.fixed_point_size
                ? static_cast<float>(setup_.point_size) / kPointSizeUnits
                : std::fmin(std::fmax(leader.real(kHeaderVector, kPointSizeWord),
                                      static_cast<float>(clip_.min_point_size) / kPointSizeUnits),
                            static_cast<float>(clip_.max_point_size) / kPointSizeUnits);
        std::array<virtual_gpu::ClipSpaceVertex, 3> vertices;
        for (unsigned corner = 0; corner < primitive.count; ++corner) {
            for (unsigned axis = 0; axis < 4; ++axis)
                vertices[corner].position[axis] =
                    axis == 3 && clip_.skips_divide ? 1
                                                    : primitive.corners[corner]->real(kPositionVector, axis);
            for (unsigned plane = 0; plane < vertices[corner].distances.size(); ++plane)
                vertices[corner].distances[plane] =
                    primitive.corners[corner]->real(kClipDistanceVector, plane);
        }
        set_depth_bias(std::span(vertices).first(primitive.count));
        const virtual_gpu::ClipSpaceVertex* pointers[] = {&vertices[0], &vertices[1], &vertices[2]};
        const bool is_kept = virtual_gpu::draw_primitive(
            primitive_, {pointers, primitive.count},
            [&](const virtual_gpu::Quad& quad) { fragments_.add(primitive, quad); });
        fragments_.flush(primitive);
        machine_.count(Register::ClipperPrimitives, is_kept && setup_.statistics);
    }

    const Machine& machine_;
    const Clip clip_;
    const Setup setup_;
    const Raster raster_;
    Fragments fragments_;
    virtual_gpu::PrimitiveSetup primitive_;
    uint32_t viewport_ = ~0u;
};

// The last run may be empty. A vertex is shaded once for each instance.
std::vector<Run> fetch_runs(const VertexFetcher& fetcher, const Draw& draw, Topology topology,
                            uint32_t instance, std::vector<Vertex>& vertices) {
    vertices.reserve(draw.count);
    std::unordered_map<uint32_t, const Vertex*> known;
    std::vector<Run> runs{{topology}};
    for (uint32_t position = 0; position < draw.count; ++position) {
        const std::optional<uint32_t> number = fetcher.vertex_number(position);
        if (!number) {
            const size_t completed = virtual_gpu::assemble(topology, runs.back().vertices.size()).size();
            runs.push_back({topology, {}, 0, static_cast<uint32_t>(runs.back().first_primitive + completed)});
            continue;
        }
        const Vertex*& vertex = known[*number];
        if (!vertex)
            vertex = &vertices.emplace_back(fetcher.fetch(*number, instance));
        runs.back().vertices.push_back(vertex);
    }
    return runs;
}

} // namespace

void run_draw(const Machine& machine, Draw draw) {
    if (draw.from_registers) {
        draw.count = machine.reg(Register::DrawVertexCount);
        draw.first = machine.reg(Register::DrawFirstVertex);
        draw.instance_count = machine.reg(Register::DrawInstanceCount);
        draw.first_instance = machine.reg(Register::DrawFirstInstance);
        draw.base_vertex = static_cast<int32_t>(machine.reg(Register::DrawBaseVertex));
    }
    if (uint64_t{draw.count} * draw.instance_count > kMostVertices)
        fault("a draw has more vertices than the model takes");
    machine.words<ControlShader>();
    machine.words<Tessellator>();
    machine.words<EvaluationShader>();
    const Primitives primitives = machine.get<intel::Topology>().primitives;
    const bool as_rectangles = primitives == Primitives::Rectangles;
    const Topology topology =
        as_rectangles ? Topology::Triangles : meaning<Topology>(kPrimitives, primitives);
    const auto vertex = machine.get<VertexShader>();
    const auto geometry = machine.get<GeometryShader>();
    const auto captures = machine.get<Capture>();
    const bool renders =
        captures.rendering == Forced::No ? !captures.discards : captures.rendering == Forced::On;
    std::optional<Rasterizer> rasterizer;
    if (renders)
        rasterizer.emplace(machine, geometry.enabled ? geometry.clip_distances : vertex.clip_distances,
                           geometry.enabled ? geometry.cull_distances : vertex.cull_distances);
    const auto count_primitives = [&](Register counter, const Run& run) {
        machine.count(counter, virtual_gpu::assemble(run.topology, run.vertices.size()).size());
    };
    const auto finish = [&](const Run& run) {
        if (geometry.enabled && geometry.statistics)
            count_primitives(Register::GeometryPrimitives, run);
        if (captures.enabled)
            capture(machine, run);
        if (renders && run.stream == captures.drawn_stream)
            rasterizer->draw(run, as_rectangles);
    };
    const VertexFetcher fetcher(machine, draw);
    for (uint32_t instance = 0; draw.count && instance < draw.instance_count; ++instance) {
        std::vector<Vertex> vertices;
        const std::vector<Run> runs = fetch_runs(fetcher, draw, topology, instance, vertices);
        shade_vertices(machine, vertices);
        for (const Run& run : runs) {
            if (machine.get<FetchStatistics>().enabled) {
                machine.count(Register::InputVertices, run.vertices.size());
                count_primitives(Register::InputPrimitives, run);
            }
            geometry.enabled ? shade_geometry(machine, run, finish) : finish(run);
        }
    }
}

} // namespace tepui::intel::model
