// Buffers, draws, capture, queries and debug output, and the order in which their commands take effect.

#include "gl/modern_fixture.h"

namespace {

using Pipeline = ModernGlTest;
using Floats = std::vector<float>;
using Words = std::vector<uint32_t>;

GLuint make_query(GLenum target) {
    GLuint query = 0;
    glCreateQueries(target, 1, &query);
    return query;
}

GLuint result_of(GLuint query) {
    GLuint result = 0;
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &result);
    return result;
}

TEST_F(Pipeline, EachDrawSeesTheUniformBufferAsItWas) {
    use_shade("layout(binding = 3) uniform Block { vec4 value; };", "value");
    const GLuint buffer = make_buffer(GL_UNIFORM_BUFFER, Floats{1, 0, 0, 1});
    glBindBufferBase(GL_UNIFORM_BUFFER, 3, buffer);
    draw_column(0);
    glNamedBufferSubData(buffer, 0, 8, Floats{0, 1}.data());
    draw_column(1);
    EXPECT_EQ(pixel(0), kRed);
    EXPECT_EQ(pixel(1), kGreen);
}

TEST_F(Pipeline, APersistentMapKeepsItsAddress) {
    constexpr GLbitfield kAccess = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    use_shade("layout(binding = 0) uniform Block { vec4 value; };", "value");
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, 16, Floats{1, 0, 0, 1}.data(), kAccess | GL_DYNAMIC_STORAGE_BIT);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
    auto* mapped = static_cast<float*>(glMapNamedBufferRange(buffer, 0, 16, kAccess));
    draw_column(0);
    glNamedBufferSubData(buffer, 0, 16, Floats{0, 0, 0, 1}.data());
    glFinish();
    mapped[2] = 1;
    draw_column(1);
    EXPECT_EQ(pixel(0), kRed);
    EXPECT_EQ(pixel(1), kBlue);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glNamedBufferData(buffer, 4, nullptr, GL_STATIC_DRAW));
}

TEST_F(Pipeline, ClientArraysAdvanceByInstance) {
    use_shade("layout(location = 1) in ivec4 value;", "vec4(value)");
    const GLshort values[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    glVertexAttribIPointer(1, 3, GL_SHORT, 0, values);
    glVertexAttribDivisor(1, 2);
    glEnableVertexAttribArray(1);
    glDrawArraysInstancedBaseInstance(GL_TRIANGLE_STRIP, 0, 4, 2, 1);
    EXPECT_EQ(pixel(0), kGreen);
    glDrawArraysInstancedBaseInstance(GL_TRIANGLE_STRIP, 0, 4, 3, 1);
    EXPECT_EQ(pixel(0), kBlue);
}

TEST_F(Pipeline, TheRestartIndexIsNoVertexOfAClientArray) {
    use_color_program();
    glVertexAttrib4f(1, 0, 1, 0, 1);
    glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX);
    const GLuint indices[] = {0, 1, 2, ~0u, 1, 2, 3};
    glDrawElements(GL_TRIANGLE_STRIP, 7, GL_UNSIGNED_INT, indices);
    EXPECT_EQ(pixel(kSize - 1, kSize - 1), kGreen);
}

TEST_F(Pipeline, ADispatchWritesTheCommandOfADraw) {
    const GLuint buffer = make_buffer(GL_DRAW_INDIRECT_BUFFER, Words(4));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    use_shaders({{GL_COMPUTE_SHADER, "layout(local_size_x = 1) in; buffer Block { uvec4 command; }; void "
                                     "main() { command = uvec4(4, 1, 0, 0); }"}});
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_COMMAND_BARRIER_BIT);
    use_shade("", "vec4(0, 1, 0, 1)");
    glDrawArraysIndirect(GL_TRIANGLE_STRIP, nullptr);
    EXPECT_EQ(pixel(0), kGreen);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glMultiDrawArraysIndirect(GL_TRIANGLE_STRIP, nullptr, 2, 0));
}

TEST_F(Pipeline, NarrowWorkgroupsKeepTheirNumbersAndRunOnce) {
    constexpr uint32_t kGroups = 37, kRows = 3, kLayers = 2;
    for (const uint32_t width : {1, 2}) {
        Words expected;
        for (uint32_t group = 0; group < kGroups * kLayers; ++group) {
            for (uint32_t index = 0; index < width * kRows; ++index)
                expected.push_back(1 + index + (group % kGroups % 3 ? 100 : 0));
        }
        expected.push_back(0);
        const GLuint buffer = make_buffer(GL_SHADER_STORAGE_BUFFER, Words(expected.size()));
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
        use_shaders(
            {{GL_COMPUTE_SHADER, "layout(local_size_y = 3, local_size_x = " + std::to_string(width) + R"() in;
            layout(std430) buffer Block { uint words[]; };
            void main() {
                uint group = gl_WorkGroupID.z * gl_NumWorkGroups.x + gl_WorkGroupID.x;
                uint own = group * gl_WorkGroupSize.x * gl_WorkGroupSize.y + gl_LocalInvocationIndex;
                words[own] += 1 + gl_LocalInvocationIndex;
                if (gl_WorkGroupID.x % 3 != 0)
                    words[own] += 100;
            })"}});
        glDispatchCompute(kGroups, 1, kLayers);
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        Words words(expected.size());
        glGetNamedBufferSubData(buffer, 0, words.size() * sizeof(uint32_t), words.data());
        EXPECT_EQ(words, expected);
    }
}

TEST_F(Pipeline, AnArrayOfSamplersMayHoldLikeOrUnlikeTextures) {
    const GLuint program = use_shade("layout(binding = 0) uniform sampler2D images[2]; uniform int which;",
                                     "texelFetch(images[which], ivec2(0), 0)");
    glUniform1i(glGetUniformLocation(program, "which"), 1);
    const auto bind = [](GLuint unit, GLenum format, std::array<float, 4> color) {
        GLuint texture = 0;
        glCreateTextures(GL_TEXTURE_2D, 1, &texture);
        glTextureStorage2D(texture, 1, format, 1, 1);
        glClearTexImage(texture, 0, GL_RGBA, GL_FLOAT, color.data());
        glBindTextureUnit(unit, texture);
    };
    for (const GLenum format : {GL_RGBA8, GL_RGBA16F}) {
        bind(0, GL_RGBA8, {1, 0, 0, 1});
        bind(1, format, {0, 1, 0, 1});
        glClear(GL_COLOR_BUFFER_BIT);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
        EXPECT_EQ(pixel(0), kGreen);
    }
}

TEST_F(Pipeline, ADrawMayWriteTheBufferThatItReads) {
    const GLuint buffer = make_buffer(GL_DRAW_INDIRECT_BUFFER, Words{4, 1, 0, 0, 0});
    glBindBufferBase(GL_ATOMIC_COUNTER_BUFFER, 0, buffer);
    use_shaders({{GL_VERTEX_SHADER, "void main() { gl_Position = CORNER; }"},
                 {GL_FRAGMENT_SHADER, "layout(binding = 0, offset = 16) uniform atomic_uint count; void "
                                      "main() { atomicCounterIncrement(count); }"}});
    glDrawArraysIndirect(GL_TRIANGLE_STRIP, nullptr);
    glDrawArraysIndirect(GL_TRIANGLE_STRIP, nullptr);
    EXPECT_EQ(read_value<uint32_t>(buffer, 4), 2u * kSize * kSize);
}

TEST_F(Pipeline, CaptureGoesOnAfterAPauseAndAFlush) {
    use_shade("", "vec4(gl_VertexID)");
    const GLuint buffer = make_buffer(GL_ARRAY_BUFFER, Floats(4 * 3));
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    const GLuint written = make_query(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
    const GLuint overflow = make_query(GL_TRANSFORM_FEEDBACK_OVERFLOW);
    glBeginQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, written);
    glBeginQuery(GL_TRANSFORM_FEEDBACK_OVERFLOW, overflow);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(GL_POINTS, 5, 1);
    glPauseTransformFeedback();
    glDrawArrays(GL_POINTS, 6, 1);
    glResumeTransformFeedback();
    glDrawArrays(GL_POINTS, 7, 1);
    glFlush();
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDrawArrays(GL_LINES, 0, 2));
    glDrawArrays(GL_POINTS, 8, 2);
    glEndTransformFeedback();
    glEndQuery(GL_TRANSFORM_FEEDBACK_OVERFLOW);
    glEndQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);

    const GLuint generated = make_query(GL_PRIMITIVES_GENERATED);
    glBeginQuery(GL_PRIMITIVES_GENERATED, generated);
    glDrawTransformFeedback(GL_POINTS, 0);
    glEndQuery(GL_PRIMITIVES_GENERATED);
    EXPECT_EQ((Floats{read_value<float>(buffer), read_value<float>(buffer, 4), read_value<float>(buffer, 8)}),
              (Floats{5, 7, 8}));
    EXPECT_EQ((Words{result_of(written), result_of(overflow), result_of(generated)}), (Words{3, 1, 3}));
}

TEST_F(Pipeline, AQueryDecidesWhetherToDraw) {
    use_shade("", "vec4(0, 1, 0, 1)");
    const GLuint nothing = make_query(GL_ANY_SAMPLES_PASSED);
    glBeginQuery(GL_ANY_SAMPLES_PASSED, nothing);
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    for (const int x : {0, 1}) {
        glBeginConditionalRender(nothing, x ? GL_QUERY_WAIT_INVERTED : GL_QUERY_WAIT);
        draw_column(x);
        glEndConditionalRender();
    }
    EXPECT_EQ(pixel(0), kBlack);
    EXPECT_EQ(pixel(1), kGreen);
}

TEST_F(Pipeline, ARefusedBindingDoesNotStopTheOthers) {
    const GLuint buffer = make_buffer(GL_ARRAY_BUFFER, Words(4));
    const GLuint names[] = {buffer + 1, buffer};
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glBindBuffersBase(GL_UNIFORM_BUFFER, 0, 2, names));
    GLint bound = 0;
    glGetIntegeri_v(GL_UNIFORM_BUFFER_BINDING, 1, &bound);
    EXPECT_EQ(static_cast<GLuint>(bound), buffer);
}

TEST_F(Pipeline, ADebugMessageNamesTheWrongArgument) {
    glEnable(GL_DEBUG_OUTPUT);
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 1, -1, "quiet");
    glDebugMessageControl(GL_DONT_CARE, GL_DEBUG_TYPE_ERROR, GL_DONT_CARE, 0, nullptr, GL_FALSE);
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glDepthFunc(GL_RED));
    glPopDebugGroup();
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glDrawArraysInstanced(GL_POINTS, 0, 1, -2));
    std::vector<std::string> messages;
    for (std::array<char, 256> text{};
         glGetDebugMessageLog(1, text.size(), nullptr, nullptr, nullptr, nullptr, nullptr, text.data());)
        messages.emplace_back(text.data());
    EXPECT_EQ(messages,
              (std::vector<std::string>{
                  "quiet", "quiet",
                  "GL_INVALID_VALUE in glDrawArraysInstanced: the number of instances is negative (-2)"}));
}

} // namespace
