#include "gl/context/context.h"
#include "gl/fixed/color_clamp.h"
#include "gl/framebuffer/targets.h"
#include "gl/state/get.h"

#include <algorithm>

namespace tepui::gl {
namespace {

GLint stencil_reference(const Context& context, const StencilFace& face) {
    const unsigned bits = describe_draw_image(context, hal::Aspect::Stencil).channel(GL_STENCIL).bits;
    return std::clamp(face.reference, 0, (1 << bits) - 1);
}

// Later versions have buffers that hold colours outside [0, 1].
Value color_value(const Context& context, const Vec4& color) {
    return Value::normalized(context.profile.is_at_least(30, 32) ? as_clamped(context, color)
                                                                 : saturate(color));
}

std::optional<Value> draw_buffer_state(const ColorBufferState& color, GLenum name, unsigned index) {
    const auto& [rgb, alpha] = color.blend[index];
    const uint8_t mask = color.write_masks[index];
    switch (name) {
    case GL_BLEND: return color.blended >> index & 1;
    case GL_BLEND_SRC:
    case GL_BLEND_SRC_RGB: return rgb.source;
    case GL_BLEND_DST:
    case GL_BLEND_DST_RGB: return rgb.destination;
    case GL_BLEND_EQUATION_RGB: return rgb.equation;
    case GL_BLEND_SRC_ALPHA: return alpha.source;
    case GL_BLEND_DST_ALPHA: return alpha.destination;
    case GL_BLEND_EQUATION_ALPHA: return alpha.equation;
    case GL_COLOR_WRITEMASK: return std::array{mask & 1, mask >> 1 & 1, mask >> 2 & 1, mask >> 3 & 1};
    default: return {};
    }
}

std::optional<Value> viewport_state(const State& state, GLenum name, unsigned index) {
    const auto& [box, near, far] = state.viewports[index];
    const Box& scissor = state.scissor.boxes[index];
    switch (name) {
    case GL_VIEWPORT: return std::array{box.x, box.y, box.width, box.height};
    case GL_DEPTH_RANGE: return Value::normalized(std::array{near, far});
    case GL_SCISSOR_BOX: return std::array{scissor.x, scissor.y, scissor.width, scissor.height};
    case GL_SCISSOR_TEST: return state.scissor.enabled >> index & 1;
    default: return {};
    }
}

std::optional<Value> find_in_families(const State& state, GLenum name) {
    if (const auto hint = std::ranges::find(kHints, name); hint != kHints.end())
        return state.hints[hint - kHints.begin()];
    if (const std::optional<Value> value = viewport_state(state, name, 0))
        return value;
    return draw_buffer_state(state.color, name, 0);
}

} // namespace

std::optional<Value> get_plain_state(Context& context, GLenum name) {
    const State& state = context.state;
    const StencilFace& front =
        state.stencil.faces[state.stencil.active_face == GL_BACK ? StencilBufferState::kTwoSidedBack : 0];
    const StencilFace& back = state.stencil.faces[1];
    switch (name) {
    case GL_CLIP_ORIGIN: return state.transform.clip_origin;
    case GL_CLIP_DEPTH_MODE: return state.transform.clip_depth_mode;
    case GL_PROVOKING_VERTEX: return state.lighting.provoking_vertex;
    case GL_POINT_SIZE: return state.point.size;
    case GL_POINT_SIZE_MIN: return state.point.min_size;
    case GL_POINT_SIZE_MAX: return state.point.max_size;
    case GL_POINT_FADE_THRESHOLD_SIZE: return state.point.fade_threshold;
    case GL_POINT_DISTANCE_ATTENUATION: return state.point.attenuation;
    case GL_POINT_SPRITE_COORD_ORIGIN: return state.point.sprite_origin;
    case GL_LINE_WIDTH: return state.line.width;
    case GL_LINE_STIPPLE_PATTERN: return state.line.stipple_pattern;
    case GL_LINE_STIPPLE_REPEAT: return state.line.stipple_factor;
    case GL_CULL_FACE_MODE: return state.polygon.cull_face;
    case GL_FRONT_FACE: return state.polygon.front_face;
    case GL_POLYGON_MODE: return state.polygon.modes;
    case GL_POLYGON_OFFSET_FACTOR: return state.polygon.offset_factor;
    case GL_POLYGON_OFFSET_UNITS: return state.polygon.offset_units;
    case GL_POLYGON_OFFSET_CLAMP: return state.polygon.offset_clamp;
    case GL_SAMPLE_COVERAGE_VALUE: return state.multisample.coverage;
    case GL_SAMPLE_COVERAGE_INVERT: return state.multisample.invert_coverage;
    case GL_STENCIL_FUNC: return front.function;
    case GL_STENCIL_REF: return stencil_reference(context, front);
    case GL_STENCIL_VALUE_MASK: return Value::bits(front.value_mask);
    case GL_STENCIL_WRITEMASK: return Value::bits(front.write_mask);
    case GL_STENCIL_FAIL: return front.fail;
    case GL_STENCIL_PASS_DEPTH_FAIL: return front.depth_fail;
    case GL_STENCIL_PASS_DEPTH_PASS: return front.pass;
    case GL_STENCIL_BACK_FUNC: return back.function;
    case GL_STENCIL_BACK_REF: return stencil_reference(context, back);
    case GL_STENCIL_BACK_VALUE_MASK: return Value::bits(back.value_mask);
    case GL_STENCIL_BACK_WRITEMASK: return Value::bits(back.write_mask);
    case GL_STENCIL_BACK_FAIL: return back.fail;
    case GL_STENCIL_BACK_PASS_DEPTH_FAIL: return back.depth_fail;
    case GL_STENCIL_BACK_PASS_DEPTH_PASS: return back.pass;
    case GL_DEPTH_FUNC: return state.depth.function;
    case GL_DEPTH_WRITEMASK: return state.depth.write;
    case GL_BLEND_COLOR: return color_value(context, state.color.blend_color);
    case GL_LOGIC_OP_MODE: return state.color.logic_op;
    case GL_COLOR_CLEAR_VALUE: return color_value(context, state.color.clear_color);
    case GL_DEPTH_CLEAR_VALUE: return Value::normalized(state.depth.clear_depth);
    case GL_STENCIL_CLEAR_VALUE: return state.stencil.clear_stencil;
    case GL_ACTIVE_STENCIL_FACE_EXT: return state.stencil.active_face;
    case GL_DEPTH_BOUNDS_EXT: return Value::normalized(state.depth.bounds);
    case GL_MIN_SAMPLE_SHADING_VALUE: return state.multisample.min_sample_shading;
    case GL_ALPHA_TO_COVERAGE_DITHER_MODE_NV: return state.multisample.coverage_dither;
    case GL_PATCH_VERTICES: return state.patch.vertices;
    case GL_PATCH_DEFAULT_OUTER_LEVEL: return state.patch.outer_levels;
    case GL_PATCH_DEFAULT_INNER_LEVEL: return state.patch.inner_levels;
    case GL_PRIMITIVE_RESTART_INDEX:
    case GL_PRIMITIVE_RESTART_INDEX_NV: return Value::bits(state.restart_index);
    case GL_PRIMITIVE_BOUNDING_BOX: return state.bounding_box;
    default: return find_in_families(state, name);
    }
}

std::optional<Value> get_plain_state(Context& context, GLenum name, GLuint index) {
    const State& state = context.state;
    if (name == GL_SAMPLE_MASK_VALUE) {
        check_index("the word of the mask", index, 1);
        return static_cast<GLint>(state.multisample.sample_mask);
    }
    if (context.profile.knows(GL_MAX_VIEWPORTS) && viewport_state(state, name, 0)) {
        check_index("the viewport", index, context.capabilities.max_viewports);
        return viewport_state(state, name, index);
    }
    if (!draw_buffer_state(state.color, name, 0))
        return {};
    check_index("the draw buffer", index, context.capabilities.max_color_attachments);
    return draw_buffer_state(state.color, name, index);
}

} // namespace tepui::gl
