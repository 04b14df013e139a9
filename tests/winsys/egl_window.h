#pragma once

#include <gtest/gtest.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

// A white square of 2 pixels at GL's origin, on a background of 0xRRGGBB.
inline void draw_pattern(unsigned background) {
    glDisable(GL_SCISSOR_TEST);
    glClearColor((background >> 16) / 255.0f, (background >> 8 & 0xff) / 255.0f, (background & 0xff) / 255.0f,
                 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 2, 2);
    glClearColor(1, 1, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

// An ES context that is current on a new surface for a native window.
struct EglSurface {
    EglSurface(EGLenum platform, void* native_display, void* native_window, EGLint samples = 0)
        : display(eglGetPlatformDisplay(platform, native_display, nullptr)) {
        const EGLint wishes[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_SAMPLES, samples, EGL_NONE};
        const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
        EGLint count = 0;
        eglInitialize(display, nullptr, nullptr);
        eglBindAPI(EGL_OPENGL_ES_API);
        eglChooseConfig(display, wishes, &config, 1, &count);
        surface = eglCreatePlatformWindowSurface(display, config, native_window, nullptr);
        EXPECT_TRUE(
            eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, nullptr, version)));
    }

    ~EglSurface() {
        eglReleaseThread();
        eglTerminate(display);
    }

    // The damage is x, y, width and height.
    void show(unsigned background, std::vector<EGLint> damage = {}) const {
        draw_pattern(background);
        const auto swap = reinterpret_cast<PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC>(
            eglGetProcAddress("eglSwapBuffersWithDamageKHR"));
        EXPECT_TRUE(swap(display, surface, damage.data(), damage.size() / 4));
    }

    EGLint query(EGLint name) const {
        EGLint value = -1;
        eglQuerySurface(display, surface, name, &value);
        return value;
    }

    EGLDisplay display;
    EGLConfig config = nullptr;
    EGLSurface surface;
};

// Whether the tests run on the model of a GPU.
inline bool is_on_gpu() {
    const char* device = getenv("TEPUI_DEVICE");
    return device && std::string(device) != "cpu";
}
