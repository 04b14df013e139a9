#pragma once

#include "gl/program/linked_program.h"

namespace tepui::gl {

// The token that drivers share for a binary of their own.
constexpr GLenum kProgramBinaryFormat = GL_PROGRAM_BINARY_FORMAT_MESA;

// Shaders and programs share their names. Unlike other objects, they keep them after deletion for as long as
// they are in use.
class GlslObject : public Object {
public:
    enum class Kind : uint8_t { Shader, Program };

    GlslObject(GLuint object_name, Kind object_kind) : Object(object_name), kind(object_kind) {}

    const Kind kind;
    bool delete_pending = false;
    unsigned users =
        0; // the programs that a shader is attached to, or the contexts and pipelines that use a program
    std::string log;
};

class Shader : public GlslObject {
public:
    Shader(GLuint object_name, GLenum shader_type)
        : GlslObject(object_name, Kind::Shader), type(shader_type) {}

    // Takes the result of a compilation.
    void take(glsl::Unit unit);

    const GLenum type;
    std::vector<std::string> source;
    std::vector<uint8_t> spirv;   // in place of the source
    Ref<CompiledShader> compiled; // null unless the last compilation succeeded
};

class Program : public GlslObject {
public:
    explicit Program(GLuint object_name) : GlslObject(object_name, Kind::Program) {}

    std::vector<Ref<Shader>> shaders;
    linker::Options options; // for the next link
    bool binary_hint = false;
    bool linked_binary_hint = false;
    bool link_status = false;
    bool validate_status = false;
    // Of the last link that succeeded: a program in use goes on drawing after one that fails.
    Ref<LinkedProgram> linked;

    // Null unless the last link succeeded.
    const linker::Program* tables() const { return link_status ? linked->tables.get() : nullptr; }
};

// These throw the error for a name that is unknown, or of the other kind.
GlslObject& get_glsl_object(Context& context, GLuint name);
Shader& get_shader(Context& context, GLuint name);
Program& get_program(Context& context, GLuint name);
// Also throws if the last link failed.
LinkedProgram& get_linked_program(Context& context, GLuint name);

// Null if the context uses none.
Program* current_program(const Context& context);

// Makes `use` hold the program, or null. A deleted program goes when nothing holds it any more.
void set_use(Context& context, Ref<Program>& use, Program* program);

// Those of glShaderSource and its like. `lengths` may be null.
std::vector<std::string> copy_strings(GLsizei count, const GLchar* const* strings, const GLint* lengths);
void compile(const Context& context, Shader& shader, std::span<const std::string> include_paths = {});

// With its terminator, or 0 if it is empty.
inline GLint stored_length(std::string_view text) {
    return text.empty() ? 0 : text.size() + 1;
}

// Returns a string through a buffer of the application, as all queries do. Either pointer may be null.
void return_string(std::string_view text, GLsizei capacity, GLsizei* length, GLchar* buffer);

} // namespace tepui::gl
