#include "gl/program/variant_key.h"

#include "gl/fixed/color_clamp.h"
#include "gl/fixed/compatibility.h"
#include "gl/state/value.h"
#include "gl/texture/texture.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::gl {

namespace {

constexpr uint8_t kBothColors = 3;
constexpr float kNoSpotCutoff = 180;
constexpr Vec3 kNoAttenuation = {1, 0, 0};

// The texture of the enabled target with the highest priority. An incomplete one disables its unit.
const Texture* enabled_texture(const Context& context, unsigned unit) {
    for (unsigned target = kFixedTargetCount; target-- > 0;) {
        if (!context.state.texture.units[unit].enabled[target])
            continue;
        const Texture& texture = *context.texture_units[unit][target];
        return texture.is_complete(sampler_parameters(context, unit, texture)) ? &texture : nullptr;
    }
    return nullptr;
}

CombinerKey combiner_key(const Combiner& combiner, GLenum mode) {
    CombinerKey key = {.function = static_cast<Token>(combiner.function),
                       .scale = static_cast<uint8_t>(combiner.scale),
                       .adds_products = mode == GL_COMBINE4_NV};
    std::ranges::copy(combiner.sources, key.sources.begin());
    std::ranges::copy(combiner.operands, key.operands.begin());
    return key;
}

// GL 2.1, tables 3.22 and 3.23, for a channel that the texture has. `operand` names the channel.
CombinerKey texture_function(GLenum mode, Token operand) {
    const std::array<Token, 4> operands = {operand, operand, operand};
    switch (mode) {
    case GL_REPLACE: return {GL_REPLACE, {GL_TEXTURE}, operands, 1};
    case GL_MODULATE: return {GL_MODULATE, {GL_PREVIOUS, GL_TEXTURE}, operands, 1};
    case GL_ADD: return {GL_ADD, {GL_PREVIOUS, GL_TEXTURE}, operands, 1};
    case GL_BLEND: return {GL_INTERPOLATE, {GL_CONSTANT, GL_PREVIOUS, GL_TEXTURE}, operands, 1};
    case GL_DECAL:
        return {GL_INTERPOLATE, {GL_TEXTURE, GL_PREVIOUS, GL_TEXTURE}, {operand, operand, GL_SRC_ALPHA}, 1};
    default: return {GL_REPLACE, {GL_PREVIOUS}, operands, 1};
    }
}

// The function that a mode applies to alpha, or GL_NONE.
GLenum alpha_function(GLenum mode, GLenum format) {
    const bool has_alpha =
        format == GL_RGBA || format == GL_ALPHA || format == GL_LUMINANCE_ALPHA || format == GL_INTENSITY;
    if (!has_alpha || mode == GL_DECAL)
        return GL_NONE;
    return mode == GL_REPLACE || format == GL_INTENSITY ? mode : GL_MODULATE;
}

TextureUnitKey unit_key(const Context& context, unsigned unit, const Texture& texture) {
    const TextureEnvironment& environment = context.state.texture.units[unit].environment;
    const BaseFormat& base = *texture.base_image().base;
    TextureUnitKey key = {.target = texture.target,
                          .shadow = base.has_depth() &&
                                    sampler_parameters(context, unit, texture).compare_mode != GL_NONE &&
                                    texture.target != TextureTarget::Cube};
    if (environment.mode == GL_COMBINE || environment.mode == GL_COMBINE4_NV) {
        key.rgb = combiner_key(environment.rgb, environment.mode);
        key.alpha = combiner_key(environment.alpha, environment.mode);
    } else {
        const GLenum format = base.has_depth() ? texture.parameters.depth_mode : base.token;
        key.rgb = texture_function(format == GL_ALPHA ? GL_NONE : environment.mode, GL_SRC_COLOR);
        key.alpha = texture_function(alpha_function(environment.mode, format), GL_SRC_ALPHA);
    }
    return key;
}

FogMode fog_mode(const State& state) {
    if (!state.has(Cap::Fog))
        return kNoFog;
    return state.fog.mode == GL_LINEAR ? kLinearFog : state.fog.mode == GL_EXP ? kExpFog : kExp2Fog;
}

void add_lighting(const State& state, FixedVertexKey& key) {
    const LightingState& lighting = state.lighting;
    key.lighting = true;
    key.lights = state.lights();
    for (const unsigned light : SetBits(key.lights)) {
        key.positional_lights |= (lighting.lights[light].position[3] != 0) << light;
        key.spot_lights |= (lighting.lights[light].spot_cutoff != kNoSpotCutoff) << light;
    }
    key.two_sided = lighting.two_side;
    key.local_viewer = lighting.local_viewer;
    key.separate_specular = lighting.color_control == GL_SEPARATE_SPECULAR_COLOR;
    if (state.has(Cap::ColorMaterial)) {
        key.color_material = lighting.color_material_parameter;
        key.color_material_faces = face_bits(lighting.color_material_face);
    }
}

// ES has one switch for s, t and r.
std::array<Token, 4> generation_modes(const TextureGeneration& generation, bool is_es) {
    std::array<Token, 4> modes{};
    for (unsigned axis = 0; axis < (is_es ? 3 : modes.size()); ++axis)
        modes[axis] = generation.enabled[is_es ? 0 : axis] ? generation.modes[axis] : 0;
    return modes;
}

} // namespace

FixedVertexKey vertex_key(const Context& context, uint8_t tex_coords, bool with_fog) {
    const State& state = context.state;
    if (context.compatibility->pixel_drawing.is_active)
        return {.tex_coords = tex_coords, .passes_through = true, .fog_source = GL_FOG_COORD};
    const GLenum fog_source =
        state.fog.coordinate_source == GL_FOG_COORD ? GL_FOG_COORD : state.fog.distance_mode;
    FixedVertexKey key = {.tex_coords = tex_coords,
                          .normalize = state.has(Cap::Normalize),
                          .rescale = state.has(Cap::RescaleNormal),
                          .attenuated_points = state.point.attenuation != kNoAttenuation,
                          .point_size_array = context.vertex_array->is_enabled(kPointSizeAttribute),
                          .varying_materials = context.compatibility->immediate.varying_materials,
                          .fog_source = static_cast<Token>(with_fog ? fog_source : 0)};
    if (state.has(Cap::Lighting))
        add_lighting(state, key);
    for (const unsigned unit : SetBits(tex_coords))
        key.generation[unit] =
            generation_modes(state.texture.units[unit].generation, context.profile.is_es());
    return key;
}

FixedFragmentKey fragment_key(const Context& context, bool is_lit) {
    const State& state = context.state;
    const bool has_specular = is_lit && state.lighting.color_control == GL_SEPARATE_SPECULAR_COLOR;
    FixedFragmentKey key = {.color_sum = is_lit ? has_specular : state.has(Cap::ColorSum),
                            .unclamped = !clamps_fragment_colors(context),
                            .fog_mode = fog_mode(state)};
    for (unsigned unit = 0; unit < kMaxTextureCoords; ++unit) {
        if (const Texture* texture = enabled_texture(context, unit)) {
            key.enabled_units |= 1 << unit;
            key.units[unit] = unit_key(context, unit, *texture);
        }
    }
    return key;
}

FixedFragmentKey ati_fragment_key(const Context& context, uint8_t sampled_units) {
    FixedFragmentKey key = {.fog_mode = fog_mode(context.state)};
    for (const unsigned unit : SetBits(sampled_units)) {
        if (const Texture* texture = enabled_texture(context, unit)) {
            key.enabled_units |= 1 << unit;
            key.units[unit].target = texture->target;
        }
    }
    return key;
}

linker::FixedOperations operations_key(const Context& context, bool has_own_vertices, GLenum form) {
    const State& state = context.state;
    const PixelDrawing& pixels = context.compatibility->pixel_drawing;
    const auto faces_drawn_as = [&](GLenum mode) {
        return form == GL_FILL ? std::ranges::count(state.polygon.modes, mode) : form == mode ? 2 : 0;
    };
    const bool lit_on_two_sides = state.has(Cap::Lighting) && state.lighting.two_side;
    const bool has_outlines = context.capabilities.features.has(hal::Feature::Polygons);
    linker::FixedOperations operations = {
        .clip_planes = state.clip_planes(),
        // The low bits of a comparison's token are the relations that pass.
        .failing_alpha =
            static_cast<uint8_t>(state.has(Cap::AlphaTest) ? GL_ALWAYS - state.color.alpha_function : 0),
        .edge_flag_location = static_cast<uint8_t>(
            has_outlines && form == GL_FILL && faces_drawn_as(GL_FILL) < 2 ? kEdgeFlagAttribute
                                                                           : Attribute{}),
        .pixel_texture_unit = static_cast<uint8_t>(pixels.has_colors ? kPixelTextureUnit : 0),
        .first_stage_only = pixels.is_active,
        .two_sided_color = has_own_vertices ? state.has(Cap::ProgramTwoSide) : lit_on_two_sides,
        .flat_colors = state.lighting.shade_model == GL_FLAT ? kBothColors : uint8_t{0},
        .polygon_stipple = state.has(Cap::PolygonStipple) && faces_drawn_as(GL_FILL) > 0,
        .unclamped_vertex_colors = !clamps_vertex_colors(context),
        .unclamped_alpha = state.has(Cap::AlphaTest) && !clamps_fragment_colors(context),
        .clamps_fragment_colors = shader_clamps_fragment_colors(context),
        .emulation = raster_emulation(context, form),
    };
    if (state.has(Cap::PointSprite) && faces_drawn_as(GL_POINT) == 2) {
        for (unsigned unit = 0; unit < kMaxTextureCoords; ++unit)
            operations.sprite_coords |= state.texture.units[unit].environment.coord_replace << unit;
    }
    return operations;
}

} // namespace tepui::gl
