#include "gl/program/variant_key.h"

#include "gl/context/context.h"
#include "gl/state/value.h"
#include "gl/texture/texture.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::gl {

namespace {

constexpr float kNoSpotCutoff = 180;
constexpr Vec3 kNoAttenuation = {1, 0, 0};

// The texture of the enabled target with the highest priority. An incomplete one disables its unit.
const Texture* enabled_texture(const Context& context, unsigned unit) {
    for (unsigned target = kFixedTargetCount; target-- > 0;) {
        if (!context.state.texture.units[unit].enabled[target])
            continue;
        const Texture& texture = *context.texture_units[unit][target];
        return texture.is_complete() ? &texture : nullptr;
    }
    return nullptr;
}

CombinerKey combiner_key(const Combiner& combiner) {
    CombinerKey key = {.function = static_cast<Token>(combiner.function),
                       .scale = static_cast<uint16_t>(combiner.scale)};
    std::ranges::copy(combiner.sources, key.sources.begin());
    std::ranges::copy(combiner.operands, key.operands.begin());
    return key;
}

// GL 2.1, tables 3.22 and 3.23, for a channel that the texture has. `operand` names the channel.
CombinerKey texture_function(GLenum mode, Token operand) {
    const std::array<Token, 3> operands = {operand, operand, operand};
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

TextureUnitKey unit_key(const TextureEnvironment& environment, const Texture& texture) {
    const BaseFormat& base = *texture.base_image().base;
    TextureUnitKey key = {.target = texture.target,
                          .shadow = base.has_depth() && texture.parameters.compare_mode != GL_NONE &&
                                    texture.target != TextureTarget::Cube};
    if (environment.mode == GL_COMBINE) {
        key.rgb = combiner_key(environment.rgb);
        key.alpha = combiner_key(environment.alpha);
    } else {
        const GLenum format = base.has_depth() ? texture.parameters.depth_mode : base.token;
        key.rgb = texture_function(format == GL_ALPHA ? GL_NONE : environment.mode, GL_SRC_COLOR);
        key.alpha = texture_function(alpha_function(environment.mode, format), GL_SRC_ALPHA);
    }
    return key;
}

FixedFragmentKey fragment_key(const Context& context, const OwnStages& own) {
    const State& state = context.state;
    FixedFragmentKey key;
    for (unsigned unit = 0; unit < kMaxTextureCoords; ++unit) {
        if (const Texture* texture = enabled_texture(context, unit)) {
            key.enabled_units |= 1 << unit;
            key.units[unit] = unit_key(state.texture.units[unit].environment, *texture);
        }
    }
    const bool is_lit = !own.vertex && state.has(Cap::Lighting);
    key.color_sum =
        is_lit ? state.lighting.color_control == GL_SEPARATE_SPECULAR_COLOR : state.has(Cap::ColorSum);
    key.fog_mode = state.has(Cap::Fog) ? state.fog.mode : 0;
    return key;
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

FixedVertexKey vertex_key(const State& state, uint8_t tex_coords, bool with_fog) {
    FixedVertexKey key = {.tex_coords = tex_coords,
                          .normalize = state.has(Cap::Normalize),
                          .rescale = state.has(Cap::RescaleNormal),
                          .attenuated_points = state.point.attenuation != kNoAttenuation,
                          .fog_source = static_cast<Token>(with_fog ? state.fog.coordinate_source : 0)};
    if (state.has(Cap::Lighting))
        add_lighting(state, key);
    for (const unsigned unit : SetBits(tex_coords)) {
        const TextureGeneration& generation = state.texture.units[unit].generation;
        for (unsigned axis = 0; axis < generation.modes.size(); ++axis)
            key.generation[unit][axis] = generation.enabled[axis] ? generation.modes[axis] : 0;
    }
    return key;
}

linker::FixedOperations operations_key(const Context& context, const OwnStages& own) {
    const State& state = context.state;
    const bool lit_on_two_sides = state.has(Cap::Lighting) && state.lighting.two_side;
    linker::FixedOperations operations = {
        .clip_planes = state.clip_planes(),
        // The low bits of a comparison's token are the relations that pass.
        .failing_alpha =
            static_cast<uint8_t>(state.has(Cap::AlphaTest) ? GL_ALWAYS - state.color.alpha_function : 0),
        .two_sided_color = own.vertex ? state.has(Cap::ProgramTwoSide) : lit_on_two_sides,
        .flat_color = state.lighting.shade_model == GL_FLAT,
        .polygon_stipple = state.has(Cap::PolygonStipple) && context.programs.rasterized_as == GL_FILL,
    };
    if (state.has(Cap::PointSprite) && context.programs.rasterized_as == GL_POINT) {
        for (unsigned unit = 0; unit < kMaxTextureCoords; ++unit)
            operations.sprite_coords |= state.texture.units[unit].environment.coord_replace << unit;
    }
    return operations;
}

} // namespace

bool VariantKey::operator==(const VariantKey& other) const {
    return std::memcmp(this, &other, sizeof(*this)) == 0;
}

VariantKey variant_key(const Context& context, const OwnStages& own) {
    VariantKey key = {.operations = operations_key(context, own)};
    if (!own.fragment)
        key.fragment = fragment_key(context, own);
    if (!own.vertex)
        key.vertex = vertex_key(context.state, own.tex_coords | key.fragment.enabled_units,
                                own.fragment || key.fragment.fog_mode);
    return key;
}

} // namespace tepui::gl
