#pragma once

#include "gl/dispatch/types.h"
#include "gl/texture/target.h"
#include "tepui/resources.h"

namespace tepui::gl {

class Context;

constexpr unsigned kCubeFaces = 6;

enum class TargetTrait : uint8_t { Mipmaps, Layers, Samples };

// What a target's textures are like.
struct TargetInfo {
    GLenum token;
    GLenum proxy;
    GLenum binding;
    unsigned dimensions; // of the functions that give it images; the last counts any layers
    ir::Dim view_dim;
    Flags<TargetTrait> traits;

    bool has_mipmaps() const { return traits.has(TargetTrait::Mipmaps); }
    bool is_array() const { return traits.has(TargetTrait::Layers); }
    bool is_multisampled() const { return traits.has(TargetTrait::Samples); }
    bool is_cube() const { return view_dim == ir::Dim::Cube; }
    // Whether it has layers, faces or slices.
    bool is_layered() const { return is_array() || is_cube() || view_dim == ir::Dim::D3; }
    // Whether glTexImage* and the like apply to it.
    bool takes_pixels() const { return dimensions > 0 && !is_multisampled(); }
    // The axes that have borders, and that shrink from level to level.
    unsigned texel_axes() const { return dimensions - is_array(); }
    // The images of a level.
    unsigned faces() const { return token == GL_TEXTURE_CUBE_MAP ? kCubeFaces : 1; }
    ir::Dim image_dim() const { return is_cube() ? ir::Dim::D2 : view_dim; }

    hal::Extent3D minify(hal::Extent3D extent, unsigned levels) const;
    unsigned full_level_count(const hal::Extent3D& extent) const;
};

const TargetInfo& describe(TextureTarget target);
std::optional<TextureTarget> find_texture_target(const Context& context, GLenum token);

// A target, a face of a cube, or a proxy.
struct TargetName {
    TextureTarget target;
    std::optional<unsigned> face;
    bool is_proxy = false;
};
std::optional<TargetName> find_target_name(const Context& context, GLenum token);

hal::Extent3D max_texture_extent(const Context& context, TextureTarget target);
// Throws GL_INVALID_VALUE for a level that no texture of the target has.
void check_level(const Context& context, TextureTarget target, GLint level);

} // namespace tepui::gl
