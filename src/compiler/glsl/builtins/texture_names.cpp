#include "compiler/glsl/builtins/texture_names.h"

#include "compiler/glsl/availability.h"

namespace tepui::glsl {
namespace {

using ir::Dim;
using enum TextureTrait;

struct Form {
    std::string_view name;
    TextureTraits traits;
    Availability available;
};

// Cube arrays have no old names.
constexpr Availability kWithCubeArrays{130, 300, {ARB_texture_cube_map_array}};
constexpr Availability kGather{400, 310, {ARB_texture_gather, ARB_gpu_shader5}};

// These take any sampler whose shape allows their traits.
constexpr Form kForms[] = {
    {"texture", {}, kWithCubeArrays},
    {"textureProj", {Proj}, kGlsl130},
    {"textureLod", {Lod}, kWithCubeArrays},
    {"textureGrad", {Grad}, kWithCubeArrays},
    {"textureOffset", {WithOffset}, kGlsl130},
    {"textureProjLod", {Proj, Lod}, kGlsl130},
    {"textureProjGrad", {Proj, Grad}, kGlsl130},
    {"textureProjOffset", {Proj, WithOffset}, kGlsl130},
    {"textureLodOffset", {Lod, WithOffset}, kGlsl130},
    {"textureGradOffset", {Grad, WithOffset}, kGlsl130},
    {"textureProjLodOffset", {Proj, Lod, WithOffset}, kGlsl130},
    {"textureProjGradOffset", {Proj, Grad, WithOffset}, kGlsl130},
    {"texelFetch", {Fetch}, kGlsl130},
    {"texelFetchOffset", {Fetch, WithOffset}, kGlsl130},
    {"textureGather", {Gather}, kGather},
    {"textureGatherOffset", {Gather, WithOffset}, kGather},
    {"textureGatherOffsets", {Gather, WithOffsets}, kGpuShader5},
    {"textureSize", {Size}, kWithCubeArrays},
    {"textureQueryLod", {QueryLod}, Availability{400, 0, {ARB_texture_query_lod}}.in(kFragment)},
    {"textureQueryLOD",
     {QueryLod},
     Availability{0, 0, {ARB_texture_query_lod, EXT_texture_query_lod}}.in(kFragment)},
    {"textureQueryLevels", {Levels}, {430, 0, {ARB_texture_query_levels}}},
    {"textureSamplesIdenticalEXT", {Fetch, Identical}, {0, 0, {EXT_shader_samples_identical}}},
    {"textureSamples", {Samples}, {450, 0, {ARB_shader_texture_image_samples}}},
};

// An old name is a prefix, a shape and a suffix, which must all be available.
constexpr Availability kOnlyGpuShader4{0, 0, {EXT_gpu_shader4}};

constexpr Form kPrefixes[] = {
    {"texture", {}, kAlways},
    {"shadow", {Old}, {110, 0, {EXT_shadow_samplers}}},
    {"texelFetch", {Fetch}, kOnlyGpuShader4},
    {"textureSize", {Size}, kOnlyGpuShader4},
};

struct Shape {
    std::string_view name;
    Dim dim;
    Availability available;
};

constexpr Availability kOldArrays{0, 0, {EXT_texture_array, EXT_gpu_shader4}};

constexpr Shape kShapes[] = {
    {"1D", Dim::D1, kDesktop.until(420, 0)},
    {"2D", Dim::D2, kAlways.until(420, 300)},
    {"3D", Dim::D3, Availability{110, 0, {OES_texture_3D}}.until(420, 300)},
    {"Cube", Dim::Cube, kAlways.until(420, 300)},
    {"2DRect", Dim::Rect, {140, 0, {ARB_texture_rectangle}}},
    {"1DArray", Dim::D1, kOldArrays},
    {"2DArray", Dim::D2, kOldArrays},
    {"Buffer", Dim::Buffer, kOnlyGpuShader4},
};

constexpr Availability kOldLod{130, 0, {ARB_shader_texture_lod, EXT_gpu_shader4}};
constexpr Availability kArbLod{0, 0, {ARB_shader_texture_lod}};
constexpr Availability kExtLod{0, 0, {EXT_shader_texture_lod}};

constexpr Form kSuffixes[] = {
    {"", {}, kAlways},
    {"Proj", {Proj}, kAlways},
    {"Lod", {Lod}, kAlways.in(kVertex)},
    {"Lod", {Lod}, kOldLod},
    {"ProjLod", {Proj, Lod}, kAlways.in(kVertex)},
    {"ProjLod", {Proj, Lod}, kOldLod},
    {"GradARB", {Grad}, kArbLod},
    {"ProjGradARB", {Proj, Grad}, kArbLod},
    {"LodEXT", {Lod}, kExtLod},
    {"ProjLodEXT", {Proj, Lod}, kExtLod},
    {"GradEXT", {Grad}, kExtLod},
    {"ProjGradEXT", {Proj, Grad}, kExtLod},
    {"Grad", {Grad}, kOnlyGpuShader4},
    {"ProjGrad", {Proj, Grad}, kOnlyGpuShader4},
    {"Offset", {WithOffset}, kOnlyGpuShader4},
    {"ProjOffset", {Proj, WithOffset}, kOnlyGpuShader4},
    {"LodOffset", {Lod, WithOffset}, kOnlyGpuShader4},
    {"ProjLodOffset", {Proj, Lod, WithOffset}, kOnlyGpuShader4},
    {"GradOffset", {Grad, WithOffset}, kOnlyGpuShader4},
    {"ProjGradOffset", {Proj, Grad, WithOffset}, kOnlyGpuShader4},
};

// ES has only shadow2DEXT and shadow2DProjEXT, which give a float.
constexpr Form kEsShadowSuffixes[] = {{"EXT", {}, kAlways}, {"ProjEXT", {Proj}, kAlways}};

std::optional<TextureName> find_suffix(const Language& language, const Form& prefix, const Shape& shape,
                                       std::string_view text) {
    const bool is_shadow = prefix.traits.has(Old);
    const bool is_es_shadow = is_shadow && language.es;
    std::optional<TextureName> found;
    for (const Form& suffix : is_es_shadow ? std::span<const Form>(kEsShadowSuffixes) : kSuffixes) {
        const bool samples_texel =
            prefix.traits.has_any({Fetch, Size}) && suffix.traits.has_any({Proj, Lod, Grad});
        if (suffix.name != text || samples_texel || (found && language.has(found->available)))
            continue;
        found = {
            is_es_shadow ? suffix.traits : prefix.traits | suffix.traits, suffix.available,
            ir::ImageShape{.dim = shape.dim, .arrayed = shape.name.ends_with("Array"), .shadow = is_shadow}};
        for (const Availability& needed : {prefix.available, shape.available,
                                           is_shadow && shape.dim == Dim::Cube ? kOnlyGpuShader4 : kAlways}) {
            if (!language.has(needed))
                found->available = needed;
        }
    }
    return found;
}

} // namespace

bool TextureName::takes(const Language& language, ir::ImageShape sampler) const {
    if (language.is_enabled(EXT_gpu_shader4))
        sampler.texel = ir::Scalar::Float;
    sampler.shadow &= !traits.has(Size);
    sampler.external = false;
    return !shape || *shape == sampler;
}

std::optional<TextureName> find_texture_name(const Language& language, std::string_view name) {
    if (name == "texture4")
        return TextureName{Gather, {0, 0, {AMD_texture_texture4}}, ir::ImageShape()};
    for (const Form& form : kForms) {
        if (form.name == name)
            return TextureName{form.traits, form.available};
    }
    for (const Form& prefix : kPrefixes) {
        const std::string_view rest = name.starts_with(prefix.name) ? name.substr(prefix.name.size()) : "";
        for (const Shape& shape : kShapes) {
            if (!rest.starts_with(shape.name))
                continue;
            if (const auto found = find_suffix(language, prefix, shape, rest.substr(shape.name.size())))
                return found;
        }
    }
    return {};
}

} // namespace tepui::glsl
