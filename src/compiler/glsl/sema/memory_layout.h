#pragma once

#include "compiler/glsl/sema/context.h"

// The std140 and std430 rules: OpenGL 4.6, section 7.6.2.2.
namespace tepui::glsl {

struct LaidOutType {
    const Type* type; // with offsets and strides
    uint32_t size;    // with its padding; 0 for an array without a size
    uint32_t alignment;
};

LaidOutType lay_out(const Context& c, const Type* type, Packing packing, bool row_major);
// Fails if the bytes do not fit an offset.
uint32_t checked_size(const Context& c, uint64_t bytes);

} // namespace tepui::glsl
