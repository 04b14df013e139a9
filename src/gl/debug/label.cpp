#include "gl/context/context.h"
#include "gl/query/sync.h"
#include "gl/state/value.h"

#include <cstring>

namespace tepui::gl {
namespace {

// KHR_debug's token for a kind of object, and EXT_debug_label's where that differs.
constexpr std::pair<GLenum, GLenum> kOlderTokens[] = {
    {GL_BUFFER, GL_BUFFER_OBJECT_EXT},   {GL_SHADER, GL_SHADER_OBJECT_EXT},
    {GL_PROGRAM, GL_PROGRAM_OBJECT_EXT}, {GL_VERTEX_ARRAY, GL_VERTEX_ARRAY_OBJECT_EXT},
    {GL_QUERY, GL_QUERY_OBJECT_EXT},     {GL_PROGRAM_PIPELINE, GL_PROGRAM_PIPELINE_OBJECT_EXT},
};

const Names& table_of(const Context& context, GLenum kind) {
    switch (kind) {
    case GL_BUFFER: return context.shared->buffers;
    case GL_SHADER:
    case GL_PROGRAM: return context.shared->shaders_and_programs;
    case GL_TEXTURE: return context.shared->textures;
    case GL_SAMPLER: return context.shared->samplers;
    case GL_RENDERBUFFER: return context.shared->renderbuffers;
    case GL_VERTEX_ARRAY: return context.vertex_arrays;
    case GL_QUERY: return context.queries;
    case GL_PROGRAM_PIPELINE: return context.programs.pipelines;
    case GL_TRANSFORM_FEEDBACK: return context.transform_feedbacks;
    case GL_FRAMEBUFFER: return context.framebuffers;
    default:
        if (kind == GL_DISPLAY_LIST && context.profile.is_compatibility())
            return context.shared->display_lists;
        invalid_enum("kind of object", kind);
    }
}

Object& find_object(Context& context, GLenum kind, GLuint name, GLenum error) {
    Object* object = table_of(context, kind).find_object(name);
    if (!object || (kind == GL_SHADER && !api::IsShader(context, name)) ||
        (kind == GL_PROGRAM && !api::IsProgram(context, name)))
        fail(error, "%u is not the name of a %s", name, token_name(kind).c_str());
    return *object;
}

Object& find_by_older_token(Context& context, GLenum token, GLuint name) {
    for (const auto& [kind, older] : kOlderTokens) {
        if (token == older)
            return find_object(context, kind, name, GL_INVALID_OPERATION);
    }
    return find_object(context, token, name, GL_INVALID_OPERATION);
}

Object& find_sync(const Context& context, const void* handle) {
    return checked_sync(context, static_cast<GLsync>(const_cast<void*>(handle)));
}

void set_label(Object& object, GLsizei length, const GLchar* label) {
    const size_t size = !label ? 0 : length < 0 ? std::strlen(label) : length;
    if (size >= kMaxLabelLength)
        invalid_value("the label has %zu characters, and must have fewer than %u", size, kMaxLabelLength);
    object.label.assign(label, label + size);
}

void get_label(const Object& object, GLsizei room, GLsizei* length, GLchar* label) {
    check_not_negative("the size of the buffer", room);
    size_t size = object.label.size();
    if (label && room > 0) {
        size = object.label.copy(label, room - 1);
        label[size] = 0;
    }
    store_result(length, static_cast<GLsizei>(size));
}

} // namespace

void api::ObjectLabel(Context& context, GLenum kind, GLuint name, GLsizei length, const GLchar* label) {
    set_label(find_object(context, kind, name, GL_INVALID_VALUE), length, label);
}

void api::GetObjectLabel(Context& context, GLenum kind, GLuint name, GLsizei room, GLsizei* length,
                         GLchar* label) {
    get_label(find_object(context, kind, name, GL_INVALID_VALUE), room, length, label);
}

void api::ObjectPtrLabel(Context& context, const void* handle, GLsizei length, const GLchar* label) {
    set_label(find_sync(context, handle), length, label);
}

void api::GetObjectPtrLabel(Context& context, const void* handle, GLsizei room, GLsizei* length,
                            GLchar* label) {
    get_label(find_sync(context, handle), room, length, label);
}

// Here a length of zero means that the label ends with a null.
void api::LabelObjectEXT(Context& context, GLenum kind, GLuint name, GLsizei length, const GLchar* label) {
    check_not_negative("the length", length);
    set_label(find_by_older_token(context, kind, name), length ? length : -1, label);
}

void api::GetObjectLabelEXT(Context& context, GLenum kind, GLuint name, GLsizei room, GLsizei* length,
                            GLchar* label) {
    get_label(find_by_older_token(context, kind, name), room, length, label);
}

} // namespace tepui::gl
