// Program objects of the later versions, from their source to the pixels that they draw.

#include "fixture.h"

#include <vector>

namespace {

constexpr char kVersion[] = "#version 460\n";
constexpr char kVertex[] = "layout(location = 0) in vec4 position; uniform vec4 tint; out vec4 shade;"
                           "void main() { gl_Position = position; shade = tint; }";
constexpr char kFragment[] =
    "uniform vec4 tint; in vec4 shade; out vec4 color; void main() { color = shade + tint; }";

class Programs : public GlTest {
protected:
    static GLuint separable(GLenum type, const char* source) {
        const char* strings[] = {kVersion, source};
        const GLuint program = glCreateShaderProgramv(type, 2, strings);
        EXPECT_TRUE(parameter(program, GL_LINK_STATUS)) << log(program);
        return program;
    }

    // With the vertex shader above.
    static GLuint bind_pipeline(GLuint fragment) {
        GLuint pipeline = 0;
        glCreateProgramPipelines(1, &pipeline);
        const GLuint vertex = separable(GL_VERTEX_SHADER, kVertex);
        glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, vertex);
        glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, fragment);
        glActiveShaderProgram(pipeline, vertex);
        glBindProgramPipeline(pipeline);
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, kQuad);
        glEnableVertexAttribArray(0);
        return pipeline;
    }

    static GLint parameter(GLuint program, GLenum name) {
        GLint value = 0;
        glGetProgramiv(program, name, &value);
        return value;
    }

    static std::string log(GLuint program) {
        char text[256] = "";
        glGetProgramInfoLog(program, sizeof(text), nullptr, text);
        return text;
    }

    static uint32_t drawn() {
        draw_column(0);
        return pixel(0);
    }
};

TEST_F(Programs, EachProgramOfAPipelineHasItsOwnUniforms) {
    const GLuint fragment = separable(GL_FRAGMENT_SHADER, kFragment);
    const GLuint pipeline = bind_pipeline(fragment);
    glUniform4f(0, 1, 0, 0, 0);
    glProgramUniform4f(fragment, 0, 0, 0, 1, 1);
    EXPECT_EQ(drawn(), kRed | kBlue);

    glDeleteProgram(fragment);
    EXPECT_TRUE(glIsProgram(fragment));
    glDeleteProgramPipelines(1, &pipeline);
    EXPECT_FALSE(glIsProgram(fragment));
}

TEST_F(Programs, APipelineNeedsAVertexShaderBeforeItsGeometryShader) {
    const GLuint geometry = separable(
        GL_GEOMETRY_SHADER, "layout(triangles) in; layout(points, max_vertices = 1) out; void main() {}");
    const GLuint pipeline = bind_pipeline(0);
    glUseProgramStages(pipeline, GL_ALL_SHADER_BITS, geometry);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, draw_column(0));
}

TEST_F(Programs, SubroutinesAreSelectedUntilTheProgramIsBoundAgain) {
    const GLuint fragment = separable(GL_FRAGMENT_SHADER, R"(
        subroutine vec4 Color();
        subroutine void Other();
        layout(index = 5) subroutine(Color) vec4 red() { return vec4(1, 0, 0, 1); }
        subroutine(Color) vec4 green() { return vec4(0, 1, 0, 1); }
        subroutine(Other) void other() {}
        subroutine uniform Color choices[2];
        out vec4 color;
        void main() { color = choices[1](); })");
    const GLuint pipeline = bind_pipeline(fragment);
    const auto index = [&](const char* name) {
        return glGetSubroutineIndex(fragment, GL_FRAGMENT_SHADER, name);
    };
    EXPECT_EQ(index("red"), 5u);
    const GLuint selection[] = {index("red"), index("green"), index("other")};
    glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 2, selection);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 2, selection + 1));
    EXPECT_EQ(drawn(), kGreen);
    glBindProgramPipeline(pipeline);
    EXPECT_EQ(drawn(), kRed);
}

TEST_F(Programs, ABinaryStartsWithTheInitialValuesAndIsRefusedIfDamaged) {
    const GLuint original =
        separable(GL_FRAGMENT_SHADER,
                  "uniform vec4 tint = vec4(0, 1, 0, 1); out vec4 color; void main() { color = tint; }");
    glProgramUniform4f(original, 0, 1, 0, 0, 1);
    std::vector<uint8_t> binary(parameter(original, GL_PROGRAM_BINARY_LENGTH));
    GLenum format = 0;
    glGetProgramBinary(original, binary.size(), nullptr, &format, binary.data());

    const GLuint copy = glCreateProgram();
    glProgramBinary(copy, format, binary.data(), binary.size());
    bind_pipeline(copy);
    EXPECT_EQ(drawn(), kGreen);
    binary[binary.size() / 2] ^= 1;
    glProgramBinary(copy, format, binary.data(), binary.size());
    EXPECT_FALSE(parameter(copy, GL_LINK_STATUS));
    EXPECT_NE(log(copy).find("damaged"), std::string::npos);
}

TEST_F(Programs, UniformsTakeOnlyTheirOwnShape) {
    const GLuint program = separable(GL_VERTEX_SHADER, R"(
        layout(location = 3) uniform dmat2x3 m;
        layout(location = 4) uniform bvec2 b;
        layout(location = 5) uniform uint idle;
        void main() { gl_Position = vec4(m[1], b.y); })");
    const double rows[] = {1, 2, 3, 4, 5, 6};
    glProgramUniformMatrix2x3dv(program, 3, 1, GL_TRUE, rows);
    std::array<GLint, 6> values{};
    glGetUniformiv(program, 3, values.data());
    EXPECT_EQ(values, (std::array{1, 3, 5, 2, 4, 6}));
    glProgramUniform2f(program, 4, -0.0f, 0.5f);
    glGetUniformiv(program, 4, values.data());
    EXPECT_EQ(std::pair(values[0], values[1]), std::pair(0, 1));
    EXPECT_GL_ERROR(GL_NO_ERROR, glProgramUniform1ui(program, 5, 1));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glProgramUniform1ui(program, 2, 1));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glProgramUniformMatrix3x2dv(program, 3, 1, GL_FALSE, rows));
}

TEST_F(Programs, ResourcesAnswerByInterface) {
    const GLuint program = separable(GL_FRAGMENT_SHADER, R"(
        layout(std430, binding = 4) buffer B { int head; vec2 tail[]; };
        layout(location = 2) out vec4 colors[3];
        void main() { colors[1].xy = tail[head]; })");
    const GLenum properties[] = {GL_TYPE, GL_OFFSET, GL_ARRAY_SIZE, GL_REFERENCED_BY_FRAGMENT_SHADER,
                                 GL_LOCATION};
    const GLuint tail = glGetProgramResourceIndex(program, GL_BUFFER_VARIABLE, "tail");
    std::array<GLint, 4> values{};
    glGetProgramResourceiv(program, GL_BUFFER_VARIABLE, tail, 4, properties, 4, nullptr, values.data());
    EXPECT_EQ(values, (std::array{GL_FLOAT_VEC2, 8, 0, 1}));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glGetProgramResourceiv(program, GL_BUFFER_VARIABLE, tail, 5,
                                                                 properties, 4, nullptr, values.data()));
    EXPECT_EQ(glGetFragDataLocation(program, "colors[2]"), 4);
    EXPECT_EQ(glGetFragDataLocation(program, "colors[3]"), -1);
}

TEST_F(Programs, TheOriginOfTheFragmentCoordinateCanBeAtTheTop) {
    bind_pipeline(separable(GL_FRAGMENT_SHADER, R"(
        layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;
        out vec4 color;
        void main() { color = vec4(0, gl_FragCoord.xy == vec2(0, 15), 0, 1); })"));
    EXPECT_EQ(drawn(), kGreen);
}

} // namespace
