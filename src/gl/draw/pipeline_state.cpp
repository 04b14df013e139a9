#include "gl/draw/prepare.h"
#include "gl/fixed/compatibility.h"
#include "gl/framebuffer/targets.h"
#include "gl/state/translate.h"
#include "gl/state/value.h"
#include "util/bits.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tepui::gl {
namespace {

hal::Viewport viewport(const Context& context, unsigned index) {
    const State& state = context.state;
    const float offset = context.compatibility->piece.depth_offset;
    const auto& [box, near, far] = state.viewports[index];
    hal::Viewport viewport{box.x, box.y, box.width, box.height, near + offset, far + offset};
    if (state.transform.clip_origin == GL_UPPER_LEFT) {
        viewport.y += viewport.height;
        viewport.height = -viewport.height;
    }
    return viewport;
}

bool is_multisampled(const State& state, const DrawCache& cache) {
    return cache.samples > 1 && state.has(Cap::Multisample);
}

void add_line_styles(hal::RasterState& raster, const Context& context) {
    const State& state = context.state;
    const hal::Capabilities& device = context.capabilities;
    if (state.has(Cap::LineStipple) && device.features.has(hal::Feature::LineStipple))
        raster.line_stipple = {static_cast<uint16_t>(state.line.stipple_factor), state.line.stipple_pattern};
    if (device.features.has(hal::Feature::LineStyles)) {
        raster.smooth_points = smooths_points(context);
        raster.line_mode = smooths_lines(context) ? hal::LineMode::Smooth : hal::LineMode::Default;
    } else if (context.draw.executable->smooths) {
        // Coverage fades over a pixel, and a plain line's width is measured along an axis.
        raster.point_size = std::min(raster.point_size + 1, device.max_point_size);
        raster.line_width = std::min(std::ceil((raster.line_width + 1) * std::numbers::sqrt2_v<float>),
                                     device.max_line_width);
    }
}

hal::RasterState raster_state(const Context& context) {
    const State& state = context.state;
    const PolygonState& polygon = state.polygon;
    const bool is_upside_down = state.transform.clip_origin == GL_UPPER_LEFT;
    const auto [front_mode, back_mode] = device_polygon_modes(context);
    hal::RasterState raster{
        .discard = state.has(Cap::RasterizerDiscard),
        .front_is_positive = (polygon.front_face == GL_CCW) != is_upside_down,
        .polygon_mode = {polygon_mode(front_mode), polygon_mode(back_mode)},
        .provoking_vertex_last = state.lighting.provoking_vertex == GL_LAST_VERTEX_CONVENTION,
        .depth_zero_to_one = state.transform.clip_depth_mode == GL_ZERO_TO_ONE,
        .depth_clip = !state.has(Cap::DepthClamp),
        .depth_clamp = state.has(Cap::DepthClamp),
        .clip_distances = state.clip_planes(),
        .multisample = is_multisampled(state, context.draw),
        .point_coord_flipped = state.point.sprite_origin == GL_UPPER_LEFT,
        .shader_point_size = context.profile.is_es() || state.has(Cap::ProgramPointSize) ||
                             context.draw.executable->generated_vertex_stage,
        .point_size = std::min({std::max(state.point.size, state.point.min_size), state.point.max_size,
                                context.capabilities.max_point_size}),
        .points_clip_by_center = !context.profile.is_es(),
        .line_width = std::min(state.line.width, context.capabilities.max_line_width),
        .depth_bias_constant = polygon.offset_units,
        .depth_bias_slope = polygon.offset_factor,
        .depth_bias_clamp = polygon.offset_clamp,
    };
    if (state.has(Cap::CullFace))
        raster.cull.bits = face_bits(polygon.cull_face);
    raster.depth_bias.set(hal::PolygonMode::Fill, state.has(Cap::PolygonOffsetFill));
    raster.depth_bias.set(hal::PolygonMode::Line, state.has(Cap::PolygonOffsetLine));
    raster.depth_bias.set(hal::PolygonMode::Point, state.has(Cap::PolygonOffsetPoint));
    add_line_styles(raster, context);
    return raster;
}

hal::MultisampleState multisample_state(const State& state, const DrawCache& cache) {
    if (!is_multisampled(state, cache))
        return {};
    const MultisampleState& given = state.multisample;
    const auto samples = static_cast<float>(cache.samples);
    const bool has_alpha = !(cache.integer_colors & 1);
    hal::MultisampleState multisample{.sample_mask = state.has(Cap::SampleMask) ? given.sample_mask : ~0u,
                                      .alpha_to_coverage = has_alpha && state.has(Cap::SampleAlphaToCoverage),
                                      .alpha_to_one = has_alpha && state.has(Cap::SampleAlphaToOne),
                                      .sample_shading = state.has(Cap::SampleShading) &&
                                                        given.min_sample_shading * samples > 1};
    if (state.has(Cap::SampleCoverage)) {
        const auto mask = static_cast<uint32_t>(low_bits(std::lround(given.coverage * samples)));
        multisample.sample_mask &= given.invert_coverage ? ~mask : mask;
    }
    return multisample;
}

hal::StencilFace stencil_face(const StencilFace& face) {
    return {compare_op(face.function),
            stencil_op(face.fail),
            stencil_op(face.depth_fail),
            stencil_op(face.pass),
            static_cast<uint8_t>(std::clamp(face.reference, 0, UINT8_MAX)),
            static_cast<uint8_t>(face.value_mask),
            static_cast<uint8_t>(face.write_mask)};
}

// A packed image may be attached for only one of its aspects.
hal::DepthStencilState depth_stencil_state(const State& state, const DrawCache& cache) {
    hal::DepthStencilState result;
    if (cache.depth_bits && state.has(Cap::DepthTest))
        result = {.depth_test = true,
                  .depth_write = state.depth.write,
                  .depth_compare = compare_op(state.depth.function)};
    if (cache.has_stencil && state.has(Cap::StencilTest)) {
        result.stencil_test = true;
        result.stencil = {stencil_face(state.stencil.faces[0]), stencil_face(state.back_stencil())};
    }
    if (cache.depth_bits && state.has(Cap::DepthBoundsTest)) {
        result.depth_bounds_test = true;
        result.min_depth_bound = state.depth.bounds[0];
        result.max_depth_bound = state.depth.bounds[1];
    }
    return result;
}

hal::TessellationState tessellation_state(const PatchState& patch) {
    return {.patch_size = static_cast<uint8_t>(patch.vertices),
            .outer = patch.outer_levels,
            .inner = patch.inner_levels};
}

} // namespace

void set_pipeline_state(Context& context, DirtyFlags dirty) {
    hal::Encoder& encoder = context.stream.encoder();
    const State& state = context.state;
    if (dirty.has(Dirty::Viewport)) {
        const unsigned count =
            context.draw.executable->writes_viewport_index ? context.capabilities.max_viewports : 1;
        for (unsigned index = 0; index < count; ++index) {
            encoder.set_viewport(viewport(context, index), index);
            encoder.set_scissor(scissored(context, context.draw.area, index), index);
        }
    }
    if (dirty.has(Dirty::Raster))
        encoder.set_raster(raster_state(context));
    if (dirty.has(Dirty::Multisample))
        encoder.set_multisample(multisample_state(state, context.draw));
    if (dirty.has(Dirty::DepthStencil))
        encoder.set_depth_stencil(depth_stencil_state(state, context.draw));
    if (dirty.has(Dirty::Blend))
        encoder.set_blend(blend_state(state, context.draw));
    if (dirty.has(Dirty::Tessellation))
        encoder.set_tessellation(tessellation_state(state.patch));
}

} // namespace tepui::gl
