#include "gl/state/enable.h"

#include "gl/debug/output.h"
#include "gl/direct/indexed_state.h"
#include "gl/fixed/evaluator.h"
#include "gl/fixed/lighting.h"
#include "gl/texture/texture.h"
#include "gl/vertex/vertex_array.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

struct Switch {
    GLenum token;
    Cap cap;
    GLbitfield group;
    DirtyFlags dirty;
    unsigned count = 1; // of consecutive tokens
};

constexpr DirtyFlags kCodeAndRaster{Dirty::FixedFunction, Dirty::Raster};

constexpr Switch kSwitches[] = {
    {GL_DEPTH_TEST, Cap::DepthTest, GL_DEPTH_BUFFER_BIT, Dirty::DepthStencil},
    {GL_CULL_FACE, Cap::CullFace, GL_POLYGON_BIT, Dirty::Raster},
    {GL_STENCIL_TEST, Cap::StencilTest, GL_STENCIL_BUFFER_BIT, Dirty::DepthStencil},
    {GL_ALPHA_TEST, Cap::AlphaTest, GL_COLOR_BUFFER_BIT, Dirty::FixedFunction},
    {GL_AUTO_NORMAL, Cap::AutoNormal, GL_EVAL_BIT, {}},
    {GL_BLEND_ADVANCED_COHERENT_KHR, Cap::AdvancedBlendCoherent, GL_COLOR_BUFFER_BIT, {}},
    {GL_CLIP_PLANE0, Cap::ClipPlane0, GL_TRANSFORM_BIT, kCodeAndRaster, kMaxClipPlanes},
    {GL_COLOR_LOGIC_OP, Cap::ColorLogicOp, GL_COLOR_BUFFER_BIT, Dirty::Blend},
    {GL_COLOR_MATERIAL, Cap::ColorMaterial, GL_LIGHTING_BIT, {Dirty::FixedFunction, Dirty::BuiltinUniforms}},
    {GL_COLOR_SUM, Cap::ColorSum, GL_FOG_BIT, Dirty::FixedFunction},
    {GL_DEPTH_BOUNDS_TEST_EXT, Cap::DepthBoundsTest, GL_DEPTH_BUFFER_BIT, Dirty::DepthStencil},
    {GL_DEPTH_CLAMP, Cap::DepthClamp, GL_TRANSFORM_BIT, Dirty::Raster},
    {GL_DITHER, Cap::Dither, GL_COLOR_BUFFER_BIT, {}},
    {GL_FOG, Cap::Fog, GL_FOG_BIT, Dirty::FixedFunction},
    {GL_FRAGMENT_PROGRAM_ARB, Cap::FragmentProgram, 0, Dirty::FixedFunction},
    {GL_FRAGMENT_SHADER_ATI, Cap::AtiFragmentShader, 0, Dirty::FixedFunction},
    {GL_FRAMEBUFFER_SRGB, Cap::FramebufferSrgb, GL_COLOR_BUFFER_BIT, Dirty::Framebuffer},
    {GL_INDEX_LOGIC_OP, Cap::IndexLogicOp, GL_COLOR_BUFFER_BIT, {}},
    {GL_LIGHT0, Cap::Light0, GL_LIGHTING_BIT, Dirty::FixedFunction, kMaxLights},
    {GL_LIGHTING, Cap::Lighting, GL_LIGHTING_BIT, Dirty::FixedFunction},
    {GL_LINE_SMOOTH, Cap::LineSmooth, GL_LINE_BIT, kCodeAndRaster},
    {GL_LINE_STIPPLE, Cap::LineStipple, GL_LINE_BIT, Dirty::Raster},
    {GL_MULTISAMPLE, Cap::Multisample, GL_MULTISAMPLE_BIT, kCodeAndRaster | Dirty::Multisample},
    {GL_NORMALIZE, Cap::Normalize, GL_TRANSFORM_BIT, Dirty::FixedFunction},
    {GL_POINT_SMOOTH, Cap::PointSmooth, GL_POINT_BIT, kCodeAndRaster},
    {GL_POINT_SPRITE, Cap::PointSprite, GL_POINT_BIT, kCodeAndRaster},
    {GL_POLYGON_OFFSET_FILL, Cap::PolygonOffsetFill, GL_POLYGON_BIT, Dirty::Raster},
    {GL_POLYGON_OFFSET_LINE, Cap::PolygonOffsetLine, GL_POLYGON_BIT, Dirty::Raster},
    {GL_POLYGON_OFFSET_POINT, Cap::PolygonOffsetPoint, GL_POLYGON_BIT, Dirty::Raster},
    {GL_POLYGON_SMOOTH, Cap::PolygonSmooth, GL_POLYGON_BIT, Dirty::Raster},
    {GL_POLYGON_STIPPLE, Cap::PolygonStipple, GL_POLYGON_BIT, Dirty::FixedFunction},
    {GL_PRIMITIVE_RESTART, Cap::PrimitiveRestart, 0, {}},
    {GL_PRIMITIVE_RESTART_FIXED_INDEX, Cap::PrimitiveRestartFixedIndex, 0, {}},
    {GL_PRIMITIVE_RESTART_NV, Cap::PrimitiveRestart, 0, {}},
    {GL_RASTER_POSITION_UNCLIPPED_IBM, Cap::RasterPositionUnclipped, GL_TRANSFORM_BIT, {}},
    {GL_RASTERIZER_DISCARD, Cap::RasterizerDiscard, 0, Dirty::Raster},
    {GL_RESCALE_NORMAL, Cap::RescaleNormal, GL_TRANSFORM_BIT, Dirty::FixedFunction},
    {GL_SAMPLE_ALPHA_TO_COVERAGE, Cap::SampleAlphaToCoverage, GL_MULTISAMPLE_BIT, Dirty::Multisample},
    {GL_SAMPLE_ALPHA_TO_ONE, Cap::SampleAlphaToOne, GL_MULTISAMPLE_BIT, Dirty::Multisample},
    {GL_SAMPLE_COVERAGE, Cap::SampleCoverage, GL_MULTISAMPLE_BIT, Dirty::Multisample},
    {GL_SAMPLE_MASK, Cap::SampleMask, GL_MULTISAMPLE_BIT, Dirty::Multisample},
    {GL_SAMPLE_SHADING, Cap::SampleShading, GL_MULTISAMPLE_BIT, Dirty::Multisample},
    {GL_STENCIL_TEST_TWO_SIDE_EXT, Cap::StencilTwoSide, GL_STENCIL_BUFFER_BIT, Dirty::DepthStencil},
    {GL_TEXTURE_CUBE_MAP_SEAMLESS, Cap::SeamlessCubeMap, 0, Dirty::Textures},
    {GL_VERTEX_PROGRAM_ARB, Cap::VertexProgram, 0, Dirty::FixedFunction},
    {GL_VERTEX_PROGRAM_POINT_SIZE, Cap::ProgramPointSize, 0, Dirty::Raster},
    {GL_VERTEX_PROGRAM_TWO_SIDE, Cap::ProgramTwoSide, 0, Dirty::FixedFunction},
};

// One token is past those that a profile knows.
bool is_offered(const Profile& profile, GLenum token) {
    return token == GL_RASTER_POSITION_UNCLIPPED_IBM ? profile.has(Ext::IBM_rasterpos_clip)
                                                     : profile.knows(token);
}

const Switch* find_switch(const Context& context, GLenum token) {
    for (const Switch& row : kSwitches) {
        if (token - row.token < row.count)
            return is_offered(context.profile, row.token) ? &row : nullptr;
    }
    return nullptr;
}

Cap cap_of(const Switch& row, GLenum token) {
    return static_cast<Cap>(static_cast<unsigned>(row.cap) + token - row.token);
}

bool* find_debug_switch(Context& context, GLenum token) {
    if (token == GL_DEBUG_OUTPUT)
        return &context.debug->enabled;
    return token == GL_DEBUG_OUTPUT_SYNCHRONOUS ? &context.debug->synchronous : nullptr;
}

bool is_fixed_target(const Context& context, GLenum token) {
    const std::optional<TextureTarget> target = find_texture_target(context, token);
    return target && static_cast<unsigned>(*target) < kFixedTargetCount;
}

bool* find_indexed_switch(Context& context, GLenum token) {
    if (!context.profile.has_fixed_functions() || !context.profile.knows(token))
        return nullptr;
    if (map_components(token)) {
        const bool is_patch = token >= GL_MAP2_COLOR_4;
        return &context.state.evaluator
                    .enabled[is_patch][token - (is_patch ? GL_MAP2_COLOR_4 : GL_MAP1_COLOR_4)];
    }
    if (token == GL_TEXTURE_GEN_STR_OES)
        return &active_fixed_unit(context).generation.enabled[0]; // which stands for all three
    if (token >= GL_TEXTURE_GEN_S && token <= GL_TEXTURE_GEN_Q)
        return &active_fixed_unit(context).generation.enabled[token - GL_TEXTURE_GEN_S];
    if (is_fixed_target(context, token))
        return &active_fixed_unit(context)
                    .enabled[static_cast<unsigned>(*find_texture_target(context, token))];
    return nullptr;
}

// For GL_BLEND and GL_SCISSOR_TEST, which have a switch for each draw buffer or viewport.
void set_switches(Context& context, GLenum token, unsigned which, bool on) {
    const auto apply = [&](auto& bits, Dirty dirty) {
        context.update(bits, on ? bits | which : bits & ~which, dirty);
    };
    if (token == GL_BLEND)
        apply(context.state.color.blended, Dirty::Blend);
    else
        apply(context.state.scissor.enabled, Dirty::Viewport);
}

bool is_switch_on(const State& state, GLenum token, unsigned index) {
    return (token == GL_BLEND ? state.color.blended : state.scissor.enabled) >> index & 1;
}

void check_indexed_switch(const Context& context, GLenum token, GLuint index) {
    if (token == GL_BLEND)
        check_index("the draw buffer", index, context.capabilities.max_color_attachments);
    else if (token == GL_SCISSOR_TEST && context.profile.knows(GL_MAX_VIEWPORTS))
        check_index("the viewport", index, context.capabilities.max_viewports);
    else
        invalid_enum("indexed capability", token);
}

void set_enabled(Context& context, GLenum token, bool on) {
    if (token == GL_BLEND || token == GL_SCISSOR_TEST) {
        set_switches(context, token, ~0u, on);
    } else if (const Switch* row = find_switch(context, token)) {
        Caps caps = context.state.enabled;
        caps.set(cap_of(*row, token), on);
        context.update(context.state.enabled, caps, row->dirty);
        if (token == GL_COLOR_MATERIAL)
            track_color_material(context);
    } else if (bool* of_debug = find_debug_switch(context, token)) {
        *of_debug = on;
    } else if (bool* indexed = find_indexed_switch(context, token)) {
        context.update(*indexed, on, {Dirty::FixedFunction, Dirty::Textures});
    } else if (const std::optional<unsigned> attribute = find_named_array(context, token)) {
        set_array_enabled(context, *attribute, on); // as in EXT_vertex_array
    } else {
        invalid_enum("capability", token);
    }
}

void set_enabled(Context& context, GLenum token, GLuint index, bool on) {
    if (with_indexed_unit(context, token, index, [&] { set_enabled(context, token, on); }))
        return;
    check_indexed_switch(context, token, index);
    set_switches(context, token, 1u << index, on);
}

} // namespace

FixedTextureUnit& active_fixed_unit(Context& context) {
    TextureState& state = context.state.texture;
    if (state.active_unit >= kMaxTextureCoords)
        invalid_operation("unit %u is past the %u of the fixed functions", state.active_unit,
                          kMaxTextureCoords);
    return state.units[state.active_unit];
}

std::optional<bool> is_enabled(Context& context, GLenum token) {
    if (token == GL_BLEND || token == GL_SCISSOR_TEST)
        return is_switch_on(context.state, token, 0);
    if (const Switch* row = find_switch(context, token))
        return context.state.has(cap_of(*row, token));
    if (const bool* of_debug = find_debug_switch(context, token))
        return *of_debug;
    // The units past those of the fixed functions have no target enabled.
    if (context.state.texture.active_unit >= kMaxTextureCoords && context.profile.has_fixed_functions() &&
        is_fixed_target(context, token))
        return false;
    if (const bool* indexed = find_indexed_switch(context, token))
        return *indexed;
    if (const std::optional<unsigned> attribute = find_named_array(context, token))
        return context.vertex_array->is_enabled(*attribute);
    return {};
}

Caps caps_of_groups(GLbitfield groups) {
    if (groups & GL_ENABLE_BIT)
        return Caps::all();
    Caps caps;
    for (const Switch& row : kSwitches) {
        if (row.group & groups)
            caps.bits |= low_bits(row.count) << static_cast<unsigned>(row.cap);
    }
    return caps;
}

void api::Enable(Context& context, GLenum token) {
    set_enabled(context, token, true);
}

void api::Disable(Context& context, GLenum token) {
    set_enabled(context, token, false);
}

void api::Enablei(Context& context, GLenum token, GLuint index) {
    set_enabled(context, token, index, true);
}

void api::Disablei(Context& context, GLenum token, GLuint index) {
    set_enabled(context, token, index, false);
}

GLboolean api::IsEnabledi(Context& context, GLenum token, GLuint index) {
    GLboolean on = false;
    if (with_indexed_unit(context, token, index, [&] { on = IsEnabled(context, token); }))
        return on;
    check_indexed_switch(context, token, index);
    return is_switch_on(context.state, token, index);
}

GLboolean api::IsEnabled(Context& context, GLenum token) {
    const std::optional<bool> on = is_enabled(context, token);
    if (!on)
        invalid_enum("capability", token);
    return *on;
}

} // namespace tepui::gl
