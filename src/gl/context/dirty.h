#pragma once

#include "util/flags.h"

namespace tepui::gl {

// What the next draw must work out again and give to the encoder.
enum class Dirty : uint8_t {
    Program,         // another executable is current
    Constants,       // a uniform of the current executable has changed
    BuiltinUniforms, // state that a built-in uniform shows
    FixedFunction,   // state that decides which code the fixed functions need
    Textures,        // a binding, a texture, a sampler, an image unit, or the unit of a uniform
    ShaderBuffers,   // an indexed binding, its buffer, or the binding of a block
    VertexArrays,
    Framebuffer,
    Viewport, // and the scissor
    Raster,
    Multisample,
    DepthStencil,
    Blend,
    Tessellation,
    Capture,
    Query,
};
using DirtyFlags = Flags<Dirty>;

constexpr DirtyFlags kUsersOfBuffers{Dirty::VertexArrays, Dirty::ShaderBuffers, Dirty::Textures,
                                     Dirty::Capture};

} // namespace tepui::gl
