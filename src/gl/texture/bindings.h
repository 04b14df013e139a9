#pragma once

#include "gl/context/limits.h"
#include "gl/texture/target.h"
#include "util/ref.h"

#include <array>

namespace tepui::gl {

class Texture;

using TextureBindings = std::array<Ref<Texture>, kTextureTargetCount>;

// A context's part of the textures.
struct ContextTextures {
    std::array<TextureBindings, kMaxTextureUnits> texture_units;
    TextureBindings default_textures;
    TextureBindings proxy_textures;
    TextureBindings black_textures; // which stand in for incomplete ones
};

} // namespace tepui::gl
