// What the amd driver draws beyond the tests that all GPUs share.

#include "gl/modern_fixture.h"

#include <cstring>
#include <malloc.h>

namespace {

// Registered before the driver is loaded, and so called after any handler of the driver's.
void (*last_act)() = nullptr;
const int kLastActStatus = std::atexit([] { last_act ? last_act() : void(); });

class Amd : public ModernGlTest {
protected:
    Amd() { language_version = 330; }

    static constexpr char kFlatFragment[] =
        "flat in vec4 shade; out vec4 color; void main() { color = shade; }";
    // Covers the viewport, with the outputs that `SET` gives.
    static constexpr char kEmitQuad[] = R"(
        void emit_quad() {
            for (int corner = 0; corner < 4; ++corner) {
                gl_Position = vec4((corner & 1) * 2 - 1, (corner & 2) - 1, 0, 1);
                SET;
                EmitVertex();
            }
            EndPrimitive();
        })";
};

TEST_F(Amd, OffersBothProfilesOfVersion33) {
    EXPECT_EQ(integer(GL_MAJOR_VERSION) * 10 + integer(GL_MINOR_VERSION), 33);
    EXPECT_EQ(integer(GL_CONTEXT_PROFILE_MASK), GL_CONTEXT_COMPATIBILITY_PROFILE_BIT);
    const EGLint core[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    make_current(eglCreateContext(display_, config(), EGL_NO_CONTEXT, core));
    EXPECT_EQ(integer(GL_CONTEXT_PROFILE_MASK), GL_CONTEXT_CORE_PROFILE_BIT);
}

TEST_F(Amd, AGeometryShaderDrawsEachPrimitiveToItsLayer) {
    constexpr int kLayers = 70; // more than a wave
    GLuint texture = 0, framebuffer = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D_ARRAY, texture);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA8, 1, 1, kLayers, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0);
    const GLuint program = use_shaders(
        {{GL_VERTEX_SHADER, "uniform int bias; out int id; void main() { id = gl_VertexID + bias; }"},
         {GL_GEOMETRY_SHADER,
          std::string("#define SET gl_Layer = gl_PrimitiveIDIn; shade = vec4(id[0], id[1], blue, 255) / 255\n"
                      "layout(lines) in; layout(triangle_strip, max_vertices = 4) out;"
                      "uniform int blue; in int id[]; flat out vec4 shade;") +
              kEmitQuad + "void main() { emit_quad(); }"},
         {GL_FRAGMENT_SHADER, kFlatFragment}});
    glUniform1i(glGetUniformLocation(program, "bias"), 10);
    glUniform1i(glGetUniformLocation(program, "blue"), 7);
    glDrawArrays(GL_LINE_STRIP, 5, kLayers + 1);
    std::array<uint32_t, kLayers> texels{};
    glGetTexImage(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    for (uint32_t layer = 0; layer < kLayers; ++layer)
        EXPECT_EQ(texels[layer], kBlack | 7 << 16 | (layer + 16) << 8 | (layer + 15)) << layer;
}

TEST_F(Amd, CaptureTakesWhatAGeometryShaderEmitsUpToItsLimit) {
    use_shaders({{GL_VERTEX_SHADER, "out int count; void main() { count = gl_VertexID + gl_InstanceID; }"},
                 {GL_GEOMETRY_SHADER, R"(
                     layout(points) in; layout(points, max_vertices = 3) out;
                     in int count[]; flat out int value;
                     void main() {
                         for (int index = 0; index < count[0]; ++index) {
                             value = 10 * count[0] + index;
                             EmitVertex();
                         }
                     })"}},
                "value");
    const std::vector<int> expected{20, 21, 30, 31, 32, 30, 31, 32, 40, 41, 42};
    std::vector<int> captured(expected.size());
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, make_buffer(GL_TRANSFORM_FEEDBACK_BUFFER, captured));
    GLuint query = 0, generated = 0;
    glGenQueries(1, &query);
    glEnable(GL_RASTERIZER_DISCARD);
    glBeginQuery(GL_PRIMITIVES_GENERATED, query);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArraysInstanced(GL_POINTS, 2, 2, 2);
    glEndTransformFeedback();
    glEndQuery(GL_PRIMITIVES_GENERATED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &generated);
    glGetBufferSubData(GL_TRANSFORM_FEEDBACK_BUFFER, 0, captured.size() * sizeof(int), captured.data());
    EXPECT_EQ(generated, expected.size());
    EXPECT_EQ(captured, expected);
}

TEST_F(Amd, FragmentsKnowTheirPrimitiveWithoutAGeometryShader) {
    use_shaders(
        {{GL_VERTEX_SHADER, "void main() { gl_Position = CORNER; }"},
         {GL_FRAGMENT_SHADER, "out vec4 color; void main() { color = vec4(gl_PrimitiveID, 0, 0, 1); }"}});
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    EXPECT_EQ(pixel(1, 1), kBlack);
    EXPECT_EQ(pixel(kSize - 2, kSize - 2), kRed);
}

TEST_F(Amd, StipplesLines) {
    glLineStipple(2, 0x0005);
    glEnable(GL_LINE_STIPPLE);
    glColor3f(0, 1, 0);
    glBegin(GL_LINES);
    glVertex2f(-1, 1.0f / kSize - 1);
    glVertex2f(1, 1.0f / kSize - 1);
    glEnd();
    for (int x = 0; x < kSize; ++x)
        EXPECT_EQ(pixel(x), x / 2 == 0 || x / 2 == 2 ? kGreen : kBlack) << x;
}

TEST_F(Amd, SmoothsLinesAndPointsButNotPolygons) {
    glEnable(GL_LINE_SMOOTH);
    glEnable(GL_POINT_SMOOTH);
    glPointSize(8);
    glColor3f(0, 0, 1);
    glRectf(-1, -1, 1, 1);
    glColor3f(0, 1, 0);
    glBegin(GL_LINES);
    glVertex2f(-1, 2.0f / kSize - 1);
    glVertex2f(1, 2.0f / kSize - 1);
    glEnd();
    glBegin(GL_POINTS);
    glVertex2f(0, 0);
    glEnd();
    for (int y : {0, 1})
        EXPECT_NEAR(pixel(4, y) >> 24, 128, 1) << "the line covers half of each row";
    EXPECT_EQ(pixel(8, 8), kGreen);
    EXPECT_EQ(pixel(4, 4), kBlue) << "the point's corner";
}

TEST_F(Amd, DiscardsWithoutAColor) {
    use_shaders({{GL_VERTEX_SHADER, "void main() { gl_Position = CORNER; }"},
                 {GL_FRAGMENT_SHADER, "void main() { if (gl_FragCoord.x > 3) discard; }"}});
    GLuint query = 0, passed = 0;
    glGenQueries(1, &query);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glEndQuery(GL_SAMPLES_PASSED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &passed);
    EXPECT_EQ(passed, 3u * kSize);
}

TEST_F(Amd, SamplesRectanglesByTheTexel) {
    const uint32_t texels[] = {kRed, kGreen, kBlue};
    glTexImage2D(GL_TEXTURE_RECTANGLE, 0, GL_RGBA8, 3, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    use_shade("uniform sampler2DRect image;", "textureGrad(image, vec2(1.5, 0.5), vec2(0), vec2(0))");
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    EXPECT_EQ(pixel(0), kGreen);
}

TEST_F(Amd, OldShadowLookupsGiveFourChannels) {
    const float depth = 1;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT, 1, 1, 0, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    language_version = 130;
    use_shade("uniform sampler2DShadow image;", "shadow2D(image, vec3(0.5))");
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    EXPECT_EQ(pixel(0), kRed | kGreen | kBlue);
}

TEST_F(Amd, CompilesWhileTheProcessExits) {
    ASSERT_EQ(kLastActStatus, 0);
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto draw_at_exit = [] {
        // With freed objects, LLVM may loop for ever.
        alarm(60);
        mallopt(M_PERTURB, 0xa5);
        last_act = [] {
            use_shade("", "vec4(0, 1, 0, 1)");
            glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
            _exit(pixel(0) == kGreen ? EXIT_SUCCESS : EXIT_FAILURE);
        };
        std::exit(EXIT_FAILURE);
    };
    EXPECT_EXIT(draw_at_exit(), testing::ExitedWithCode(EXIT_SUCCESS), "");
}

TEST_F(Amd, FetchesAttributesAtAnyAddress) {
    constexpr size_t kStride = 15;
    constexpr float kFloats[] = {0.2f, 1};
    constexpr int16_t kShorts[] = {-32768, 32767, 0};
    std::vector<uint8_t> bytes(4 * kStride);
    for (size_t vertex = 0; vertex < 4; ++vertex) {
        std::memcpy(&bytes[vertex * kStride + 1], kFloats, sizeof(kFloats));
        std::memcpy(&bytes[vertex * kStride + 9], kShorts, sizeof(kShorts));
    }
    make_buffer(GL_ARRAY_BUFFER, bytes);
    use_shade("layout(location = 0) in vec4 a; layout(location = 1) in vec4 b;",
              "vec4(a.x, -b.x * a.y, b.y + b.z + a.z, a.w * b.w)");
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, kStride, reinterpret_cast<void*>(1));
    glVertexAttribPointer(1, 3, GL_SHORT, GL_TRUE, kStride, reinterpret_cast<void*>(9));
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    EXPECT_EQ(pixel(0), kGreen | kBlue | 51);
}

} // namespace
