#include "vulkan/pipeline/state_pieces.h"

#include "util/bits.h"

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

template <auto... members>
void copy_blend(State& to, const State& from) {
    for (size_t index = 0; index < to.blend.attachments.size(); ++index)
        ((to.blend.attachments[index].*members = from.blend.attachments[index].*members), ...);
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
using Samples = hal::MultisampleState;
using Blend = hal::AttachmentBlend;
using Patches = hal::TessellationState;

template <auto... members>
constexpr auto copy_raster = copy_in<&State::raster, members...>;
template <auto... members>
constexpr auto copy_depth = copy_in<&State::depth_stencil, members...>;
template <auto... members>
constexpr auto copy_samples = copy_in<&State::multisample, members...>;
template <auto... members>
constexpr auto copy_patches = copy_in<&State::tessellation, members...>;

constexpr Piece kPieces[] = {
    {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, kInputSubset, copy<&State::vertex_input, &State::strides>},
    {VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE, kInputSubset, copy<&State::strides>},
    {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, kInputSubset, copy<&State::topology>},
    {VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE, kInputSubset, copy<&State::primitive_restart>},

    {VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT, kGeometrySubset, copy_patches<&Patches::patch_size>},
    {VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT, kGeometrySubset,
     copy_patches<&Patches::reverses_winding>},
    {VK_DYNAMIC_STATE_VIEWPORT, kGeometrySubset, copy<&State::viewports>},
    {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, kGeometrySubset, copy<&State::viewports, &State::viewport_count>},
    {VK_DYNAMIC_STATE_SCISSOR, kGeometrySubset, copy<&State::scissors>},
    {VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT, kGeometrySubset, copy<&State::scissors>},
    {VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE, kGeometrySubset, copy_raster<&Raster::discard>},
    {VK_DYNAMIC_STATE_CULL_MODE, kGeometrySubset, copy_raster<&Raster::cull>},
    {VK_DYNAMIC_STATE_FRONT_FACE, kGeometrySubset, copy_raster<&Raster::front_is_positive>},
    {VK_DYNAMIC_STATE_LINE_WIDTH, kGeometrySubset, copy_raster<&Raster::line_width>},
    {VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, kGeometrySubset, copy_raster<&Raster::depth_bias>},
    {VK_DYNAMIC_STATE_DEPTH_BIAS, kGeometrySubset,
     copy_raster<&Raster::depth_bias_constant, &Raster::depth_bias_slope, &Raster::depth_bias_clamp>},
    {VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT, kGeometrySubset, copy_raster<&Raster::stream>},
    {VK_DYNAMIC_STATE_POLYGON_MODE_EXT, kGeometrySubset, copy_raster<&Raster::polygon_mode>},
    {VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT, kGeometrySubset,
     copy_raster<&Raster::provoking_vertex_last>},
    {VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT, kGeometrySubset,
     copy_raster<&Raster::depth_zero_to_one>},
    {VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT, kGeometrySubset, copy_raster<&Raster::depth_clamp>},
    {VK_DYNAMIC_STATE_DEPTH_CLIP_ENABLE_EXT, kGeometrySubset, copy<&State::depth_clip>},
    {VK_DYNAMIC_STATE_LINE_RASTERIZATION_MODE_EXT, kGeometrySubset, copy_raster<&Raster::line_mode>},
    {VK_DYNAMIC_STATE_LINE_STIPPLE_EXT, kGeometrySubset, copy_raster<&Raster::line_stipple>},
    {VK_DYNAMIC_STATE_LINE_STIPPLE_ENABLE_EXT, kGeometrySubset, copy<&State::line_stipple_enabled>},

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
    {VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT, kOutputSubset, copy<&State::logic_op_enabled>},
    {VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT, kOutputSubset, copy_blend<&Blend::enabled>},
    {VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT, kOutputSubset,
     copy_blend<&Blend::color, &Blend::alpha, &Blend::advanced>},
    {VK_DYNAMIC_STATE_COLOR_BLEND_ADVANCED_EXT, kOutputSubset,
     copy_blend<&Blend::advanced, &Blend::overlap, &Blend::source_premultiplied,
                &Blend::destination_premultiplied>},
    {VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT, kOutputSubset, copy_blend<&Blend::write_mask>},
    {VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT, kOutputSubset, copy<&State::samples>},
    {VK_DYNAMIC_STATE_SAMPLE_MASK_EXT, kOutputSubset, copy_samples<&Samples::sample_mask>},
    {VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT, kOutputSubset, copy_samples<&Samples::alpha_to_coverage>},
    {VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT, kOutputSubset, copy_samples<&Samples::alpha_to_one>},
    {kNever, kOutputSubset, copy<&State::min_sample_shading>},
};
static_assert(std::size(kPieces) <= 8 * sizeof(StatePieces));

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

} // namespace tepui::vk
