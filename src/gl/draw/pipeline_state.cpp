#include "gl/draw/prepare.h"
#include "gl/framebuffer/targets.h"
#include "gl/state/translate.h"
#include "gl/state/value.h"
#include "util/bits.h"

#include <algorithm>
#include <cmath>

namespace tepui::gl {
namespace {

hal::Viewport viewport(const State& state) {
    const auto [x, y, width, height] = state.viewports[0].box;
    hal::Viewport viewport{x, y, width, height, state.viewports[0].near, state.viewports[0].far};
    if (state.transform.clip_origin == GL_UPPER_LEFT) {
        viewport.y += viewport.height;
        viewport.height = -viewport.height;
    }
    return viewport;
}

hal::RasterState raster_state(const Context& context) {
    const State& state = context.state;
    const PolygonState& polygon = state.polygon;
    const bool is_upside_down = state.transform.clip_origin == GL_UPPER_LEFT;
    hal::RasterState raster{
        .front_is_positive = (polygon.front_face == GL_CCW) != is_upside_down,
        .polygon_mode = {polygon_mode(polygon.modes[0]), polygon_mode(polygon.modes[1])},
        .provoking_vertex_last = state.lighting.provoking_vertex == GL_LAST_VERTEX_CONVENTION,
        .depth_zero_to_one = state.transform.clip_depth_mode == GL_ZERO_TO_ONE,
        .depth_clip = !state.has(Cap::DepthClamp),
        .depth_clamp = state.has(Cap::DepthClamp),
        .clip_distances = state.clip_planes(),
        .multisample = state.has(Cap::Multisample),
        .point_coord_flipped = state.point.sprite_origin == GL_UPPER_LEFT,
        .shader_point_size = context.profile.is_es() || state.has(Cap::ProgramPointSize) ||
                             context.draw.executable->generated_vertex_stage,
        .point_size = std::min({std::max(state.point.size, state.point.min_size), state.point.max_size,
                                context.capabilities.max_point_size}),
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
    return raster;
}

hal::MultisampleState multisample_state(const State& state, uint32_t samples) {
    if (samples == 1 || !state.has(Cap::Multisample))
        return {};
    hal::MultisampleState multisample{.alpha_to_coverage = state.has(Cap::SampleAlphaToCoverage),
                                      .alpha_to_one = state.has(Cap::SampleAlphaToOne)};
    if (state.has(Cap::SampleCoverage)) {
        const auto mask = static_cast<uint32_t>(
            low_bits(std::lround(state.multisample.coverage * static_cast<float>(samples))));
        multisample.sample_mask = state.multisample.invert_coverage ? ~mask : mask;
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
    if (cache.has_depth && state.has(Cap::DepthTest))
        result = {.depth_test = true,
                  .depth_write = state.depth.write,
                  .depth_compare = compare_op(state.depth.function)};
    if (cache.has_stencil && state.has(Cap::StencilTest)) {
        result.stencil_test = true;
        result.stencil = {stencil_face(state.stencil.faces[0]), stencil_face(state.stencil.faces[1])};
    }
    return result;
}

// An image with no alpha may be stored with a channel for it, which must act as if it held one.
hal::BlendFactor factor_for(GLenum factor, bool has_alpha) {
    switch (has_alpha ? GL_NONE : factor) {
    case GL_DST_ALPHA: return hal::BlendFactor::One;
    case GL_ONE_MINUS_DST_ALPHA:
    case GL_SRC_ALPHA_SATURATE: return hal::BlendFactor::Zero;
    default: return blend_factor(factor);
    }
}

hal::AttachmentBlend attachment_blend(const State& state, unsigned index, bool has_alpha) {
    const auto equation = [&](const BlendChannels& channels) {
        return hal::BlendEquation{blend_op(channels.equation), factor_for(channels.source, has_alpha),
                                  factor_for(channels.destination, has_alpha)};
    };
    const ColorBufferState& color = state.color;
    if (!(color.blended >> index & 1) || state.has(Cap::ColorLogicOp))
        return {.write_mask = color.write_masks[index]};
    return {true, color.write_masks[index], equation(color.blend[index].rgb),
            equation(color.blend[index].alpha)};
}

hal::BlendState blend_state(const State& state, const DrawCache& cache) {
    hal::BlendState blend{.constant = state.color.blend_color};
    for (unsigned index = 0; index < hal::kMaxColorAttachments; ++index)
        blend.attachments[index] = attachment_blend(state, index, !(cache.colors_without_alpha >> index & 1));
    if (state.has(Cap::ColorLogicOp))
        blend.logic_op = static_cast<hal::LogicOp>(state.color.logic_op - GL_CLEAR);
    return blend;
}

} // namespace

void set_pipeline_state(Context& context, DirtyFlags dirty) {
    hal::Encoder& encoder = context.stream.encoder();
    const State& state = context.state;
    if (dirty.has(Dirty::Viewport)) {
        encoder.set_viewport(viewport(state));
        encoder.set_scissor(scissored(context, context.draw.area));
    }
    if (dirty.has(Dirty::Raster))
        encoder.set_raster(raster_state(context));
    if (dirty.has(Dirty::Multisample))
        encoder.set_multisample(multisample_state(state, context.draw.samples));
    if (dirty.has(Dirty::DepthStencil))
        encoder.set_depth_stencil(depth_stencil_state(state, context.draw));
    if (dirty.has(Dirty::Blend))
        encoder.set_blend(blend_state(state, context.draw));
}

} // namespace tepui::gl
