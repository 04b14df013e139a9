#pragma once

#include "util/flags.h"

namespace tepui::gl {

// What the next draw must work out again and give to the encoder.
enum class Dirty : uint8_t {
    Program,         // another executable is current
    Constants,       // a uniform of the current executable has changed
    BuiltinUniforms, // state that a built-in uniform shows
    FixedFunction,   // state that decides which code the fixed functions need
    Textures,        // a binding, a texture, or the unit of a sampler
    VertexArrays,
    Framebuffer,
    Viewport, // and the scissor
    Raster,
    Multisample,
    DepthStencil,
    Blend,
    Query,
};
using DirtyFlags = Flags<Dirty>;

} // namespace tepui::gl
