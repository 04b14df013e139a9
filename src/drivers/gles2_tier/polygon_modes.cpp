#include "drivers/gles2_tier/polygon_modes.h"

#include "compiler/analysis/usage.h"
#include "compiler/ir/clone.h"
#include "compiler/ir/interpret.h"
#include "compiler/pipeline.h"
#include "drivers/gles2_tier/without_varyings.h"
#include "util/bits.h"
#include "util/float_mode.h"
#include "util/log.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace tepui::gles2_tier {

namespace {

using enum hal::Topology;
using hal::PolygonMode;

constexpr size_t kVerticesAtOnce = 48;
constexpr float kDepthStep = 0x1p-23f; // two of the attachment's, since rounding can undo one

struct Corner {
    std::array<float, 4> clip{};
    bool starts_edge = true;
};
using Triangle = std::span<const Corner, 3>;

// Empty if the shader does not end.
std::vector<Corner> shade(const State& state, std::span<const uint32_t> vertices, FetchAttribute fetch) {
    std::vector<uint8_t> constants(state.constants.begin(), state.constants.end());
    ir::InterpreterHost host;
    host.push_constants = constants;
    std::vector<Corner> corners;
    std::vector<ir::Invocation> invocations;
    for (; !vertices.empty(); vertices = vertices.subspan(invocations.size())) {
        invocations.resize(std::min(vertices.size(), kVerticesAtOnce));
        for (size_t lane = 0; lane < invocations.size(); ++lane) {
            for (unsigned location : SetBits(state.program->attribute_mask))
                std::ranges::copy(fetch(location, vertices[lane]).bits,
                                  &invocations[lane].inputs.at(location));
        }
        if (std::string error; !ir::interpret(*state.program->outline_shader, host, invocations, error)) {
            log_message("a draw of unfilled polygons is skipped: %s", error.c_str());
            return {};
        }
        for (ir::Invocation& invocation : invocations) {
            ir::Locations& outputs = invocation.outputs[0];
            Corner& corner = corners.emplace_back();
            std::memcpy(corner.clip.data(), &outputs.at(ir::Builtin::Position), sizeof(corner.clip));
            corner.starts_edge = std::bit_cast<float>(outputs.at(ir::Builtin::EdgeFlag)) != 0;
        }
    }
    return corners;
}

// Of three columns of the corners' clip coordinates. With x, y and w it has the sign of the visible part's
// area, even if a corner is behind the eye.
double determinant(Triangle triangle, unsigned first, unsigned second) {
    double sum = 0;
    for (unsigned row = 0; row < 3; ++row) {
        const auto &next = triangle[(row + 1) % 3].clip, &last = triangle[(row + 2) % 3].clip;
        sum +=
            triangle[row].clip[3] * (double{next[first]} * last[second] - double{last[first]} * next[second]);
    }
    return sum;
}

float depth_offset(const State& state, Triangle triangle) {
    const hal::Viewport& view = state.viewport;
    const double area = determinant(triangle, 0, 1);
    const double depth_scale = (view.max_depth - view.min_depth) * (state.raster.depth_zero_to_one ? 2 : 1);
    const double steepest = std::max(std::abs(determinant(triangle, 2, 1) / view.width),
                                     std::abs(determinant(triangle, 0, 2) / view.height));
    const double slope = area ? steepest * std::abs(depth_scale / area) : 0;
    return static_cast<float>(slope * state.raster.depth_bias_slope +
                              kDepthStep * state.raster.depth_bias_constant);
}

// A bit for each corner that starts an edge of the polygon. Its triangles are a fan around their last corner.
unsigned boundary_edges(hal::Topology topology, size_t index, size_t count) {
    const size_t fan = topology == Polygon ? count : topology == Quads || topology == QuadStrip ? 2 : 1;
    return 1 | (index % fan == fan - 1) << 1 | (index % fan == 0) << 2;
}

void append(PrimitiveList& list, std::span<const uint32_t, 3> vertices, unsigned edges) {
    // From the polygon's first corner on.
    for (unsigned corner : {2, 0, 1}) {
        if (list.topology == Triangles)
            list.vertices.push_back(vertices[(corner + 1) % 3]);
        else if (edges >> corner & 1)
            list.vertices.push_back(vertices[corner]);
        if (list.topology == Lines && edges >> corner & 1)
            list.vertices.push_back(vertices[(corner + 1) % 3]);
    }
    list.provoking.resize(list.vertices.size(), vertices.back());
}

} // namespace

Program::Program(const hal::ProgramDesc& desc) {
    for (const std::unique_ptr<ir::Shader>& shader : desc.shaders) {
        if (shader && shader->find_builtin(ir::Mode::shader_out, ir::Builtin::EdgeFlag))
            outline_shader = ir::clone(*shader);
    }
    if (!outline_shader)
        return;
    compiler::lower_for_backend(*outline_shader, {.fuse_fma = false});
    outline_shader = without_varyings(*outline_shader);
    for (const compiler::IoUsage& input : compiler::gather_usage(*outline_shader).inputs)
        attribute_mask |= 1u << input.location;
}

bool has_unfilled_polygons(const State& state, hal::Topology topology) {
    return topology >= Triangles && state.program->outline_shader &&
           state.raster.polygon_mode != std::array<PolygonMode, 2>{};
}

void apply_polygon_modes(const State& state, hal::Topology topology, std::span<const uint32_t> triangles,
                         FetchAttribute fetch, FunctionRef<void(const PrimitiveList&)> draw) {
    const DefaultFloatMode float_mode;
    const hal::RasterState& raster = state.raster;
    const bool takes_flags = topology == Triangles || topology == Quads || topology == Polygon;
    const std::vector<Corner> corners = shade(state, triangles, fetch);
    PrimitiveList list;
    for (size_t first = 0; first < corners.size(); first += 3) {
        const Triangle triangle(&corners[first], 3);
        const bool is_positive = determinant(triangle, 0, 1) * state.viewport.height > 0;
        const hal::Face face = is_positive == raster.front_is_positive ? hal::Face::Front : hal::Face::Back;
        if (raster.cull.has(face))
            continue;
        const PolygonMode mode = raster.polygon_mode[static_cast<size_t>(face)];
        const hal::Topology form = mode == PolygonMode::Fill   ? Triangles
                                   : mode == PolygonMode::Line ? Lines
                                                               : Points;
        const float offset =
            form != Triangles && raster.depth_bias.has(mode) ? depth_offset(state, triangle) : 0;
        if (form != list.topology || offset != list.depth_offset)
            draw(std::exchange(list, {.topology = form, .depth_offset = offset}));
        unsigned edges = boundary_edges(topology, first / 3, corners.size() / 3);
        for (unsigned corner = 0; takes_flags && corner < 3; ++corner)
            edges &= ~(!triangle[corner].starts_edge << corner);
        append(list, triangles.subspan(first).first<3>(), edges);
    }
    draw(list);
}

} // namespace tepui::gles2_tier
