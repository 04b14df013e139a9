#include "vulkan/pipeline/graphics_state.h"

#include "util/bits.h"
#include "vulkan/format.h"

#include <cmath>

namespace tepui::vk {
namespace {

using State = GraphicsState;

template <auto... members>
void copy(State& to, const State& from) {
    ((to.*members = from.*members), ...);
}

template <auto group, auto... members>
void copy_in(State& to, const State& from) {
    ((to.*group.*members = from.*group.*members), ...);
}

template <auto... members>
void copy_stencil(State& to, const State& from) {
    for (size_t face = 0; face < to.depth_stencil.stencil.size(); ++face)
        ((to.depth_stencil.stencil[face].*members = from.depth_stencil.stencil[face].*members), ...);
}

struct Piece {
    VkDynamicState state;
    VkGraphicsPipelineLibraryFlagsEXT subsets;
    void (*copy)(State& to, const State& from);
};

constexpr VkDynamicState kNever = VK_DYNAMIC_STATE_MAX_ENUM;

using Raster = hal::RasterState;
using Depth = hal::DepthStencilState;
using Face = hal::StencilFace;

template <auto... members>
constexpr auto copy_raster = copy_in<&State::raster, members...>;
template <auto... members>
constexpr auto copy_depth = copy_in<&State::depth_stencil, members...>;

constexpr Piece kPieces[] = {
    {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, kInputSubset, copy<&State::vertex_input, &State::strides>},
    {VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE, kInputSubset, copy<&State::strides>},
    {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, kInputSubset, copy<&State::topology>},
    {VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE, kInputSubset, copy<&State::primitive_restart>},

    {VK_DYNAMIC_STATE_VIEWPORT, kGeometrySubset, copy<&State::viewport>},
    {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, kGeometrySubset, copy<&State::viewport>},
    {VK_DYNAMIC_STATE_SCISSOR, kGeometrySubset, copy<&State::scissor>},
    {VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT, kGeometrySubset, copy<&State::scissor>},
    {VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE, kGeometrySubset, copy_raster<&Raster::discard>},
    {VK_DYNAMIC_STATE_CULL_MODE, kGeometrySubset, copy_raster<&Raster::cull>},
    {VK_DYNAMIC_STATE_FRONT_FACE, kGeometrySubset, copy_raster<&Raster::front_is_positive>},
    {VK_DYNAMIC_STATE_LINE_WIDTH, kGeometrySubset, copy_raster<&Raster::line_width>},
    {VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, kGeometrySubset, copy_raster<&Raster::depth_bias>},
    {VK_DYNAMIC_STATE_DEPTH_BIAS, kGeometrySubset,
     copy_raster<&Raster::depth_bias_constant, &Raster::depth_bias_slope, &Raster::depth_bias_clamp>},
    {kNever, kGeometrySubset,
     copy_raster<&Raster::polygon_mode, &Raster::provoking_vertex_last, &Raster::depth_zero_to_one,
                 &Raster::depth_clip, &Raster::depth_clamp>},

    {VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, kFragmentSubset, copy_depth<&Depth::depth_test>},
    {VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, kFragmentSubset, copy_depth<&Depth::depth_write>},
    {VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, kFragmentSubset, copy_depth<&Depth::depth_compare>},
    {VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE, kFragmentSubset, copy_depth<&Depth::depth_bounds_test>},
    {VK_DYNAMIC_STATE_DEPTH_BOUNDS, kFragmentSubset,
     copy_depth<&Depth::min_depth_bound, &Depth::max_depth_bound>},
    {VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, kFragmentSubset, copy_depth<&Depth::stencil_test>},
    {VK_DYNAMIC_STATE_STENCIL_OP, kFragmentSubset,
     copy_stencil<&Face::fail, &Face::pass, &Face::depth_fail, &Face::compare>},
    {VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK, kFragmentSubset, copy_stencil<&Face::compare_mask>},
    {VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, kFragmentSubset, copy_stencil<&Face::write_mask>},
    {VK_DYNAMIC_STATE_STENCIL_REFERENCE, kFragmentSubset, copy_stencil<&Face::reference>},

    {VK_DYNAMIC_STATE_BLEND_CONSTANTS, kOutputSubset, copy_in<&State::blend, &hal::BlendState::constant>},
    {VK_DYNAMIC_STATE_LOGIC_OP_EXT, kOutputSubset, copy<&State::logic_op>},
    {VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT, kOutputSubset, copy<&State::color_writes>},
    {kNever, kOutputSubset, copy_in<&State::blend, &hal::BlendState::attachments>},
    {kNever, kOutputSubset, copy<&State::logic_op_enabled, &State::samples, &State::multisample>},
};

// The start and length of the part of a span of pixels that touches the interval between two edges.
std::pair<int32_t, uint32_t> clip_span(int32_t start, uint32_t length, double edge, double other_edge) {
    const double end = std::fmin(static_cast<double>(start) + length, std::ceil(std::fmax(edge, other_edge)));
    const double first = std::fmax(start, std::floor(std::fmin(edge, other_edge)));
    return first < end ? std::pair<int32_t, uint32_t>(first, end - first) : std::pair(start, 0u);
}

template <typename Predicate>
StatePieces select_pieces(const Predicate& is_wanted) {
    StatePieces pieces = 0;
    for (size_t index = 0; index < std::size(kPieces); ++index)
        pieces |= StatePieces{is_wanted(kPieces[index])} << index;
    return pieces;
}

} // namespace

StatePieces pieces_of(VkDynamicState state) {
    return select_pieces([&](const Piece& piece) { return piece.state == state; });
}

StatePieces pieces_of_library(VkGraphicsPipelineLibraryFlagsEXT subsets) {
    return select_pieces([&](const Piece& piece) { return (piece.subsets & subsets) != 0; });
}

void copy_pieces(GraphicsState& to, const GraphicsState& from, StatePieces pieces) {
    for (unsigned index : SetBits(pieces))
        kPieces[index].copy(to, from);
}

void VertexInput::add_attribute(uint32_t location, uint32_t buffer, VkFormat format, uint32_t offset) {
    layout.attributes[location] = {to_format(format), static_cast<uint8_t>(buffer), offset};
    buffer_count = std::max(buffer_count, buffer + 1);
}

// A divisor of zero never advances.
void VertexInput::set_rate(uint32_t buffer, VkVertexInputRate rate, uint32_t divisor) {
    divisors[buffer] = rate == VK_VERTEX_INPUT_RATE_VERTEX ? 0 : divisor ? divisor : UINT32_MAX;
}

hal::BlendState GraphicsState::effective_blend() const {
    hal::BlendState result = blend;
    if (logic_op_enabled)
        result.logic_op = logic_op;
    for (unsigned index : SetBits(static_cast<uint8_t>(~color_writes)))
        result.attachments[index].write_mask = 0;
    return result;
}

hal::Rect GraphicsState::effective_scissor() const {
    const auto [x, width] = clip_span(scissor.x, scissor.width, viewport.x, viewport.x + viewport.width);
    const auto [y, height] = clip_span(scissor.y, scissor.height, viewport.y, viewport.y + viewport.height);
    return {x, y, width, height};
}

void GraphicsState::set_topology(VkPrimitiveTopology value) {
    using enum hal::Topology;
    constexpr hal::Topology kTopologies[] = {Points, Lines, LineStrip, Triangles, TriangleStrip, TriangleFan};
    if (value >= std::size(kTopologies))
        fail(VK_ERROR_FEATURE_NOT_PRESENT, "topology %d needs geometry or tessellation shaders", value);
    topology = kTopologies[value];
}

void GraphicsState::set_viewport(const VkViewport& value) {
    viewport = {value.x, value.y, value.width, value.height, value.minDepth, value.maxDepth};
}

void GraphicsState::set_cull_mode(VkCullModeFlags mode) {
    raster.cull.set(hal::Face::Front, mode & VK_CULL_MODE_FRONT_BIT);
    raster.cull.set(hal::Face::Back, mode & VK_CULL_MODE_BACK_BIT);
}

void GraphicsState::enable_depth_bias(bool enabled) {
    for (auto mode : {hal::PolygonMode::Fill, hal::PolygonMode::Line, hal::PolygonMode::Point})
        raster.depth_bias.set(mode, enabled);
}

void GraphicsState::set_color_writes(std::span<const VkBool32> enables) {
    color_writes = 0xff;
    for (size_t index = 0; index < enables.size(); ++index)
        color_writes ^= !enables[index] << index;
}

hal::Rect to_rect(const VkRect2D& rect) {
    return {rect.offset.x, rect.offset.y, rect.extent.width, rect.extent.height};
}

void set_stencil_ops(hal::StencilFace& face, VkStencilOp fail, VkStencilOp pass, VkStencilOp depth_fail,
                     VkCompareOp compare) {
    face.fail = static_cast<hal::StencilOp>(fail);
    face.pass = static_cast<hal::StencilOp>(pass);
    face.depth_fail = static_cast<hal::StencilOp>(depth_fail);
    face.compare = static_cast<hal::CompareOp>(compare);
}

} // namespace tepui::vk
