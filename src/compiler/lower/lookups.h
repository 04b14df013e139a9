#pragma once

#include "compiler/ir/builder.h"

// Rewrites of one lowered lookup, for a texture unit that lacks something. The builder stands before the
// lookup. They leave vectors, and ask for sizes with tex_size.
namespace tepui::compiler {

// Of the first level, in texels, as floats; a cube has two. A rectangle's coordinates need no scale, and get
// ones.
ir::Value texel_scale(ir::Builder& b, const ir::ImageOp& lookup);

// Gives a sample that has neither a level nor gradients the implicit ones.
void make_implicit_level_explicit(ir::Builder& b, ir::ImageOp& lookup);
// Turns gradients, a bias and a least level into one level. `later_bias` is the sampler's, which the hardware
// adds.
void fold_into_level(ir::Builder& b, ir::ImageOp& lookup, ir::Value later_bias);

// Keeps these coordinates, a bit each, inside the image.
void clamp_coordinates(ir::Builder& b, ir::ImageOp& lookup, unsigned axes);

// A sampler's state, for filter_in_shader. The numbers are scalar floats.
struct ShaderFilter {
    bool minifies_linearly = false, magnifies_linearly = false;
    bool has_levels = false, blends_levels = false;
    ir::Value bias = nullptr, min_lod = nullptr, max_lod = nullptr;
};
// Replaces a sample by several, each of the nearest texel in a level that it names. The hardware still wraps.
void filter_in_shader(ir::Builder& b, ir::ImageOp& lookup, const ShaderFilter& filter);

} // namespace tepui::compiler
