#pragma once

#include "gl/program/linked_program.h"

namespace tepui::gl {

// Shaders and programs share their names. Unlike other objects, they keep them after deletion for as long as
// they are in use.
class GlslObject : public Object {
public:
    enum class Kind : uint8_t { Shader, Program };

    GlslObject(GLuint object_name, Kind object_kind) : Object(object_name), kind(object_kind) {}

    const Kind kind;
    bool delete_pending = false;
    unsigned users = 0; // the programs that a shader is attached to, or the contexts that use a program
    std::string log;
};

class Shader : public GlslObject {
public:
    Shader(GLuint object_name, GLenum shader_type)
        : GlslObject(object_name, Kind::Shader), type(shader_type) {}

    const GLenum type;
    std::vector<std::string> source;
    Ref<CompiledShader> compiled; // null unless the last compilation succeeded
};

class Program : public GlslObject {
public:
    explicit Program(GLuint object_name) : GlslObject(object_name, Kind::Program) {}

    std::vector<Ref<Shader>> shaders;
    linker::AttributeBindings attribute_bindings;
    bool link_status = false;
    bool validate_status = false;
    // Of the last link that succeeded: a program in use goes on drawing after one that fails.
    Ref<LinkedProgram> linked;

    std::span<const ActiveVariable> active_attributes() const {
        return link_status ? linked->attribute_interface.variables() : std::span<const ActiveVariable>();
    }
    std::span<const ActiveVariable> active_uniforms() const {
        return link_status ? linked->uniform_interface.variables() : std::span<const ActiveVariable>();
    }
};

// These throw the error for a name that is unknown, or of the other kind.
GlslObject& get_glsl_object(Context& context, GLuint name);
Shader& get_shader(Context& context, GLuint name);
Program& get_program(Context& context, GLuint name);
// Also throws if the last link failed.
LinkedProgram& get_linked_program(Context& context, GLuint name);

// Null if the context uses none.
Program* current_program(const Context& context);

// Returns a string through a buffer of the application, as all queries do. Either pointer may be null.
void return_string(std::string_view text, GLsizei capacity, GLsizei* length, GLchar* buffer);

} // namespace tepui::gl
