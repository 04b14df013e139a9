#pragma once

#include "compiler/glsl/language.h"

namespace tepui::glsl {

enum class TextureTrait : uint8_t {
    Proj,
    Lod,
    Grad,
    WithOffset,
    WithOffsets,
    Fetch,
    Gather,
    Size,
    QueryLod,
    Levels,
    Samples,
    Identical,
    Old, // a shadow lookup gives a vec4
};
using TextureTraits = Flags<TextureTrait>;

// What the name of a texture function says.
struct TextureName {
    TextureTraits traits;
    Availability available;
    std::optional<ir::ImageShape> shape; // the old names are each for one

    bool takes(const Language& language, ir::ImageShape sampler) const;
};

// Nothing if no dialect has a texture function of this name.
std::optional<TextureName> find_texture_name(const Language& language, std::string_view name);

} // namespace tepui::glsl
