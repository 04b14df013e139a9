#pragma once

#include "gl/fixture.h"

#include <vector>

// Draws and dispatches with modern GLSL. Vertex shaders cover the viewport with a strip of four vertices.
class ModernGlTest : public GlTest {
protected:
    struct Source {
        GLenum stage;
        std::string text;
    };

    static inline int language_version = 430;

    static GLuint use_shaders(std::initializer_list<Source> sources, const char* captured = nullptr) {
        const GLuint program = glCreateProgram();
        const std::string version = "#version " + std::to_string(language_version);
        for (const auto& [stage, text] : sources) {
            const char* strings[] = {
                version.c_str(),
                "\n#define CORNER vec4((gl_VertexID & 1) * 2 - 1, (gl_VertexID & 2) - 1, 0, 1)\n",
                text.c_str()};
            const GLuint shader = glCreateShader(stage);
            glShaderSource(shader, std::size(strings), strings, nullptr);
            glCompileShader(shader);
            glAttachShader(program, shader);
        }
        if (captured)
            glTransformFeedbackVaryings(program, 1, &captured, GL_INTERLEAVED_ATTRIBS);
        glLinkProgram(program);
        std::array<char, 1024> log{};
        glGetProgramInfoLog(program, log.size(), nullptr, log.data());
        EXPECT_STREQ(log.data(), "");
        glUseProgram(program);
        return program;
    }

    // `shade` is an expression of the vertex shader, after its `declarations`.
    static GLuint use_shade(const std::string& declarations, const std::string& shade) {
        return use_shaders(
            {{GL_VERTEX_SHADER,
              declarations + "flat out vec4 shade; void main() { gl_Position = CORNER; shade = " + shade +
                  "; }"},
             {GL_FRAGMENT_SHADER, "flat in vec4 shade; out vec4 color; void main() { color = shade; }"}},
            "shade");
    }

    template <typename T>
    static GLuint make_buffer(GLenum target, const std::vector<T>& values) {
        GLuint buffer = 0;
        glGenBuffers(1, &buffer);
        glBindBuffer(target, buffer);
        glBufferData(target, values.size() * sizeof(T), values.data(), GL_DYNAMIC_DRAW);
        return buffer;
    }

    template <typename T>
    static T read_value(GLuint buffer, size_t index = 0) {
        T value{};
        glGetNamedBufferSubData(buffer, index * sizeof(T), sizeof(T), &value);
        return value;
    }
};
