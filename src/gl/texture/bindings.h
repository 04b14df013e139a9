#pragma once

#include "gl/context/dirty.h"
#include "gl/context/limits.h"
#include "gl/dispatch/types.h"
#include "gl/texture/target.h"
#include "util/ref.h"

#include <array>

namespace tepui::gl {

class Sampler;
class Texture;

using TextureBindings = std::array<Ref<Texture>, kTextureTargetCount>;

constexpr DirtyFlags kTextureBindingChanged{Dirty::Textures, Dirty::FixedFunction};

struct ImageUnit {
    Ref<Texture> texture;
    GLint level = 0;
    bool layered = false;
    GLint layer = 0;
    GLenum access = GL_READ_ONLY;
    GLenum format = GL_NONE; // until it is set, that of the API

    bool operator==(const ImageUnit&) const = default;
};

// A context's part of the textures.
struct ContextTextures {
    std::array<TextureBindings, kMaxTextureUnits> texture_units;
    std::array<Ref<Sampler>, kMaxTextureUnits> samplers;
    std::array<ImageUnit, kMaxImageUnits> image_units;
    TextureBindings default_textures;
    TextureBindings proxy_textures;
    // These stand in for incomplete ones: for samplers of floats, and of integers.
    std::array<TextureBindings, 2> black_textures;
};

} // namespace tepui::gl
