#include "gl/state/enable.h"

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
    {GL_BLEND, Cap::Blend, GL_COLOR_BUFFER_BIT, Dirty::Blend},
    {GL_DEPTH_TEST, Cap::DepthTest, GL_DEPTH_BUFFER_BIT, Dirty::DepthStencil},
    {GL_CULL_FACE, Cap::CullFace, GL_POLYGON_BIT, Dirty::Raster},
    {GL_SCISSOR_TEST, Cap::ScissorTest, GL_SCISSOR_BIT, Dirty::Viewport},
    {GL_STENCIL_TEST, Cap::StencilTest, GL_STENCIL_BUFFER_BIT, Dirty::DepthStencil},
    {GL_ALPHA_TEST, Cap::AlphaTest, GL_COLOR_BUFFER_BIT, Dirty::FixedFunction},
    {GL_AUTO_NORMAL, Cap::AutoNormal, GL_EVAL_BIT, {}},
    {GL_CLIP_PLANE0, Cap::ClipPlane0, GL_TRANSFORM_BIT, kCodeAndRaster, kMaxClipPlanes},
    {GL_COLOR_LOGIC_OP, Cap::ColorLogicOp, GL_COLOR_BUFFER_BIT, Dirty::Blend},
    {GL_COLOR_MATERIAL, Cap::ColorMaterial, GL_LIGHTING_BIT, {Dirty::FixedFunction, Dirty::BuiltinUniforms}},
    {GL_COLOR_SUM, Cap::ColorSum, GL_FOG_BIT, Dirty::FixedFunction},
    {GL_DEPTH_CLAMP, Cap::DepthClamp, GL_TRANSFORM_BIT, Dirty::Raster},
    {GL_DITHER, Cap::Dither, GL_COLOR_BUFFER_BIT, {}},
    {GL_FOG, Cap::Fog, GL_FOG_BIT, Dirty::FixedFunction},
    {GL_FRAMEBUFFER_SRGB, Cap::FramebufferSrgb, GL_COLOR_BUFFER_BIT, Dirty::Framebuffer},
    {GL_INDEX_LOGIC_OP, Cap::IndexLogicOp, GL_COLOR_BUFFER_BIT, {}},
    {GL_LIGHT0, Cap::Light0, GL_LIGHTING_BIT, Dirty::FixedFunction, kMaxLights},
    {GL_LIGHTING, Cap::Lighting, GL_LIGHTING_BIT, Dirty::FixedFunction},
    {GL_LINE_SMOOTH, Cap::LineSmooth, GL_LINE_BIT, Dirty::Raster},
    {GL_LINE_STIPPLE, Cap::LineStipple, GL_LINE_BIT, Dirty::Raster},
    {GL_MULTISAMPLE, Cap::Multisample, GL_MULTISAMPLE_BIT, {Dirty::Raster, Dirty::Multisample}},
    {GL_NORMALIZE, Cap::Normalize, GL_TRANSFORM_BIT, Dirty::FixedFunction},
    {GL_POINT_SMOOTH, Cap::PointSmooth, GL_POINT_BIT, kCodeAndRaster},
    {GL_POINT_SPRITE, Cap::PointSprite, GL_POINT_BIT, kCodeAndRaster},
    {GL_POLYGON_OFFSET_FILL, Cap::PolygonOffsetFill, GL_POLYGON_BIT, Dirty::Raster},
    {GL_POLYGON_OFFSET_LINE, Cap::PolygonOffsetLine, GL_POLYGON_BIT, Dirty::Raster},
    {GL_POLYGON_OFFSET_POINT, Cap::PolygonOffsetPoint, GL_POLYGON_BIT, Dirty::Raster},
    {GL_POLYGON_SMOOTH, Cap::PolygonSmooth, GL_POLYGON_BIT, Dirty::Raster},
    {GL_POLYGON_STIPPLE, Cap::PolygonStipple, GL_POLYGON_BIT, Dirty::FixedFunction},
    {GL_RESCALE_NORMAL, Cap::RescaleNormal, GL_TRANSFORM_BIT, Dirty::FixedFunction},
    {GL_SAMPLE_ALPHA_TO_COVERAGE, Cap::SampleAlphaToCoverage, GL_MULTISAMPLE_BIT, Dirty::Multisample},
    {GL_SAMPLE_ALPHA_TO_ONE, Cap::SampleAlphaToOne, GL_MULTISAMPLE_BIT, Dirty::Multisample},
    {GL_SAMPLE_COVERAGE, Cap::SampleCoverage, GL_MULTISAMPLE_BIT, Dirty::Multisample},
    {GL_TEXTURE_CUBE_MAP_SEAMLESS, Cap::SeamlessCubeMap, 0, Dirty::Textures},
    {GL_VERTEX_PROGRAM_POINT_SIZE, Cap::ProgramPointSize, 0, Dirty::Raster},
    {GL_VERTEX_PROGRAM_TWO_SIDE, Cap::ProgramTwoSide, 0, Dirty::FixedFunction},
};

const Switch* find_switch(const Context& context, GLenum token) {
    for (const Switch& row : kSwitches) {
        if (token - row.token < row.count)
            return context.profile.knows(row.token) ? &row : nullptr;
    }
    return nullptr;
}

Cap cap_of(const Switch& row, GLenum token) {
    return static_cast<Cap>(static_cast<unsigned>(row.cap) + token - row.token);
}

bool* find_indexed_switch(Context& context, GLenum token) {
    if (!context.profile.is_compatibility())
        return nullptr;
    if (map_components(token)) {
        const bool is_patch = token >= GL_MAP2_COLOR_4;
        return &context.state.evaluator
                    .enabled[is_patch][token - (is_patch ? GL_MAP2_COLOR_4 : GL_MAP1_COLOR_4)];
    }
    if (token >= GL_TEXTURE_GEN_S && token <= GL_TEXTURE_GEN_Q)
        return &active_fixed_unit(context).generation.enabled[token - GL_TEXTURE_GEN_S];
    if (const std::optional<TextureTarget> target = find_texture_target(context, token))
        return &active_fixed_unit(context).enabled[static_cast<unsigned>(*target)];
    return nullptr;
}

void set_enabled(Context& context, GLenum token, bool on) {
    if (const Switch* row = find_switch(context, token)) {
        Caps caps = context.state.enabled;
        caps.set(cap_of(*row, token), on);
        context.update(context.state.enabled, caps, row->dirty);
        if (token == GL_COLOR_MATERIAL)
            track_color_material(context);
    } else if (bool* indexed = find_indexed_switch(context, token)) {
        context.update(*indexed, on, {Dirty::FixedFunction, Dirty::Textures});
    } else if (const std::optional<unsigned> attribute = find_named_array(context, token)) {
        set_array_enabled(context, *attribute, on); // as in EXT_vertex_array
    } else {
        invalid_enum("capability", token);
    }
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
    if (const Switch* row = find_switch(context, token))
        return context.state.has(cap_of(*row, token));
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

GLboolean api::IsEnabled(Context& context, GLenum token) {
    const std::optional<bool> on = is_enabled(context, token);
    if (!on)
        invalid_enum("capability", token);
    return *on;
}

} // namespace tepui::gl
