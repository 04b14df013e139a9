// Indices, the assembly of primitives, and the set-up of the rasteriser.

#include "tepui/sample_positions.h"
#include "util/bits.h"
#include "virtual_gpu/core/assembly.h"
#include "virtual_gpu/core/primitives.h"
#include "virtual_gpu/freedreno/fragments.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu::adreno {

namespace {

constexpr uint32_t kMostVertices = 1 << 26, kMostConstants = 640;
constexpr double kSizeUnit = 16;

hal::Topology topology_of(Primitive primitive) {
    using enum hal::Topology;
    constexpr hal::Topology kTopologies[] = {Points,
                                             Points,
                                             Lines,
                                             LineStrip,
                                             Triangles,
                                             TriangleFan,
                                             TriangleStrip,
                                             LineLoop,
                                             Lines,
                                             Points,
                                             LinesAdjacency,
                                             LineStripAdjacency,
                                             TrianglesAdjacency,
                                             TriangleStripAdjacency};
    return kTopologies[static_cast<size_t>(primitive)];
}

float real(Vertex vertex, uint32_t word) {
    if (word >= vertex.size())
        fault("word %u of a vertex of %zu is read", word, vertex.size());
    return std::bit_cast<float>(vertex[word]);
}

// The distinct indices of a draw, and its primitives as positions among those.
struct Assembled {
    std::vector<uint32_t> indices;
    std::vector<Corners> primitives;
};

Assembled assemble_draw(Engine& engine, const DrawCall& call) {
    if (call.vertices > kMostVertices)
        fault("a draw of %u vertices would hang the model", call.vertices);
    const bool is_indexed = call.kind.source == IndexSource::Buffer;
    const uint32_t size = 1u << static_cast<uint32_t>(call.kind.index_size);
    const bool restarts = is_indexed && engine.get(reg::kAssembly).restarts;
    if (is_indexed && call.indices.address % size)
        fault("indices at 0x%lx are misaligned", call.indices.address);
    Assembled draw;
    std::unordered_map<uint32_t, uint32_t> known;
    std::vector<uint32_t> run;
    const auto end_run = [&] {
        for (Corners corners : assemble(topology_of(call.kind.primitive), run.size())) {
            for (unsigned corner = 0; corner < corners.count; ++corner)
                corners.at[corner] = run[corners.at[corner]];
            draw.primitives.push_back(corners);
        }
        run.clear();
    };
    for (uint32_t position = 0; position < call.vertices; ++position) {
        uint32_t index = is_indexed ? 0 : position;
        if (const uint64_t place = uint64_t{call.first_index} + position;
            is_indexed && place < call.indices.count)
            std::memcpy(&index,
                        engine.memory.readable(call.indices.address + place * size, size, "an index").data(),
                        size);
        if (restarts && index == (engine.value(reg::kRestartIndex) & low_bits(8 * size))) {
            end_run();
            continue;
        }
        const uint32_t slot =
            is_indexed ? known.try_emplace(index, draw.indices.size()).first->second : position;
        if (slot == draw.indices.size())
            draw.indices.push_back(index);
        run.push_back(slot);
    }
    end_run();
    return draw;
}

class Rasterizer {
public:
    Rasterizer(Engine& engine, const VertexPacking& packing);

    void draw(std::span<const Vertex> vertices, Vertex provoking, uint32_t id);
    // From two opposite corners. The first component of each four follows x.
    void draw_rectangle(Vertex first, Vertex second);
    void flush() { fragments_.flush(); }

private:
    static std::vector<SamplePosition> sample_positions(const Engine& engine);
    void use_viewport(uint32_t index);
    ClipSpaceVertex to_clip_space(Vertex vertex) const;

    Engine& engine_;
    const VertexPacking packing_;
    const VertexContents contents_;
    const ClipControl clipping_;
    const SetupControl control_;
    PrimitiveSetup setup_;
    Targets targets_;
    Fragments fragments_;
    std::optional<uint32_t> viewport_;
    std::optional<std::array<float, 2>> depth_range_;
    DistancePacking distances_;
};

std::vector<SamplePosition> Rasterizer::sample_positions(const Engine& engine) {
    const Samples samples = engine.get(reg::kRasterTargetSamples);
    std::vector<SamplePosition> positions(sample_count(samples.count));
    for (unsigned index = 0; index < positions.size() && !samples.at_centre; ++index) {
        const auto [x, y] = hal::sample_position(positions.size(), index);
        positions[index] = {static_cast<double>(x) / hal::kSampleGrid,
                            static_cast<double>(y) / hal::kSampleGrid};
    }
    return positions;
}

Rasterizer::Rasterizer(Engine& engine, const VertexPacking& packing)
    : engine_(engine), packing_(packing), contents_(engine.get(reg::kVertexContents)),
      clipping_(engine.get(reg::kClipControl)),
      control_(engine.get(reg::kSetupControl)), setup_{.raster = {.samples = sample_positions(engine)}},
      targets_(engine), fragments_(engine, targets_, setup_.raster.samples) {
    if (engine.get(reg::kVertexConstants).vectors + engine.get(reg::kFragmentConstants).vectors >
        kMostConstants)
        fault("the stages together have too many constants");
    RasterSetup& raster = setup_.raster;
    raster.cull_positive = control_.front_is_positive ? control_.culls_front : control_.culls_back;
    raster.cull_negative = control_.front_is_positive ? control_.culls_back : control_.culls_front;
    raster.line_width = control_.line_halves / 2.0;
    raster.line_shape = control_.rectangular_lines ? LineShape::Rectangle : LineShape::HalfOpen;
    if (!control_.rectangular_lines)
        raster.line_width = std::max(std::round(raster.line_width), 1.0);
    const Fill fill = engine.get_agreed(reg::kFillMode, reg::kVaryingFillMode).fill;
    raster.polygon_mode.fill(fill == Fill::Solid   ? hal::PolygonMode::Fill
                             : fill == Fill::Lines ? hal::PolygonMode::Line
                                                   : hal::PolygonMode::Point);
    if (control_.biases_depth) {
        raster.depth_bias_slope = engine.value(reg::kBiasSlope);
        raster.depth_bias_clamp = engine.value(reg::kBiasClamp);
    }
    setup_.clips_near = !clipping_.keeps_near && !clipping_.disables_clipping;
    setup_.clips_far = !clipping_.keeps_far && !clipping_.disables_clipping;
    setup_.depth_zero_to_one = clipping_.depth_from_zero;
    const Distances used = engine.get(reg::kDistances);
    setup_.clip_mask = used.clip;
    setup_.cull_mask = used.cull;
    if (used.clip | used.cull)
        distances_ = engine.get(reg::kDistancePacking);
}

void Rasterizer::use_viewport(uint32_t index) {
    if (std::exchange(viewport_, index) == index)
        return;
    for (uint32_t axis = 0; axis < 3 && !clipping_.skips_viewport; ++axis) {
        setup_.offset[axis] = engine_.value(reg::kViewports[6 * index + 2 * axis]);
        setup_.scale[axis] = engine_.value(reg::kViewports[6 * index + 2 * axis + 1]);
    }
    setup_.raster.bounds = intersect(intersect(engine_.rectangle(reg::kScissors[2 * index]),
                                               engine_.rectangle(reg::kViewportScissors[2 * index])),
                                     engine_.rectangle(reg::kWindow));
    if (const TileControl tile = engine_.get(reg::kTile); !tile.is_direct) {
        const Position origin = engine_.get(reg::kTileOrigin);
        const hal::Rect window = engine_.rectangle(reg::kWindow);
        if (intersect(window, {static_cast<int32_t>(origin.x), static_cast<int32_t>(origin.y), tile.width,
                               tile.height}) != window)
            fault("the window reaches outside the tile");
    }
    if (clipping_.clamps_depth)
        depth_range_ = {engine_.value(reg::kViewportDepths[2 * index]),
                        engine_.value(reg::kViewportDepths[2 * index + 1])};
}

ClipSpaceVertex Rasterizer::to_clip_space(Vertex vertex) const {
    ClipSpaceVertex result;
    for (uint32_t axis = 0; axis < 4; ++axis)
        result.position[axis] = real(vertex, packing_.position + axis);
    if (clipping_.skips_division)
        result.position[3] = 1;
    for (unsigned index : SetBits(setup_.clip_mask | setup_.cull_mask))
        result.distances[index] =
            real(vertex, (index < 4 ? distances_.first_four : distances_.last_four) + index % 4);
    return result;
}

void Rasterizer::draw(std::span<const Vertex> vertices, Vertex provoking, uint32_t id) {
    const auto integer = [&](uint32_t word) { return std::bit_cast<uint32_t>(real(provoking, word)); };
    use_viewport(contents_.viewport
                     ? std::min(integer(engine_.get(reg::kLayerPacking).viewport), hal::kMaxViewports - 1)
                     : 0);
    Facet facet = {
        {vertices[0], vertices[vertices.size() > 1], vertices[vertices.size() > 2 ? 2 : 0]}, provoking, id};
    facet.is_point = vertices.size() == 1;
    facet.depth_range = depth_range_;
    if (contents_.layer && engine_.get(reg::kLayerControl).layer) {
        const uint32_t layer = integer(engine_.get(reg::kLayerPacking).layer);
        facet.layer = layer <= engine_.value(reg::kLastLayer) ? layer : 0;
    }
    RasterSetup& raster = setup_.raster;
    if (facet.is_point || raster.polygon_mode[0] == hal::PolygonMode::Point) {
        const PointLimits limits = engine_.get(reg::kPointLimits);
        const double size = contents_.point_size ? real(vertices[0], packing_.point_size) * kSizeUnit
                                                 : engine_.value(reg::kPointSize);
        raster.point_size = std::fmin(std::fmax(size, limits.least), limits.most) / kSizeUnit;
    }
    std::array<ClipSpaceVertex, 3> corners;
    std::array<const ClipSpaceVertex*, 3> pointers{};
    double deepest = 0;
    for (size_t corner = 0; corner < vertices.size(); ++corner) {
        pointers[corner] = &(corners[corner] = to_clip_space(vertices[corner]));
        const std::array<float, 4>& position = corners[corner].position;
        deepest = std::fmax(deepest, position[2] / position[3] * setup_.scale[2] + setup_.offset[2]);
    }
    if (control_.biases_depth)
        raster.depth_bias = engine_.value(reg::kBiasUnits) * targets_.depth_unit(std::min(deepest, 1.0));
    if (raster.bounds.width)
        draw_primitive(setup_, std::span(pointers).first(vertices.size()),
                       [&](const Quad& quad) { fragments_.add(quad, facet); });
}

void Rasterizer::draw_rectangle(Vertex first, Vertex second) {
    std::vector<uint32_t> across(first.begin(), first.end()), down(second.begin(), second.end());
    for (size_t word = 0; word < across.size(); ++word) {
        if (word < packing_.position ? word % 4 == 0 : word == packing_.position)
            std::swap(across[word], down[word]);
    }
    setup_.raster.cull_positive = setup_.raster.cull_negative = false;
    draw(std::array<Vertex, 3>{first, across, second}, first, 0);
    draw(std::array<Vertex, 3>{first, second, down}, first, 0);
    flush();
}

} // namespace

void draw(Engine& engine, const DrawCall& call) {
    if (!call.vertices || !call.instances)
        return;
    const Assembled assembled = assemble_draw(engine, call);
    VertexShader shader(engine);
    const bool last_provokes = engine.get(reg::kAssembly).last_provokes;
    std::optional<Rasterizer> rasterizer;
    if (!engine.get(reg::kStreamControl).discards && !engine.get(reg::kDiscardAfterCapture).on)
        rasterizer.emplace(engine, shader.packing);
    for (uint32_t instance = 0; instance < call.instances; ++instance) {
        const std::vector<uint32_t> words = shader.run(assembled.indices, instance);
        uint32_t id = 0;
        for (const Corners& corners : assembled.primitives) {
            // The vertex that provokes stays the first or the last.
            std::array<Vertex, 3> storage;
            const std::span<Vertex> vertices = std::span(storage).first(corners.count);
            for (unsigned corner = 0; corner < corners.count; ++corner) {
                const size_t slot =
                    corners.at[(corner + (last_provokes ? 0 : corners.first_provoking)) % corners.count];
                vertices[corner] =
                    std::span(words).subspan(slot * shader.packing.words, shader.packing.words);
            }
            capture(engine, vertices);
            if (rasterizer && call.kind.primitive == Primitive::Rectangles)
                rasterizer->draw_rectangle(vertices[0], vertices[1]);
            else if (rasterizer)
                rasterizer->draw(vertices, last_provokes ? vertices.back() : vertices.front(), id++);
        }
        if (rasterizer)
            rasterizer->flush();
        engine.count(kClipperInputCounter, assembled.primitives.size());
    }
}

} // namespace tepui::virtual_gpu::adreno
