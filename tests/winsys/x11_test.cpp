#include "winsys/x_server.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <fstream>

namespace {

bool has_shared_images() {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        if (line.find("tepui-swapchain") != std::string::npos)
            return true;
    }
    return false;
}

// An ES context that is current on a new window.
struct EglWindow {
    EglWindow(const XServer& server, unsigned width, unsigned height, EGLint samples = 0)
        : display(eglGetPlatformDisplay(EGL_PLATFORM_X11_EXT, server.display, nullptr)),
          window(server.create_window(width, height)) {
        const EGLint wishes[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_SAMPLES, samples, EGL_NONE};
        const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
        EGLint count = 0;
        eglInitialize(display, nullptr, nullptr);
        eglBindAPI(EGL_OPENGL_ES_API);
        eglChooseConfig(display, wishes, &config, 1, &count);
        surface = eglCreateWindowSurface(display, config, window, nullptr);
        EXPECT_TRUE(
            eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, nullptr, version)));
    }

    ~EglWindow() {
        eglReleaseThread();
        eglTerminate(display);
    }

    void show(unsigned background) const {
        draw_pattern(background);
        eglSwapBuffers(display, surface);
    }

    EGLDisplay display;
    Window window;
    EGLConfig config = nullptr;
    EGLSurface surface;
};

void expect_frames_to_arrive(const XServer& server, bool shared, EGLint samples) {
    // The width is no multiple of anything, and an image takes several requests.
    const EglWindow egl(server, 501, 403, samples);
    for (const unsigned background : {0x102030, 0x405060, 0xff8000})
        egl.show(background);
    eglWaitClient();
    server.expect_pattern(egl.window, 501, 403, 0xff8000);
    EXPECT_EQ(has_shared_images(), shared);
    EXPECT_TRUE(server.take_errors().empty());
}

TEST(EglX11, PresentsThroughSharedMemory) {
    expect_frames_to_arrive(XServer::shared(), true, 0);
    expect_frames_to_arrive(XServer::shared(), true, 4);
    EXPECT_FALSE(has_shared_images());
}

TEST(EglX11, PresentsWithoutSharedMemory) {
    expect_frames_to_arrive(XServer(false), false, 0);
}

TEST(EglX11, TakesAWindowWithADirectColorVisual) {
    const XServer& server = XServer::shared();
    const EglWindow egl(server, 40, 30);
    const Window root = DefaultRootWindow(server.display);
    XVisualInfo visual{};
    ASSERT_TRUE(XMatchVisualInfo(server.display, 0, 24, DirectColor, &visual));
    XSetWindowAttributes attributes{};
    attributes.colormap = XCreateColormap(server.display, root, visual.visual, AllocNone);
    const Window window = XCreateWindow(server.display, root, 0, 0, 40, 30, 0, 24, InputOutput, visual.visual,
                                        CWColormap, &attributes);
    EXPECT_TRUE(server.take_errors().empty());
    EXPECT_TRUE(eglCreateWindowSurface(egl.display, egl.config, window, nullptr));
}

TEST(EglX11, FollowsTheWindowsSize) {
    const XServer& server = XServer::shared();
    const EglWindow egl(server, 40, 30);
    egl.show(0x0000ff);
    XResizeWindow(server.display, egl.window, 90, 70);
    eglWaitNative(EGL_CORE_NATIVE_ENGINE);
    EGLint width = 0;
    eglQuerySurface(egl.display, egl.surface, EGL_WIDTH, &width);
    EXPECT_EQ(width, 90);
    egl.show(0x00ff00);
    egl.show(0xff0000);
    eglWaitClient();
    server.expect_pattern(egl.window, 90, 70, 0xff0000);
}

TEST(EglX11, ADestroyedWindowRaisesNoXError) {
    const XServer& server = XServer::shared();
    {
        const EglWindow egl(server, 40, 30);
        EXPECT_FALSE(eglCreateWindowSurface(egl.display, egl.config, egl.window, nullptr));
        EXPECT_EQ(eglGetError(), EGL_BAD_ALLOC);
        egl.show(0);
        XDestroyWindow(server.display, egl.window);
        XSync(server.display, False);
        for (int frame = 0; frame < 3; ++frame)
            egl.show(0);
        eglDestroySurface(egl.display, egl.surface);
        EXPECT_FALSE(eglCreateWindowSurface(egl.display, egl.config, egl.window, nullptr));
        EXPECT_EQ(eglGetError(), EGL_BAD_NATIVE_WINDOW);
    }
    EXPECT_TRUE(server.take_errors().empty());
}

class Glx : public testing::Test {
protected:
    void SetUp() override { ASSERT_STREQ(glXQueryServerString(display_, 0, GLX_VENDOR), "Tepui"); }

    void TearDown() override {
        glXMakeCurrent(display_, None, nullptr);
        EXPECT_TRUE(server_.take_errors().empty());
    }

    GLXFBConfig choose(std::vector<int> wishes) {
        wishes.push_back(None);
        int count = 0;
        GLXFBConfig* configs = glXChooseFBConfig(display_, 0, wishes.data(), &count);
        const GLXFBConfig best = count ? configs[0] : nullptr;
        XFree(configs);
        return best;
    }

    GLXContext create_context(GLXFBConfig config, std::vector<int> attributes) {
        attributes.push_back(None);
        const auto create = reinterpret_cast<PFNGLXCREATECONTEXTATTRIBSARBPROC>(
            glXGetProcAddress(reinterpret_cast<const GLubyte*>("glXCreateContextAttribsARB")));
        return create(display_, config, nullptr, True, attributes.data());
    }

    const XServer& server_ = XServer::shared();
    Display* display_ = server_.display;
};

TEST_F(Glx, AVisualStandsForWhatWasChosen) {
    int wishes[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_DEPTH_SIZE, 1, None};
    XVisualInfo* visual = glXChooseVisual(display_, 0, wishes);
    ASSERT_TRUE(visual);
    for (const auto& [name, expected] :
         {std::pair(GLX_DOUBLEBUFFER, 1), {GLX_DEPTH_SIZE, 24}, {GLX_STENCIL_SIZE, 0}}) {
        int value = -1;
        EXPECT_EQ(glXGetConfig(display_, visual, name, &value), Success);
        EXPECT_EQ(value, expected);
    }
    const Window window = server_.create_window(30, 20);
    ASSERT_TRUE(glXMakeCurrent(display_, window, glXCreateContext(display_, visual, nullptr, True)));
    draw_pattern(0x336699);
    glXSwapBuffers(display_, window);
    glXWaitGL();
    server_.expect_pattern(window, 30, 20, 0x336699);
    XFree(visual);
}

TEST_F(Glx, ASingleBufferedWindowShowsWithoutASwap) {
    const GLXFBConfig config = choose({GLX_DOUBLEBUFFER, False});
    const Window window = server_.create_window(30, 20);
    const GLXWindow drawable = glXCreateWindow(display_, config, window, nullptr);
    ASSERT_TRUE(glXMakeCurrent(display_, drawable, create_context(config, {})));
    draw_pattern(0x996633);
    glFinish();
    server_.expect_pattern(window, 30, 20, 0x996633);
    glXDestroyWindow(display_, drawable);
}

TEST_F(Glx, TheBackBufferReadsAsTheLastFrameUntilItIsDrawnTo) {
    const GLXFBConfig config = choose({GLX_DOUBLEBUFFER, True});
    const GLXWindow drawable = glXCreateWindow(display_, config, server_.create_window(30, 20), nullptr);
    ASSERT_TRUE(glXMakeCurrent(display_, drawable, create_context(config, {})));
    for (const uint32_t grey : {0x101010, 0x202020, 0x303030}) {
        draw_pattern(grey);
        for (const bool swaps : {false, true}) {
            if (swaps)
                glXSwapBuffers(display_, drawable);
            uint32_t pixel = 0;
            glReadPixels(29, 19, 1, 1, GL_RGB, GL_UNSIGNED_BYTE, &pixel);
            EXPECT_EQ(pixel, grey);
        }
    }
    glXDestroyWindow(display_, drawable);
}

TEST_F(Glx, AnEsContextDrawsToAPbuffer) {
    const GLXFBConfig config = choose({GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, GLX_RED_SIZE, 8});
    const int size[] = {GLX_PBUFFER_WIDTH, 8, GLX_PBUFFER_HEIGHT, 6, None};
    const GLXPbuffer pbuffer = glXCreatePbuffer(display_, config, size);
    const GLXContext context =
        create_context(config, {GLX_CONTEXT_MAJOR_VERSION_ARB, 2, GLX_CONTEXT_PROFILE_MASK_ARB,
                                GLX_CONTEXT_ES2_PROFILE_BIT_EXT});
    ASSERT_TRUE(glXMakeCurrent(display_, pbuffer, context));
    EXPECT_TRUE(std::string(reinterpret_cast<const char*>(glGetString(GL_VERSION))).starts_with("OpenGL ES"));
    // eglretrace asks this way.
    EXPECT_EQ(reinterpret_cast<GLXDrawable (*)()>(eglGetProcAddress("glXGetCurrentDrawable"))(), pbuffer);
    draw_pattern(0x010203);
    uint32_t pixel = 0;
    glReadPixels(7, 5, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
    EXPECT_EQ(pixel, 0xff030201);
    unsigned height = 0;
    glXQueryDrawable(display_, pbuffer, GLX_HEIGHT, &height);
    EXPECT_EQ(height, 6u);
}

TEST_F(Glx, AFontBecomesListsOfBitmaps) {
    const GLXFBConfig config = choose({GLX_DOUBLEBUFFER, False});
    const Window window = server_.create_window(16, 16);
    ASSERT_TRUE(glXMakeCurrent(display_, window, create_context(config, {})));
    const Font font = XLoadFont(display_, "fixed");
    glXUseXFont(font, 'F', 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glRasterPos2i(-1, -1);
    glCallList(1);
    glFinish();

    const Pixmap expected = XCreatePixmap(display_, window, 16, 16, 24);
    XGCValues values = {.foreground = 0xffffff, .font = font};
    XFillRectangle(display_, expected, XCreateGC(display_, window, 0, nullptr), 0, 0, 16, 16);
    XDrawString(display_, expected, XCreateGC(display_, window, GCForeground | GCFont, &values), 0, 16, "F",
                1);
    for (int index = 0; index < 16 * 16; ++index)
        ASSERT_EQ(server_.pixel(window, index % 16, index / 16),
                  server_.pixel(expected, index % 16, index / 16))
            << index;
}

TEST_F(Glx, BadContextsRaiseTheSpecifiedError) {
    int first_error = 0;
    glXQueryExtension(display_, &first_error, nullptr);
    const int bad_profile = first_error + 13;
    const std::pair<std::vector<int>, int> cases[] = {
        {{GLX_CONTEXT_MAJOR_VERSION_ARB, 2, GLX_CONTEXT_MINOR_VERSION_ARB, 2}, BadMatch},
        {{GLX_CONTEXT_FLAGS_ARB, GLX_CONTEXT_FORWARD_COMPATIBLE_BIT_ARB}, BadMatch},
        {{GLX_CONTEXT_FLAGS_ARB, 0x100}, BadValue},
        {{GLX_CONTEXT_PROFILE_MASK_ARB, 3}, bad_profile},
        {{GLX_WIDTH, 1}, BadValue},
    };
    for (const auto& [attributes, error] : cases) {
        EXPECT_FALSE(create_context(choose({}), attributes));
        EXPECT_EQ(server_.take_errors(), std::vector{error});
    }
}

TEST_F(Glx, SurvivesClosingTheCurrentDisplay) {
    Display* other = XOpenDisplay(server_.name.c_str());
    const Window window = XCreateSimpleWindow(other, DefaultRootWindow(other), 0, 0, 9, 9, 0, 0, 0);
    const GLXFBConfig config = choose({GLX_DOUBLEBUFFER, True});
    ASSERT_TRUE(
        glXMakeCurrent(other, window, glXCreateNewContext(other, config, GLX_RGBA_TYPE, nullptr, True)));
    draw_pattern(0);
    glXSwapBuffers(other, window);
    XCloseDisplay(other);
    EXPECT_FALSE(glXGetCurrentContext());
    EXPECT_TRUE(glXMakeCurrent(display_, server_.create_window(9, 9), create_context(config, {})));
}

} // namespace
