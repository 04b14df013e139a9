#pragma once

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

#include <array>
#include <gtest/gtest.h>

// Red is the low byte.
constexpr uint32_t kBlack = 0xff000000;
constexpr uint32_t kRed = 0xff0000ff;
constexpr uint32_t kGreen = 0xff00ff00;
constexpr uint32_t kBlue = 0xffff0000;

// A context of the built libraries, on a pbuffer that is cleared to black.
class GlTest : public testing::Test {
protected:
    static constexpr int kSize = 16;
    static constexpr float kQuad[] = {-1, -1, 1, -1, -1, 1, 1, 1};

    explicit GlTest(EGLenum api = EGL_OPENGL_API) : api_(api) {}

    void SetUp() override {
        display_ = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
        ASSERT_TRUE(eglInitialize(display_, nullptr, nullptr));
        const EGLint wanted[] = {EGL_SURFACE_TYPE,
                                 EGL_PBUFFER_BIT,
                                 EGL_RENDERABLE_TYPE,
                                 EGL_OPENGL_BIT,
                                 EGL_ALPHA_SIZE,
                                 8,
                                 EGL_DEPTH_SIZE,
                                 24,
                                 EGL_STENCIL_SIZE,
                                 8,
                                 EGL_NONE};
        EGLint count = 0;
        ASSERT_TRUE(eglChooseConfig(display_, wanted, &config_, 1, &count) && count == 1);
        const EGLint size[] = {EGL_WIDTH, kSize, EGL_HEIGHT, kSize, EGL_NONE};
        surface_ = eglCreatePbufferSurface(display_, config_, size);
        context_ = create_context(EGL_NO_CONTEXT);
        make_current(context_);
        ASSERT_STREQ(reinterpret_cast<const char*>(glGetString(GL_VENDOR)), "Tepui");
        glClearColor(0, 0, 0, 1);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    }

    void TearDown() override {
        EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
        eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglTerminate(display_);
    }

    EGLContext create_context(EGLContext share) {
        eglBindAPI(api_);
        const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE};
        return eglCreateContext(display_, config_, share, version);
    }

    void make_current(EGLContext context) {
        ASSERT_TRUE(eglMakeCurrent(display_, surface_, surface_, context));
    }

    // The vertex shader's attribute 0 is `position`, and it passes on `shade`.
    static void use_program(const char* vertex_shade, const char* fragment_color) {
        const std::string shared = "#ifdef GL_ES\nprecision highp float;\n#endif\n"
                                   "uniform sampler2D image; varying vec4 shade;\n";
        const std::string sources[] = {
            shared + "attribute vec4 position, color; void main() { gl_Position = position; shade = " +
                vertex_shade + "; }",
            shared + "void main() { gl_FragColor = " + fragment_color + "; }"};
        const GLuint program = glCreateProgram();
        for (const int stage : {0, 1}) {
            const GLuint shader = glCreateShader(stage == 0 ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
            const char* source = sources[stage].c_str();
            glShaderSource(shader, 1, &source, nullptr);
            glCompileShader(shader);
            glAttachShader(program, shader);
        }
        glBindAttribLocation(program, 0, "position");
        glBindAttribLocation(program, 1, "color");
        glLinkProgram(program);
        glUseProgram(program);
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, kQuad);
        glEnableVertexAttribArray(0);
    }
    static void use_color_program() { use_program("color", "shade"); }
    static void use_texture_program() { use_program("position", "texture2D(image, vec2(0.5))"); }

    static void draw_column(int x) {
        glViewport(x, 0, 1, kSize);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    }

    static void set_texel(uint32_t color, GLint level = 0) {
        glTexImage2D(GL_TEXTURE_2D, level, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &color);
    }

    static uint32_t pixel(int x, int y = 0) {
        uint32_t color = 0;
        glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &color);
        return color;
    }

    static GLint integer(GLenum name) {
        std::array<GLint, 4> values{};
        glGetIntegerv(name, values.data());
        return values[0];
    }

    EGLConfig config() const { return config_; }

    EGLDisplay display_ = EGL_NO_DISPLAY;
    EGLConfig config_ = nullptr;
    EGLContext context_ = EGL_NO_CONTEXT;

private:
    EGLenum api_;
    EGLSurface surface_ = EGL_NO_SURFACE;
};

#define EXPECT_GL_ERROR(error, ...)                                                                          \
    __VA_ARGS__;                                                                                             \
    EXPECT_EQ(glGetError(), GLenum{error}) << #__VA_ARGS__
