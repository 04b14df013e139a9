#include <gtest/gtest.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <thread>

namespace {

using List = std::vector<EGLint>;

class Egl : public testing::Test {
protected:
    void SetUp() override {
        display_ = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
        ASSERT_TRUE(eglInitialize(display_, nullptr, nullptr));
        ASSERT_STREQ(eglQueryString(display_, EGL_VENDOR), "Tepui");
        eglBindAPI(EGL_OPENGL_ES_API);
    }

    void TearDown() override {
        eglReleaseThread();
        eglTerminate(display_);
    }

    static List closed(List attributes) {
        attributes.push_back(EGL_NONE);
        return attributes;
    }

    // The best pbuffer config, or null.
    EGLConfig choose(List wishes = {}) {
        wishes.insert(wishes.begin(),
                      {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT});
        EGLConfig config = nullptr;
        EGLint count = 0;
        eglChooseConfig(display_, closed(wishes).data(), &config, 1, &count);
        return config;
    }

    EGLContext create_context(EGLConfig config, const List& attributes = {EGL_CONTEXT_CLIENT_VERSION, 2}) {
        return eglCreateContext(display_, config, nullptr, closed(attributes).data());
    }

    EGLSurface create_pbuffer(EGLConfig config, const List& attributes = {EGL_WIDTH, 4, EGL_HEIGHT, 4}) {
        return eglCreatePbufferSurface(display_, config, closed(attributes).data());
    }

    static void expect_to_draw() {
        std::array<GLubyte, 4> pixel{};
        glClearColor(1, 0, 1, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        glReadPixels(3, 3, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
        EXPECT_EQ(pixel, (std::array<GLubyte, 4>{255, 0, 255, 255}));
    }

    EGLDisplay display_;
};

TEST_F(Egl, ChoosesConfigsInTheSpecifiedOrder) {
    // The sizes are of colour, depth and stencil, and the samples.
    const std::pair<List, List> cases[] = {
        {{}, {16, 0, 0, 0}},
        {{EGL_RED_SIZE, 1}, {24, 0, 0, 0}},
        {{EGL_RED_SIZE, EGL_DONT_CARE, EGL_ALPHA_SIZE, 1}, {32, 0, 0, 0}},
        {{EGL_DEPTH_SIZE, 1}, {16, 16, 0, 0}},
        {{EGL_STENCIL_SIZE, 1, EGL_SAMPLES, 3}, {16, 24, 8, 4}},
        {{EGL_CONFIG_ID, 1, EGL_RED_SIZE, 100}, {32, 24, 8, 0}},
        {{EGL_RED_SIZE, 9}, {}},
        {{EGL_SURFACE_TYPE, EGL_WINDOW_BIT}, {}},
    };
    for (const auto& [wishes, expected] : cases) {
        const EGLConfig config = choose(wishes);
        List sizes;
        for (EGLint name : {EGL_BUFFER_SIZE, EGL_DEPTH_SIZE, EGL_STENCIL_SIZE, EGL_SAMPLES}) {
            if (config)
                eglGetConfigAttrib(display_, config, name, &sizes.emplace_back());
        }
        EXPECT_EQ(sizes, expected) << testing::PrintToString(wishes);
    }
}

TEST_F(Egl, EveryConfigDraws) {
    std::vector<EGLConfig> configs(100);
    EGLint count = 0;
    ASSERT_TRUE(eglChooseConfig(display_, closed({EGL_SURFACE_TYPE, 0}).data(), configs.data(),
                                configs.size(), &count));
    EXPECT_EQ(count, 48);
    const EGLContext context = create_context(EGL_NO_CONFIG_KHR);
    for (EGLint index = 0; index < count; ++index) {
        const EGLSurface surface = create_pbuffer(configs[index]);
        ASSERT_TRUE(eglMakeCurrent(display_, surface, surface, context));
        expect_to_draw();
    }
}

TEST_F(Egl, BadCallsSetTheSpecifiedError) {
    const EGLConfig config = choose();
    const EGLContext context = create_context(config);
    const EGLSurface surface = create_pbuffer(config);
    const EGLSurface deeper = create_pbuffer(choose({EGL_RED_SIZE, 8}));
#define EXPECT_EGL_ERROR(call, error)                                                                        \
    EXPECT_FALSE(call);                                                                                      \
    EXPECT_EQ(eglGetError(), error) << #call
    EXPECT_EGL_ERROR(choose({EGL_WIDTH, 1}), EGL_BAD_ATTRIBUTE);
    EXPECT_EGL_ERROR(create_pbuffer(context), EGL_BAD_CONFIG);
    EXPECT_EGL_ERROR(create_pbuffer(config, {EGL_WIDTH, -1}), EGL_BAD_PARAMETER);
    EXPECT_EGL_ERROR(create_pbuffer(config, {EGL_WIDTH, INT32_MAX}), EGL_BAD_ALLOC);
    EXPECT_EGL_ERROR(create_context(context), EGL_BAD_CONFIG);
    EXPECT_EGL_ERROR(create_context(config, {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_CONTEXT_MINOR_VERSION, 1}),
                     EGL_BAD_MATCH);
    EXPECT_EGL_ERROR(create_context(config, {EGL_CONTEXT_OPENGL_PROFILE_MASK, 1}), EGL_BAD_ATTRIBUTE);
    EXPECT_EGL_ERROR(eglMakeCurrent(display_, surface, nullptr, context), EGL_BAD_MATCH);
    EXPECT_EGL_ERROR(eglMakeCurrent(display_, deeper, deeper, context), EGL_BAD_MATCH);
    EXPECT_EGL_ERROR(eglMakeCurrent(display_, context, context, context), EGL_BAD_SURFACE);
    EXPECT_EGL_ERROR(eglSwapBuffers(display_, surface), EGL_BAD_SURFACE);
    EXPECT_EGL_ERROR(eglDestroyContext(display_, surface), EGL_BAD_CONTEXT);
    ASSERT_TRUE(eglMakeCurrent(display_, surface, surface, context));
    std::thread([&] {
        EXPECT_EGL_ERROR(eglMakeCurrent(display_, nullptr, nullptr, context), EGL_BAD_ACCESS);
    }).join();
    eglTerminate(display_);
    EXPECT_EGL_ERROR(create_pbuffer(config), EGL_NOT_INITIALIZED);
}

TEST_F(Egl, WhatIsCurrentOutlivesItsHandleAndItsDisplay) {
    const EGLSurface surface = create_pbuffer(choose());
    const EGLContext context = create_context(choose());
    ASSERT_TRUE(eglMakeCurrent(display_, surface, surface, context));
    EXPECT_TRUE(eglDestroySurface(display_, surface) && eglDestroyContext(display_, context) &&
                eglTerminate(display_));
    expect_to_draw();
    EXPECT_TRUE(eglMakeCurrent(display_, nullptr, nullptr, nullptr));
}

TEST_F(Egl, ARequestForVersion31GetsTheCoreProfile) {
    eglBindAPI(EGL_OPENGL_API);
    const EGLContext context =
        create_context(choose(), {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1});
    ASSERT_TRUE(eglMakeCurrent(display_, nullptr, nullptr, context));
    GLint profile = 0;
    glGetIntegerv(GL_CONTEXT_PROFILE_MASK, &profile);
    EXPECT_EQ(profile, GL_CONTEXT_CORE_PROFILE_BIT);
}

TEST_F(Egl, TheDefaultDisplayNeedsNoServer) {
    unsetenv("DISPLAY");
    eglTerminate(display_);
    display_ = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    ASSERT_TRUE(eglInitialize(display_, nullptr, nullptr));
    eglBindAPI(EGL_OPENGL_API);
    ASSERT_TRUE(eglMakeCurrent(display_, nullptr, nullptr, create_context(choose(), {})));
    EXPECT_TRUE(std::string(reinterpret_cast<const char*>(glGetString(GL_RENDERER))).starts_with("Tepui"));
}

} // namespace
