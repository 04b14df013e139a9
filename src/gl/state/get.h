#pragma once

#include "gl/state/value.h"

#include <optional>

// Each folder's part of glGet*. It is asked only for a name that the context's version or extensions define,
// and gives nothing for a name that is not its own. Those with an index are for glGet*i_v.
namespace tepui::gl {

class Context;

// From all of them. Throws for a name that none has.
Value get_state(Context& context, GLenum name);

std::optional<Value> get_plain_state(Context& context, GLenum name);
std::optional<Value> get_context_state(Context& context, GLenum name);
std::optional<Value> get_debug_state(Context& context, GLenum name);
std::optional<Value> get_buffer_state(Context& context, GLenum name);
std::optional<Value> get_texture_state(Context& context, GLenum name);
std::optional<Value> get_framebuffer_state(Context& context, GLenum name);
std::optional<Value> get_program_state(Context& context, GLenum name);
std::optional<Value> get_fixed_state(Context& context, GLenum name);

std::optional<Value> get_plain_state(Context& context, GLenum name, GLuint index);
std::optional<Value> get_buffer_state(Context& context, GLenum name, GLuint index);
std::optional<Value> get_vertex_state(Context& context, GLenum name, GLuint index);
std::optional<Value> get_texture_state(Context& context, GLenum name, GLuint index);
std::optional<Value> get_program_state(Context& context, GLenum name, GLuint index);
std::optional<Value> get_direct_state(Context& context, GLenum name, GLuint index);

} // namespace tepui::gl
