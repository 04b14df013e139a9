#include "compiler/ir/type.h"
#include "gl/context/context.h"
#include "gl/texture/target_info.h"

#include <algorithm>

namespace tepui::gl {
namespace {

using ir::Dim;
using enum TargetTrait;

#define TOKENS(name) GL_TEXTURE_##name, GL_PROXY_TEXTURE_##name, GL_TEXTURE_BINDING_##name
// By TextureTarget.
constexpr TargetInfo kTargets[kTextureTargetCount] = {
    {TOKENS(1D), 1, Dim::D1, Mipmaps},
    {TOKENS(2D), 2, Dim::D2, Mipmaps},
    {TOKENS(RECTANGLE), 2, Dim::D2},
    {TOKENS(3D), 3, Dim::D3, Mipmaps},
    {TOKENS(CUBE_MAP), 2, Dim::Cube, Mipmaps},
    {TOKENS(1D_ARRAY), 2, Dim::D1, {Mipmaps, Layers}},
    {TOKENS(2D_ARRAY), 3, Dim::D2, {Mipmaps, Layers}},
    {TOKENS(CUBE_MAP_ARRAY), 3, Dim::Cube, {Mipmaps, Layers}},
    {GL_TEXTURE_BUFFER, GL_NONE, GL_TEXTURE_BINDING_BUFFER, 0, Dim::Buffer},
    {TOKENS(2D_MULTISAMPLE), 2, Dim::D2, Samples},
    {TOKENS(2D_MULTISAMPLE_ARRAY), 3, Dim::D2, {Samples, Layers}},
    {GL_TEXTURE_EXTERNAL_OES, GL_NONE, GL_TEXTURE_BINDING_EXTERNAL_OES, 0, Dim::D2},
};
#undef TOKENS

constexpr uint32_t hal::Extent3D::*kAxes[] = {&hal::Extent3D::width, &hal::Extent3D::height,
                                              &hal::Extent3D::depth};

// The queries of formats bring the token of arrays of cubes, even to a context that has none.
bool is_offered(const Profile& profile, const TargetInfo& info) {
    return profile.knows(info.token == GL_TEXTURE_CUBE_MAP_ARRAY ? GL_SAMPLER_CUBE_MAP_ARRAY : info.token);
}

} // namespace

hal::Extent3D TargetInfo::minify(hal::Extent3D extent, unsigned levels) const {
    for (const auto axis : std::span(kAxes).first(texel_axes()))
        extent.*axis = std::max(extent.*axis >> levels, 1u);
    return extent;
}

unsigned TargetInfo::full_level_count(const hal::Extent3D& extent) const {
    uint32_t sizes = 1;
    for (const auto axis : std::span(kAxes).first(has_mipmaps() ? texel_axes() : 0))
        sizes |= extent.*axis;
    return std::bit_width(sizes);
}

const TargetInfo& describe(TextureTarget target) {
    return kTargets[static_cast<unsigned>(target)];
}

TextureTarget texture_target(const ir::ImageShape& shape) {
    using enum TextureTarget;
    if (shape.external)
        return External;
    if (shape.multisampled)
        return shape.arrayed ? D2MultisampleArray : D2Multisample;
    switch (shape.dim) {
    case Dim::D1: return shape.arrayed ? D1Array : D1;
    case Dim::D3: return D3;
    case Dim::Cube: return shape.arrayed ? CubeArray : Cube;
    case Dim::Rect: return Rectangle;
    case Dim::Buffer: return Buffer;
    default: return shape.arrayed ? D2Array : D2;
    }
}

std::optional<TextureTarget> find_texture_target(const Context& context, GLenum token) {
    for (const TargetInfo& info : kTargets) {
        if (info.token == token && is_offered(context.profile, info))
            return static_cast<TextureTarget>(&info - kTargets);
    }
    return {};
}

std::optional<TargetName> find_target_name(const Context& context, GLenum token) {
    if (token == GL_NONE || !context.profile.knows(token))
        return {};
    if (token - GL_TEXTURE_CUBE_MAP_POSITIVE_X < kCubeFaces)
        return TargetName{TextureTarget::Cube, token - GL_TEXTURE_CUBE_MAP_POSITIVE_X};
    for (const TargetInfo& info : kTargets) {
        if ((token == info.token || token == info.proxy) && is_offered(context.profile, info))
            return TargetName{static_cast<TextureTarget>(&info - kTargets), {}, token == info.proxy};
    }
    return {};
}

hal::Extent3D max_texture_extent(const Context& context, TextureTarget target) {
    const hal::Capabilities& limits = context.capabilities;
    const TargetInfo& info = describe(target);
    if (target == TextureTarget::Buffer)
        return {limits.max_texel_buffer_elements};
    hal::Extent3D extent;
    for (const auto axis : std::span(kAxes).first(info.dimensions))
        extent.*axis = target == TextureTarget::D3 ? limits.max_image_size_3d : limits.max_image_size;
    if (info.is_array())
        extent.*kAxes[info.texel_axes()] = limits.max_image_layers;
    return extent;
}

void check_level(const Context& context, TextureTarget target, GLint level) {
    const unsigned count = describe(target).full_level_count(max_texture_extent(context, target));
    if (static_cast<unsigned>(level) >= count)
        invalid_value("the level is %d, and must be 0 to %u", level, count - 1);
}

} // namespace tepui::gl
