#include "gl/state/get.h"

#include "gl/state/enable.h"
#include "gl/texture/texture.h"

namespace tepui::gl {
namespace {

constexpr std::optional<Value> (*kParts[])(Context&, GLenum) = {
    get_plain_state,   get_buffer_state,  get_texture_state, get_framebuffer_state,
    get_program_state, get_context_state, get_fixed_state,   get_debug_state,
};

constexpr std::optional<Value> (*kIndexedParts[])(Context&, GLenum, GLuint) = {
    get_plain_state,   get_buffer_state,  get_vertex_state,
    get_texture_state, get_program_state, get_direct_state,
};

Value find_value(Context& context, GLenum name, GLuint index) {
    for (const auto part : kIndexedParts) {
        if (const std::optional<Value> value =
                context.profile.knows(name) ? part(context, name, index) : std::nullopt)
            return *value;
    }
    invalid_enum("name of indexed state", name);
}

template <typename T>
void get(Context& context, GLenum name, T* values) {
    if (name != GL_COMPRESSED_TEXTURE_FORMATS)
        return get_state(context, name).store(values);
    for (const GLenum format : compressed_formats(context.profile))
        Value(format).store(values ? values++ : nullptr);
}

} // namespace

Value get_state(Context& context, GLenum name) {
    if (const std::optional<bool> on = is_enabled(context, name))
        return *on;
    for (const auto part : kParts) {
        if (const std::optional<Value> value =
                context.profile.knows(name) ? part(context, name) : std::nullopt)
            return *value;
    }
    invalid_enum("name of state", name);
}

void api::GetBooleanv(Context& context, GLenum name, GLboolean* values) {
    get(context, name, values);
}

void api::GetIntegerv(Context& context, GLenum name, GLint* values) {
    get(context, name, values);
}

void api::GetInteger64v(Context& context, GLenum name, GLint64* values) {
    get(context, name, values);
}

void api::GetFloatv(Context& context, GLenum name, GLfloat* values) {
    get(context, name, values);
}

void api::GetDoublev(Context& context, GLenum name, GLdouble* values) {
    get(context, name, values);
}

void api::GetBooleani_v(Context& context, GLenum name, GLuint index, GLboolean* values) {
    find_value(context, name, index).store(values);
}

void api::GetIntegeri_v(Context& context, GLenum name, GLuint index, GLint* values) {
    find_value(context, name, index).store(values);
}

void api::GetInteger64i_v(Context& context, GLenum name, GLuint index, GLint64* values) {
    find_value(context, name, index).store(values);
}

void api::GetFloati_v(Context& context, GLenum name, GLuint index, GLfloat* values) {
    find_value(context, name, index).store(values);
}

void api::GetDoublei_v(Context& context, GLenum name, GLuint index, GLdouble* values) {
    find_value(context, name, index).store(values);
}

} // namespace tepui::gl
