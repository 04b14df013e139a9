#include "gl/fixture.h"

#include <thread>

namespace {

class Es : public GlTest {
protected:
    Es() : GlTest(EGL_OPENGL_ES_API) {}
};

class Desktop : public GlTest {
protected:
    // A buffer of `count` colours feeds attribute 1.
    static void use_color_buffer(size_t count, uint32_t color) {
        use_color_program();
        glBindBuffer(GL_ARRAY_BUFFER, 1);
        glBufferData(GL_ARRAY_BUFFER, 4 * count, std::vector(count, color).data(), GL_DYNAMIC_DRAW);
        glVertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, 0, nullptr);
        glEnableVertexAttribArray(1);
    }

    static void attach_texture_1() {
        glBindTexture(GL_TEXTURE_2D, 1);
        set_texel(kBlack);
        glBindFramebuffer(GL_FRAMEBUFFER, 1);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 1, 0);
    }
};

TEST_F(Es, LacksWhatOnlyDesktopHas) {
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glMatrixMode(GL_PROJECTION));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glEnable(GL_TEXTURE_2D));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glEnable(GL_LIGHTING));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, integer(GL_MATRIX_MODE));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glBindTexture(GL_TEXTURE_1D, 0));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glDrawArrays(GL_QUADS, 0, 4));
}

TEST_F(Es, ErrorsChangeNothing) {
    use_texture_program();
    set_texel(kGreen);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION,
                    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr));
    EXPECT_GL_ERROR(GL_INVALID_VALUE,
                    glTexSubImage2D(GL_TEXTURE_2D, 0, 1, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &kRed));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glBlendFuncSeparate(GL_ZERO, GL_ONE, GL_ONE, GL_RED));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glViewport(3, 3, -1, 1));
    EXPECT_EQ(integer(GL_BLEND_SRC_RGB), GL_ONE);
    EXPECT_EQ(integer(GL_VIEWPORT), 0);
    draw_column(0);
    EXPECT_EQ(pixel(0), kGreen);
}

TEST_F(Es, PixelStoreAppliesToItsOwnDirection) {
    glPixelStorei(GL_PACK_ALIGNMENT, 8);
    EXPECT_EQ(integer(GL_PACK_ALIGNMENT), 8);
    EXPECT_EQ(integer(GL_UNPACK_ALIGNMENT), 4);
    std::array<uint32_t, 3> rows{};
    glReadPixels(0, 0, 1, 2, GL_RGBA, GL_UNSIGNED_BYTE, rows.data());
    EXPECT_EQ(rows, (std::array{kBlack, 0u, kBlack}));
}

TEST_F(Es, TakesSizedAndCompressedFormats) {
    use_texture_program();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &kRed);
    draw_column(0);
    EXPECT_GL_ERROR(GL_INVALID_VALUE,
                    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB12, 1, 1, 0, GL_RGB, GL_UNSIGNED_BYTE, nullptr));
    const uint16_t green_block[] = {0x07e0, 0, 0, 0};
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 1, 1, 0, 8, nullptr);
    glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 8, green_block);
    draw_column(1);
    EXPECT_EQ(pixel(0), kRed);
    EXPECT_EQ(pixel(1), kGreen);
}

TEST_F(Es, AnIncompleteTextureIsBlackUntilItsLevelsAgree) {
    use_program("position", "texture2D(image, shade.xy * 1000.0)");
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 std::array{kRed, kRed}.data());
    draw_column(0);
    set_texel(kGreen, 1);
    draw_column(1);
    EXPECT_EQ(pixel(0), kBlack);
    EXPECT_EQ(pixel(1), kGreen);
}

TEST_F(Es, EachDrawSeesTheTexelsOfItsTime) {
    use_texture_program();
    for (int x = 0; x < kSize; ++x) {
        set_texel(kBlack + x);
        draw_column(x);
    }
    for (int x = 0; x < kSize; ++x)
        EXPECT_EQ(pixel(x), kBlack + x);
}

// A small buffer is renamed, and a large one is written by the device.
TEST_F(Desktop, EachDrawSeesTheBufferOfItsTime) {
    for (const size_t count : {8, 1 << 20}) {
        glBindBuffer(GL_ARRAY_BUFFER, 0);
        use_color_buffer(count, kRed);
        draw_column(0);
        glBufferSubData(GL_ARRAY_BUFFER, 0, 16, std::vector(4, kGreen).data());
        draw_column(1);
        std::fill_n(static_cast<uint32_t*>(glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY)), 4, kBlue);
        EXPECT_GL_ERROR(GL_INVALID_OPERATION, draw_column(2));
        glUnmapBuffer(GL_ARRAY_BUFFER);
        draw_column(2);
        uint32_t last = 0;
        glGetBufferSubData(GL_ARRAY_BUFFER, 4 * (count - 1), 4, &last);
        glDeleteBuffers(1, std::array{1u}.data());
        EXPECT_EQ((std::array{pixel(0), pixel(1), pixel(2), last}), (std::array{kRed, kGreen, kBlue, kRed}));
    }
}

TEST_F(Desktop, BothStagesSeeWhatTheLastPassDrew) {
    attach_texture_1();
    for (const bool in_vertex_stage : {false, true}) {
        in_vertex_stage ? use_program("texture2DLod(image, vec2(0.5), 0.0)", "shade") : use_texture_program();
        for (int x = 0; x < kSize; ++x) {
            glBindFramebuffer(GL_FRAMEBUFFER, 1);
            glClearColor(static_cast<float>(x) / 255, in_vertex_stage, 0, 1);
            glClear(GL_COLOR_BUFFER_BIT);
            glBindFramebuffer(GL_FRAMEBUFFER, 0);
            draw_column(x);
        }
        for (int x = 0; x < kSize; ++x)
            EXPECT_EQ(pixel(x), (in_vertex_stage ? kGreen : kBlack) + x);
    }
}

TEST_F(Desktop, AFramebufferWithOnlyDepthIsComplete) {
    glBindRenderbuffer(GL_RENDERBUFFER, 1);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH_COMPONENT24, 1, 1);
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, 1);
    EXPECT_EQ(glCheckFramebufferStatus(GL_FRAMEBUFFER), GLenum{GL_FRAMEBUFFER_COMPLETE});
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, pixel(0));
}

TEST_F(Desktop, SharedContextsSeeEachOthersWork) {
    use_texture_program();
    glBindTexture(GL_TEXTURE_2D, 1);
    set_texel(kRed);
    const EGLContext other = create_context(context_);
    std::thread loader([&] {
        eglBindAPI(EGL_OPENGL_API);
        eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, other);
        glBindTexture(GL_TEXTURE_2D, 1);
        for (int round = 0; round < 200; ++round)
            set_texel(round % 2 ? kGreen : kBlue);
        eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    });
    for (int round = 0; round < 200; ++round)
        draw_column(0);
    loader.join();
    eglDestroyContext(display_, other);
    draw_column(1);
    EXPECT_EQ(pixel(1), kGreen);
}

TEST_F(Desktop, ASurfaceKeepsItsPixelsForAnUnrelatedContext) {
    glClearColor(0, 1, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    make_current(create_context(EGL_NO_CONTEXT));
    EXPECT_EQ(pixel(0), kGreen);
}

TEST_F(Desktop, DrawsPastTheirBuffersAreSafe) {
    use_color_buffer(4, kGreen);
    glBindBuffer(GL_ARRAY_BUFFER, 2);
    glBufferData(GL_ARRAY_BUFFER, sizeof(kQuad), kQuad, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glDrawArrays(GL_TRIANGLES, 0, INT32_MAX);
    glDrawArrays(GL_TRIANGLES, INT32_MAX, INT32_MAX);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 3);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, 12, std::array{0u, 1u << 30, ~0u}.data(), GL_STATIC_DRAW);
    glDrawElements(GL_TRIANGLES, INT32_MAX, GL_UNSIGNED_INT, nullptr);
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_INT, reinterpret_cast<void*>(~uintptr_t{0}));
    draw_column(0);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, reinterpret_cast<void*>(8));
    glDeleteBuffers(1, std::array{2u}.data());
    draw_column(1);
    EXPECT_EQ(pixel(0), kGreen);
}

TEST_F(Desktop, HugeSizesAreRefused) {
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 1);
    glBufferData(GL_PIXEL_PACK_BUFFER, 16, nullptr, GL_STREAM_READ);
    EXPECT_GL_ERROR(GL_OUT_OF_MEMORY, glBufferData(GL_PIXEL_PACK_BUFFER, INT64_MAX, nullptr, GL_STREAM_READ));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glBufferSubData(GL_PIXEL_PACK_BUFFER, INT64_MAX, INT64_MAX, kQuad));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION,
                    glReadPixels(0, 0, INT32_MAX, INT32_MAX, GL_RGBA, GL_FLOAT, nullptr));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glReadPixels(0, 0, 5, 1, GL_RGBA, GL_UNSIGNED_BYTE, nullptr));
    EXPECT_GL_ERROR(GL_NO_ERROR,
                    glReadPixels(INT32_MAX, INT32_MIN, 4, 1, GL_RGBA, GL_UNSIGNED_BYTE, nullptr));
    EXPECT_GL_ERROR(GL_INVALID_VALUE,
                    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, INT32_MAX, 1, 0, GL_RGBA, GL_FLOAT, nullptr));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, set_texel(kRed, INT32_MAX));
    set_texel(kRed);
    EXPECT_GL_ERROR(GL_INVALID_VALUE,
                    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, INT32_MAX, 0, 0, 0, INT32_MAX, 1));
    EXPECT_GL_ERROR(GL_NO_ERROR, glBlitFramebuffer(INT32_MIN, 0, INT32_MAX, 1, INT32_MAX, 2, INT32_MIN, 3,
                                                   GL_COLOR_BUFFER_BIT, GL_NEAREST));
    EXPECT_GL_ERROR(GL_NO_ERROR, glDeleteLists(1, INT32_MAX));
    glFinish();
}

TEST_F(Desktop, AQuerySpansPassesAndSubmits) {
    use_color_program();
    glBeginQuery(GL_SAMPLES_PASSED, 1);
    draw_column(0);
    glFlush();
    glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 0, 0, kSize, kSize, 0);
    glClear(GL_COLOR_BUFFER_BIT);
    draw_column(1);
    glEndQuery(GL_SAMPLES_PASSED);
    draw_column(2);
    GLint samples = 0;
    glGetQueryObjectiv(1, GL_QUERY_RESULT, &samples);
    EXPECT_EQ(samples, 2 * kSize);
}

TEST_F(Desktop, QueriesBecomeAvailableInOrder) {
    use_color_program();
    glBeginQuery(GL_SAMPLES_PASSED, 1);
    draw_column(0);
    glEndQuery(GL_SAMPLES_PASSED);
    glBeginQuery(GL_SAMPLES_PASSED, 2);
    glEndQuery(GL_SAMPLES_PASSED);
    GLint value = 0;
    glGetQueryObjectiv(2, GL_QUERY_RESULT, &value);
    glGetQueryObjectiv(1, GL_QUERY_RESULT_AVAILABLE, &value);
    EXPECT_TRUE(value);
}

TEST_F(Desktop, ArraysOfDoublesDraw) {
    use_color_program();
    const std::vector<double> greens{0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1};
    glEnableVertexAttribArray(1);
    for (const int size : {2, 3, 4}) {
        glVertexAttribPointer(1, size, GL_DOUBLE, GL_FALSE, 4 * sizeof(double), greens.data());
        draw_column(size);
        EXPECT_EQ(pixel(size), kGreen);
    }
}

TEST_F(Desktop, TexelsComeBackInEveryBaseFormat) {
    const std::pair<GLenum, uint32_t> cases[] = {
        {GL_RGBA, 0x44332211},
        {GL_RGB, 0xff332211},
        {GL_COMPRESSED_RG, 0xff002211},
        {GL_ALPHA, 0x44000000},
        {GL_RGB16F, 0xff332211},
        {GL_INTENSITY, 0xff000011},
        {GL_LUMINANCE, 0xff000011},
        {GL_LUMINANCE_ALPHA, 0x44000011},
        {GL_SLUMINANCE_ALPHA, 0x44000011},
    };
    for (const auto& [format, expected] : cases) {
        uint32_t texel = 0x11223344;
        glTexImage2D(GL_TEXTURE_2D, 0, format, 1, 1, 0, GL_RGBA, GL_UNSIGNED_INT_8_8_8_8, &texel);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, &texel);
        EXPECT_EQ(texel, expected) << format;
    }
}

TEST_F(Desktop, AListKeepsCopiesOfWhatItWasGiven) {
    use_program("gl_Color * gl_Fog.color", "texture2D(image, vec2(0.5)) + shade");
    std::array<uint32_t, 2> texels{kRed, kGreen};
    std::array<float, 4> blue{0, 0, 1, 1};
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 1);
    glNewList(1, GL_COMPILE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    glFogfv(GL_FOG_COLOR, blue.data());
    glColor3ub(255, 0, 255);
    draw_column(0);
    glEndList();
    EXPECT_EQ(pixel(0), kBlack);
    texels = {};
    blue = {};
    glDisableVertexAttribArray(0);
    glCallList(1);
    EXPECT_EQ(pixel(0), kGreen | kBlue);
}

TEST_F(Desktop, OnlyVertexCommandsGoBetweenBeginAndEnd) {
    use_program("gl_Color", "shade");
    glBegin(GL_TRIANGLE_STRIP);
    glColor3f(0, 1, 0);
    glEnable(GL_SCISSOR_TEST);
    for (int corner = 0; corner < 4; ++corner)
        glVertex2fv(kQuad + 2 * corner);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glEnd());
    EXPECT_FALSE(glIsEnabled(GL_SCISSOR_TEST));
    EXPECT_EQ(pixel(kSize - 1, kSize - 1), kGreen);
}

TEST_F(Desktop, SelectionReportsWhatSurvivesClipping) {
    std::array<GLuint, 8> hits{};
    glSelectBuffer(hits.size(), hits.data());
    glRenderMode(GL_SELECT);
    glPushName(7);
    glRectf(2, 2, 3, 3);
    glLoadName(8);
    glBegin(GL_LINES);
    glVertex3f(0, 0, -3);
    glVertex3f(0, 0, 5);
    glEnd();
    EXPECT_EQ(glRenderMode(GL_RENDER), 1);
    EXPECT_EQ(hits, (std::array<GLuint, 8>{1, 0, UINT32_MAX, 8}));
}

TEST_F(Desktop, FeedbackStopsAtTheEndOfItsBuffer) {
    std::array<float, 4> values{};
    glFeedbackBuffer(3, GL_2D, values.data());
    glRenderMode(GL_FEEDBACK);
    glVertexPointer(2, GL_FLOAT, 0, kQuad);
    glEnableClientState(GL_VERTEX_ARRAY);
    glDrawArrays(GL_POINTS, 1, 2);
    EXPECT_EQ(glRenderMode(GL_RENDER), -1);
    EXPECT_EQ(values, (std::array<float, 4>{GL_POINT_TOKEN, kSize, 0, 0}));
}

TEST_F(Desktop, DrawPixelsZoomsAndLeavesTheStateAlone) {
    glWindowPos2i(1, 0);
    glPixelZoom(2, 1);
    glDrawPixels(2, 1, GL_RGBA, GL_UNSIGNED_BYTE, std::array{kRed, kGreen}.data());
    EXPECT_EQ((std::array{pixel(0), pixel(2), pixel(3), pixel(5)}),
              (std::array{kBlack, kRed, kGreen, kBlack}));
    EXPECT_FALSE(glIsEnabled(GL_TEXTURE_RECTANGLE));
}

TEST_F(Desktop, QuadsFollowTheProvokingVertexAsReported) {
    glShadeModel(GL_FLAT);
    glProvokingVertex(GL_FIRST_VERTEX_CONVENTION);
    glBegin(GL_QUADS);
    for (const int corner : {0, 1, 3, 2}) {
        glColor3f(corner != 0, corner == 0, 0);
        glVertex2fv(kQuad + 2 * corner);
    }
    glEnd();
    EXPECT_EQ(pixel(0), integer(GL_QUADS_FOLLOW_PROVOKING_VERTEX_CONVENTION) ? kGreen : kRed);
}

TEST_F(Desktop, PopAttribRestoresOnlyItsGroups) {
    glPushAttrib(GL_DEPTH_BUFFER_BIT | GL_TEXTURE_BIT);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_BLEND);
    glBindTexture(GL_TEXTURE_2D, 1);
    glPopAttrib();
    EXPECT_EQ((std::array{integer(GL_DEPTH_TEST), integer(GL_BLEND), integer(GL_TEXTURE_BINDING_2D)}),
              (std::array{0, 1, 0}));
    EXPECT_GL_ERROR(GL_STACK_UNDERFLOW, glPopAttrib());
}

} // namespace
