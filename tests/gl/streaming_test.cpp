// The short cuts of the calling thread: draws that change nothing, uploads that run ahead, and kept views.

#include "gl/modern_fixture.h"

namespace {

using Streaming = ModernGlTest;
using Floats = std::vector<float>;
using Words = std::vector<uint32_t>;

// Vertex n of the arrays is a point in pixel n.
void use_points() {
    Floats positions;
    for (int x = 0; x < 8; ++x)
        positions.insert(positions.end(), {(x + 0.5f) / 8 - 1, 0.5f / 8 - 1});
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, positions.size() * sizeof(float), positions.data(), GL_STATIC_DRAW);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glVertexAttrib4f(1, 0, 1, 0, 1);
}

const void* offset(uintptr_t bytes) {
    return reinterpret_cast<const void*>(bytes);
}

TEST_F(Streaming, ARepeatedDrawIsStillChecked) {
    use_color_program();
    use_points();
    make_buffer(GL_ELEMENT_ARRAY_BUFFER, std::vector<uint16_t>{1, 2, 3, 0x400, 0});
    glDrawArrays(GL_POINTS, 1, 1);
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glDrawArrays(GL_POINTS, -1, 1));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glDrawArrays(GL_POINTS, 0, -1));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glDrawElements(GL_POINTS, 1, GL_NONE, nullptr));
    glDrawElements(GL_POINTS, 1, GL_UNSIGNED_SHORT, nullptr);
    glDrawElementsBaseVertex(GL_POINTS, 1, GL_UNSIGNED_SHORT, offset(2), 3);
    glDrawElements(GL_POINTS, 1, GL_UNSIGNED_SHORT, offset(10)); // past the end
    glEnable(GL_PRIMITIVE_RESTART);
    glPrimitiveRestartIndex(3);
    glDrawElements(GL_POINTS, 1, GL_UNSIGNED_SHORT, offset(4));
    glDisable(GL_PRIMITIVE_RESTART);
    glDrawElements(GL_POINTS, 1, GL_UNSIGNED_SHORT, nullptr);
    glDrawElements(GL_POINTS, 1, GL_UNSIGNED_SHORT, offset(7)); // index 4
    glNewList(1, GL_COMPILE);
    glDrawArrays(GL_POINTS, 6, 1);
    glEndList();
    for (int x = 0; x < 8; ++x)
        EXPECT_EQ(pixel(x), x == 1 || x == 4 || x == 5 ? kGreen : kBlack) << x;
}

TEST_F(Streaming, SmallDrawsKeepTheirNumbers) {
    use_shaders(
        {{GL_VERTEX_SHADER, "void main() { gl_Position = CORNER; }"},
         {GL_FRAGMENT_SHADER, "out vec4 color; void main() { color = vec4(gl_PrimitiveID < 2, 0, 0, 1); }"}});
    for (int draw = 0; draw < 3; ++draw)
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    EXPECT_EQ(pixel(0), kRed);
}

TEST_F(Streaming, AnUploadInsideAPassIsSeenOnlyByLaterDraws) {
    use_texture_program();
    const uint32_t colors[] = {kRed, kGreen, kBlue};
    for (int frame = 0; frame < 3; ++frame) {
        for (int x = 0; x < 4; ++x) {
            glBindTexture(GL_TEXTURE_2D, 1 + x % 3);
            set_texel(kBlack);
            set_texel(colors[(frame + x / 3 + x) % 3]);
            draw_column(4 * frame + x);
        }
        glFlush();
    }
    for (int x = 0; x < 12; ++x)
        EXPECT_EQ(pixel(x), colors[(x / 4 + x % 4 / 3 + x % 4) % 3]) << x;
}

TEST_F(Streaming, ABufferTextureFollowsItsBuffer) {
    use_shade("uniform samplerBuffer texels;", "texelFetch(texels, textureSize(texels) - 1)");
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA8, make_buffer(GL_TEXTURE_BUFFER, Words{kRed}));
    draw_column(0);
    glBufferSubData(GL_TEXTURE_BUFFER, 0, 4, &kGreen);
    draw_column(1);
    glBufferData(GL_TEXTURE_BUFFER, 8, Words{kRed, kBlue}.data(), GL_STREAM_DRAW);
    draw_column(2);
    EXPECT_EQ((std::array{pixel(0), pixel(1), pixel(2)}), (std::array{kRed, kGreen, kBlue}));
}

TEST_F(Streaming, AnImageUnitFollowsItsTexture) {
    use_shade("layout(rgba8) readonly uniform image2D image;", "imageLoad(image, ivec2(0))");
    glBindTexture(GL_TEXTURE_2D, 1);
    set_texel(kRed);
    glBindImageTexture(0, 1, 0, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA8);
    draw_column(0);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 Words{kGreen, kGreen}.data());
    glTexImage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &kBlue);
    draw_column(1);
    glBindImageTexture(0, 1, 1, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA8);
    draw_column(2);
    EXPECT_EQ((std::array{pixel(0), pixel(1), pixel(2)}), (std::array{kRed, kGreen, kBlue}));
}

TEST_F(Streaming, AConditionThatIsStillToComeHoldsForDrawsAndClears) {
    use_shade("", "vec4(0, 1, 0, 1)");
    GLuint query = 0;
    glGenQueries(1, &query);
    for (const int vertices : {0, 4}) {
        glBeginQuery(GL_SAMPLES_PASSED, query);
        glViewport(kSize - 1, 0, 1, kSize);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, vertices);
        glEndQuery(GL_SAMPLES_PASSED);
        glBeginConditionalRender(query, GL_QUERY_NO_WAIT);
        draw_column(vertices);
        glEndConditionalRender();
        glBeginConditionalRender(query, GL_QUERY_WAIT_INVERTED);
        draw_column(vertices + 1);
        if (vertices)
            glClear(GL_COLOR_BUFFER_BIT);
        glEndConditionalRender();
    }
    EXPECT_EQ((std::array{pixel(0), pixel(1), pixel(4), pixel(5)}),
              (std::array{kBlack, kGreen, kGreen, kBlack}));
}

TEST_F(Streaming, WithShadersEachEndReportsItsOwnError) {
    use_color_program();
    const auto point = [](GLenum mode, int x) {
        glBegin(mode);
        glVertexAttrib4f(1, x % 2, 1 - x % 2, 0, 1);
        glVertex2f((x + 0.5f) / 8 - 1, 0.5f / 8 - 1);
        glEnd();
    };
    for (int x = 0; x < 4; ++x)
        point(GL_POINTS, x);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, point(GL_PATCHES, 4));
    EXPECT_EQ((std::array{pixel(0), pixel(1), pixel(2), pixel(3)}), (std::array{kGreen, kRed, kGreen, kRed}));
}

} // namespace
