// Begin and End, display lists, pixel rectangles, assembly programs and ES 1.1.

#include "gl/fixture.h"

#include <cstring>

#define EXTENSION(name) reinterpret_cast<decltype(&name)>(eglGetProcAddress(#name))

namespace {

using Vec4 = std::array<float, 4>;

constexpr uint32_t kWhite = 0xffffffff;

class Compatibility : public GlTest {
protected:
    void SetUp() override {
        GlTest::SetUp();
        glMatrixMode(GL_PROJECTION);
        glOrtho(0, kSize, 0, kSize, 0, -1);
        glMatrixMode(GL_MODELVIEW);
    }

    static void color(uint32_t value) { glColor4ubv(reinterpret_cast<const GLubyte*>(&value)); }

    // One pixel, as the corners of a fan, a polygon or a quad.
    static void square(GLenum mode, int x, int y = 0) {
        glBegin(mode);
        for (const auto& [across, up] : {std::pair{0, 0}, {1, 0}, {1, 1}, {0, 1}})
            glVertex2i(x + across, y + up);
        glEnd();
    }

    static void load(GLenum target, const std::string& code) {
        const std::string text =
            (target == GL_VERTEX_PROGRAM_ARB ? "!!ARBvp1.0 " : "!!ARBfp1.0 ") + code + " END";
        EXTENSION(glProgramStringARB)(target, GL_PROGRAM_FORMAT_ASCII_ARB, text.size(), text.data());
        glEnable(target);
    }
};

TEST_F(Compatibility, WaitingPrimitivesKeepTheirStateAndStayApart) {
    for (const GLenum mode : {GL_QUADS, GL_POLYGON, GL_TRIANGLE_FAN}) {
        glClear(GL_COLOR_BUFFER_BIT);
        color(kRed), square(mode, 0);
        glBegin(mode), glVertex2i(2, 0), glEnd();
        color(kGreen), square(mode, 4);
        color(kBlue), glTranslatef(2, 0, 0), square(mode, 4), glLoadIdentity();
        EXPECT_EQ((std::array{pixel(0), pixel(2), pixel(4), pixel(6)}),
                  (std::array{kRed, kBlack, kGreen, kBlue}));
    }
}

TEST_F(Compatibility, AListTakesTheCallersColorUntilItSetsItsOwn) {
    for (const int rows : {1, kSize}) { // loose, and then in buffers
        glNewList(1, GL_COMPILE);
        for (int x = 0; x < 3; ++x) {
            for (int y = 0; y < rows; ++y)
                square(GL_POLYGON, x, y);
            color(x == 0 ? kGreen : kBlue);
        }
        color(kWhite);
        glEndList();
        for (const uint32_t first : {kRed, kBlue}) {
            color(first), glCallList(1), square(GL_QUADS, 3, rows - 1);
            const int y = rows - 1;
            EXPECT_EQ((std::array{pixel(0, y), pixel(1, y), pixel(2, y), pixel(3, y)}),
                      (std::array{first, kGreen, kBlue, kWhite}));
        }
        glBegin(GL_POINTS), glCallList(1);
        EXPECT_GL_ERROR(GL_INVALID_OPERATION, glEnd());
    }
}

TEST_F(Compatibility, ARectangleInsideAPrimitiveIsAnErrorEachTime) {
    glNewList(1, GL_COMPILE_AND_EXECUTE);
    glBegin(GL_POINTS), glRectf(0, 0, 1, 1), glEnd();
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glEndList());
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glCallList(1));
}

TEST_F(Compatibility, MaterialsVaryWithinAStrip) {
    glEnable(GL_LIGHTING);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, Vec4{}.data());
    glShadeModel(GL_FLAT);
    glBegin(GL_QUAD_STRIP);
    for (int x = 0; x < 3; ++x) {
        glMaterialfv(GL_FRONT, GL_EMISSION, Vec4{x == 1 ? 1.0f : 0, x == 2 ? 1.0f : 0}.data());
        glVertex2i(x, 1), glVertex2i(x, 0);
    }
    glEnd();
    EXPECT_EQ((std::array{pixel(0), pixel(1)}), (std::array{kRed, kGreen}));
}

TEST_F(Compatibility, AssemblyProgramsMixWithTheFixedFunctions) {
    EXTENSION(glProgramEnvParameter4fARB)(GL_VERTEX_PROGRAM_ARB, 7, 0, 1, 0, 1);
    load(GL_VERTEX_PROGRAM_ARB, "OPTION ARB_position_invariant; ADDRESS a; PARAM p[] = {1, program.env[7]};"
                                "ARL a.x, vertex.color.x; MOV result.color, p[a.x];");
    square(GL_QUADS, 0);
    load(GL_FRAGMENT_PROGRAM_ARB, "MOV result.color, fragment.color.rbga;");
    square(GL_QUADS, 1);
    glDisable(GL_VERTEX_PROGRAM_ARB), color(kRed), square(GL_QUADS, 2);
    EXPECT_EQ((std::array{pixel(0), pixel(1), pixel(2)}), (std::array{kGreen, kBlue, kRed}));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, load(GL_FRAGMENT_PROGRAM_ARB, "MOV x;"));
    EXPECT_EQ(integer(GL_PROGRAM_ERROR_POSITION_ARB), 15);
}

TEST_F(Compatibility, PixelsGoThroughTheCurrentStages) {
    load(GL_VERTEX_PROGRAM_ARB,
         "MOV result.position, -vertex.position.xxyw; MOV result.position.w, 1; MOV result.color, {1};");
    load(GL_FRAGMENT_PROGRAM_ARB, "MOV result.color, fragment.color.brga;");
    glRasterPos2f(1, 0);
    const GLubyte bits[] = {0x80};
    glBitmap(1, 1, 0, 0, 1, 0, bits);
    glDrawPixels(1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &kGreen);
    EXPECT_EQ((std::array{pixel(0), pixel(1), pixel(2)}), (std::array{kGreen, kBlue, kBlack}));
}

TEST_F(Compatibility, SelectionUsesTheVertexProgram) {
    std::array<GLuint, 8> hits{};
    glSelectBuffer(hits.size(), hits.data());
    load(GL_VERTEX_PROGRAM_ARB, "ADD result.position, vertex.position, {-100, 0, 0, 0};");
    glRenderMode(GL_SELECT);
    glPushName(1), square(GL_QUADS, 0);
    glLoadName(2), square(GL_QUADS, 100);
    EXPECT_EQ(glRenderMode(GL_RENDER), 1);
    EXPECT_EQ(hits[3], 2u);
}

TEST_F(Compatibility, AccumulationSumsFrames) {
    color(kRed), square(GL_QUADS, 0), glAccum(GL_LOAD, 0.5);
    color(kGreen), square(GL_QUADS, 0), glAccum(GL_ACCUM, 0.5);
    glEnable(GL_BLEND), glBlendFunc(GL_ZERO, GL_ZERO);
    glAccum(GL_RETURN, 2);
    EXPECT_EQ(pixel(0), kRed | kGreen);
}

TEST_F(Compatibility, BoundedQueriesRefuseABufferThatIsTooSmall) {
    std::array<float, 32> out{};
    EXPECT_GL_ERROR(GL_INVALID_OPERATION,
                    EXTENSION(glGetnMapfvARB)(GL_MAP1_COLOR_4, GL_COEFF, 15, out.data()));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, EXTENSION(glGetnPixelMapfvARB)(GL_PIXEL_MAP_R_TO_R, 3, out.data()));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION,
                    EXTENSION(glGetnPolygonStippleARB)(127, reinterpret_cast<GLubyte*>(out.data())));
    EXPECT_EQ(out, decltype(out){});
    EXTENSION(glGetnMapfvARB)(GL_MAP1_COLOR_4, GL_COEFF, 16, out.data());
    EXPECT_EQ(out[3], 1);
}

TEST_F(Compatibility, DirectAccessLeavesTheSelectionAlone) {
    glNewList(1, GL_COMPILE);
    EXTENSION(glTextureImage2DEXT)(5, GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &kBlue);
    EXTENSION(glBindMultiTextureEXT)(GL_TEXTURE1, GL_TEXTURE_2D, 5);
    EXTENSION(glEnableIndexedEXT)(GL_TEXTURE_2D, 1);
    glEndList();
    EXPECT_FALSE(glIsTexture(5));
    glCallList(1), square(GL_QUADS, 0);
    EXPECT_EQ(pixel(0), kBlue);
    EXPECT_EQ(integer(GL_ACTIVE_TEXTURE), GL_TEXTURE0);
    EXPECT_EQ(integer(GL_TEXTURE_BINDING_2D), 0);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION,
                    EXTENSION(glTextureParameteriEXT)(5, GL_TEXTURE_3D, GL_TEXTURE_WRAP_S, GL_REPEAT));
}

TEST_F(Compatibility, Es1DrawsAPalettedTextureWithFixedPointNumbers) {
    constexpr GLenum kPalette4Rgba8 = 0x8b91;
    constexpr GLenum kCropRectangle = 0x8b9d;
    constexpr GLint kOne = 1 << 16;
    eglBindAPI(EGL_OPENGL_ES_API);
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 1, EGL_NONE};
    make_current(eglCreateContext(display_, config(), EGL_NO_CONTEXT, version));

    std::array<uint32_t, 17> image{kRed, kGreen};
    image[16] = 0x10;
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, kPalette4Rgba8, 2, 1, 0, 16 * 4 + 1, image.data());
    EXTENSION(glTexParameterxOES)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteriv(GL_TEXTURE_2D, kCropRectangle, std::array{0, 0, 2, 1}.data());
    glEnable(GL_TEXTURE_2D);
    reinterpret_cast<void (*)(GLint, GLint, GLint, GLint, GLint)>(eglGetProcAddress("glDrawTexxOES"))(
        kOne, 0, 0, 2 * kOne, kOne);
    EXPECT_EQ((std::array{pixel(0), pixel(1), pixel(2)}), (std::array{kBlack, kGreen, kRed}));

    std::array<GLint, 2> width{0, 7};
    EXTENSION(glLineWidthxOES)(3 * kOne);
    EXTENSION(glGetFixedvOES)(GL_LINE_WIDTH, width.data());
    EXPECT_EQ(width, (std::array{3 * kOne, 7}));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glBegin(GL_POINTS));
}

} // namespace
