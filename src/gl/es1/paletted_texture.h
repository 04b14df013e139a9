#pragma once

#include "gl/dispatch/types.h"

// OES_compressed_paletted_texture, whose images are expanded as they are given.
namespace tepui::gl {

class Context;

constexpr GLenum kFirstPalettedFormat = GL_PALETTE4_RGB8_OES;
constexpr GLenum kLastPalettedFormat = GL_PALETTE8_RGB5_A1_OES;

bool is_paletted_format(const Context& context, GLenum format);

// The arguments of glCompressedTexImage2D. A negative level is how many follow level 0.
void define_paletted_images(Context& context, GLenum target, GLint level, GLenum format, GLsizei width,
                            GLsizei height, GLint border, GLsizei size, const void* data);

} // namespace tepui::gl
