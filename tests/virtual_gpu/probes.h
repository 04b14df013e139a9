#pragma once

// What each GPU's probes.cpp shares. Probes are calibration cases for what piglit does not make Mesa's driver
// use. Their results follow from the specification, so they test Tepui's driver too. They use only the C
// library, so that they cross-compile as the shim does.
//
// Usage: probes [NAME]

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int kSize = 16;
// Versions of OpenGL ES, and one of the desktop's.
constexpr int kEs2 = 20, kEs31 = 31, kDesktop = 43;

struct Probe {
    const char* name;
    bool (*passes)();
    bool needs_desktop = false; // so it runs only when it is named
};

template <size_t kCount>
void attach_shader(GLuint program, GLenum stage, const char* const (&parts)[kCount]) {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, kCount, parts, nullptr);
    glCompileShader(shader);
    char log[1024] = "";
    glGetShaderInfoLog(shader, sizeof(log), nullptr, log);
    fputs(log, stdout);
    glAttachShader(program, shader);
}

inline uint32_t pixel_at(int x, int y) {
    uint32_t color = 0;
    glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &color);
    return color;
}

inline bool has_pixel(int x, int y, uint32_t expected) {
    const uint32_t color = pixel_at(x, y);
    if (color != expected)
        printf("pixel (%d, %d) is %08x, and not %08x\n", x, y, color, expected);
    return color == expected;
}

// With a new context and surface.
inline bool start_context(EGLDisplay display, int version) {
    constexpr EGLint kConfig[] = {EGL_SURFACE_TYPE,
                                  EGL_PBUFFER_BIT,
                                  EGL_RENDERABLE_TYPE,
                                  EGL_OPENGL_ES2_BIT,
                                  EGL_ALPHA_SIZE,
                                  8,
                                  EGL_DEPTH_SIZE,
                                  24,
                                  EGL_STENCIL_SIZE,
                                  8,
                                  EGL_NONE};
    constexpr EGLint kSurface[] = {EGL_WIDTH, kSize, EGL_HEIGHT, kSize, EGL_NONE};
    const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION, version / 10, EGL_CONTEXT_MINOR_VERSION, version % 10,
                             EGL_NONE};
    eglBindAPI(version == kDesktop ? EGL_OPENGL_API : EGL_OPENGL_ES_API);
    EGLConfig config = nullptr;
    EGLint count = 0;
    eglChooseConfig(display, kConfig, &config, 1, &count);
    EGLSurface surface = eglCreatePbufferSurface(display, config, kSurface);
    return eglMakeCurrent(display, surface, surface,
                          eglCreateContext(display, config, EGL_NO_CONTEXT, wanted));
}

// Runs the one that is named, or all for null, and reports as piglit does. Returns the exit status.
template <size_t kCount>
int run_probes(
    const Probe (&probes)[kCount], const char* name, int version, void (*set_up)() = [] {}) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    eglInitialize(display, nullptr, nullptr);
    bool has_run = false, has_failed = false;
    for (const Probe& probe : probes) {
        if (name ? strcmp(name, probe.name) != 0 : probe.needs_desktop)
            continue;
        has_run = true;
        const bool has_started = start_context(display, probe.needs_desktop ? kDesktop : version);
        if (has_started)
            set_up();
        if (!has_started || !probe.passes() || glGetError() != GL_NO_ERROR) {
            printf("%s fails\n", probe.name);
            has_failed = true;
        }
    }
    printf("PIGLIT: {\"result\": \"%s\" }\n", has_run && !has_failed ? "pass" : "fail");
    return has_run && !has_failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
