#include "winsys/x_server.h"

#include <GL/glx.h>
#include <X11/Xlib-xcb.h>
#include <chrono>
#include <dlfcn.h>
#include <fstream>
#include <xcb/dri3.h>
#include <xcb/shm.h>

// Xvfb has no DRI3, but a model's dma-bufs are memfds. So these stand in for libxcb's functions, and make
// its pixmaps through MIT-SHM.
static bool pretends_dri3 = false;
static unsigned dri3_pixmaps = 0;

const xcb_query_extension_reply_t* xcb_get_extension_data(xcb_connection_t* connection,
                                                          xcb_extension_t* extension) {
    const auto real = reinterpret_cast<decltype(&xcb_get_extension_data)>(dlsym(RTLD_NEXT, __func__));
    return real(connection, pretends_dri3 && extension == &xcb_dri3_id ? &xcb_shm_id : extension);
}

xcb_dri3_query_version_cookie_t xcb_dri3_query_version(xcb_connection_t* connection, uint32_t, uint32_t) {
    return {xcb_shm_query_version(connection).sequence};
}

xcb_void_cookie_t xcb_dri3_pixmap_from_buffer_checked(xcb_connection_t* connection, xcb_pixmap_t pixmap,
                                                      xcb_drawable_t drawable, uint32_t, uint16_t,
                                                      uint16_t height, uint16_t pitch, uint8_t depth,
                                                      uint8_t bits, int32_t fd) {
    ++dri3_pixmaps;
    const xcb_shm_seg_t segment = xcb_generate_id(connection);
    xcb_shm_attach_fd(connection, segment, fd, false);
    return xcb_shm_create_pixmap_checked(connection, pixmap, drawable, 8 * pitch / bits, height, depth,
                                         segment, 0);
}

namespace {

bool has_shared_images() {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        if (line.find("tepui-swapchain") != std::string::npos)
            return true;
    }
    return false;
}

struct NativeWindow {
    Window window;
};

struct EglWindow : NativeWindow, EglSurface {
    EglWindow(const XServer& server, unsigned width, unsigned height, EGLint samples = 0)
        : NativeWindow{server.create_window(width, height)},
          EglSurface(EGL_PLATFORM_X11_KHR, server.display, &window, samples) {}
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

TEST(EglX11, WaitsForRefreshesOnlyIfTold) {
    setenv("vblank_mode", "3", true);
    const auto start = std::chrono::steady_clock::now();
    expect_frames_to_arrive(XServer::shared(), true, 0);
    // Xvfb makes up 60 a second, and three frames span two of them.
    EXPECT_GT(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(25));
    const EglWindow egl(XServer::shared(), 40, 30);
    egl.show(0);
    XDestroyWindow(XServer::shared().display, egl.window);
    XFlush(XServer::shared().display);
    egl.show(0);
    eglWaitClient();
    unsetenv("vblank_mode");
    EXPECT_TRUE(XServer::shared().take_errors().empty());
}

TEST(Gpu, PresentsByDri3OrElseThroughSharedMemory) {
    if (!is_on_gpu())
        GTEST_SKIP();
    expect_frames_to_arrive(XServer::shared(), true, 0);
    pretends_dri3 = true;
    expect_frames_to_arrive(XServer::shared(), false, 0);
    pretends_dri3 = false;
    EXPECT_EQ(dri3_pixmaps, 3u);
}

TEST(EglX11, TakesAnXcbConnection) {
    const XServer& server = XServer::shared();
    uint32_t window = server.create_window(40, 30);
    const EglSurface egl(EGL_PLATFORM_XCB_EXT, XGetXCBConnection(server.display), &window);
    egl.show(0x123456);
    eglWaitClient();
    server.expect_pattern(window, 40, 30, 0x123456);
}

TEST(EglX11, ABufferHoldsTheFrameOfItsAge) {
    const EglWindow egl(XServer::shared(), 40, 30);
    EXPECT_EQ(egl.query(EGL_BUFFER_AGE_EXT), 0);
    for (unsigned frame = 1; frame < 6; ++frame) {
        egl.show(frame << 16);
        const EGLint age = egl.query(EGL_BUFFER_AGE_EXT);
        uint8_t pixel[4] = {};
        glReadPixels(9, 9, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
        EXPECT_TRUE(age ? pixel[0] == frame + 1 - age : frame < 5) << frame << " " << age;
    }
}

TEST(EglX11, OnlyTheDamageIsSent) {
    const XServer& server = XServer::shared();
    const EglWindow egl(server, 40, 30);
    egl.show(0x0000ff, {0, 0, 1, 1});
    egl.show(0x00ff00, {10, 20, INT32_MAX, INT32_MAX, -9, -9, 1, 1});
    eglWaitClient();
    EXPECT_EQ(server.pixel(egl.window, 10, 9), 0x00ff00u);
    EXPECT_EQ(server.pixel(egl.window, 10, 10), 0x0000ffu);
}

TEST(EglX11, CopiesToAPixmapAndMakesAnImageOfIt) {
    const XServer& server = XServer::shared();
    const EglWindow egl(server, 40, 30);
    const Pixmap pixmap = XCreatePixmap(server.display, egl.window, 40, 30, 24);
    draw_pattern(0x336699);
    ASSERT_TRUE(eglCopyBuffers(egl.display, egl.surface, pixmap));
    server.expect_pattern(pixmap, 40, 30, 0x336699);
    const EGLImage image = eglCreateImage(egl.display, nullptr, EGL_NATIVE_PIXMAP_KHR,
                                          reinterpret_cast<EGLClientBuffer>(pixmap), nullptr);
    reinterpret_cast<PFNGLEGLIMAGETARGETTEXTURE2DOESPROC>(eglGetProcAddress("glEGLImageTargetTexture2DOES"))(
        GL_TEXTURE_2D, image);
    EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
}

TEST(EglX11, AForkedChildDrawsToTheWindowAndSoDoesItsParent) {
    const XServer& server = XServer::shared();
    const EglWindow egl(server, 40, 30);
    egl.show(0x0000ff);
    eglWaitClient();
    const pid_t child = fork();
    if (child == 0) {
        // libglvnd forgets what was current.
        const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
        eglMakeCurrent(egl.display, egl.surface, egl.surface,
                       eglCreateContext(egl.display, egl.config, nullptr, version));
        egl.show(0x00ff00);
        eglWaitClient();
        eglReleaseThread();
        _exit(!eglTerminate(egl.display));
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    server.expect_pattern(egl.window, 40, 30, 0x00ff00);
    egl.show(0xff0000);
    eglWaitClient();
    server.expect_pattern(egl.window, 40, 30, 0xff0000);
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

TEST_F(Glx, APixmapIsDrawnToByBothAndBindsToATexture) {
    const GLXFBConfig config = choose({GLX_BIND_TO_TEXTURE_RGB_EXT, True});
    const Pixmap pixmap = XCreatePixmap(display_, DefaultRootWindow(display_), 2, 1, 24);
    const GC pen = DefaultGC(display_, 0);
    XSetForeground(display_, pen, 0x112233);
    XFillRectangle(display_, pixmap, pen, 0, 0, 2, 1);
    const int attributes[] = {GLX_TEXTURE_FORMAT_EXT, GLX_TEXTURE_FORMAT_RGB_EXT, None};
    const GLXPixmap drawable = glXCreatePixmap(display_, config, pixmap, attributes);
    ASSERT_TRUE(glXMakeCurrent(display_, drawable, create_context(config, {})));
    glEnable(GL_SCISSOR_TEST);
    glScissor(1, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    reinterpret_cast<PFNGLXBINDTEXIMAGEEXTPROC>(glXGetProcAddress(reinterpret_cast<const GLubyte*>(
        "glXBindTexImageEXT")))(display_, drawable, GLX_FRONT_LEFT_EXT, nullptr);
    std::array<uint32_t, 2> texels{};
    glGetTexImage(GL_TEXTURE_2D, 0, GL_BGRA, GL_UNSIGNED_BYTE, texels.data());
    EXPECT_EQ(texels, (std::array{0xff112233, 0xff000000}));
}

TEST_F(Glx, TheSwapIntervalFollowsVblankMode) {
    const auto set = reinterpret_cast<PFNGLXSWAPINTERVALEXTPROC>(
        glXGetProcAddress(reinterpret_cast<const GLubyte*>("glXSwapIntervalEXT")));
    // The mode, the first interval, the one asked for, and the result.
    const std::array<unsigned, 4> cases[] = {{0, 0, 1, 0}, {1, 0, 5, 1}, {2, 1, 0, 0}, {3, 1, 0, 1}};
    for (const auto& [mode, first, wanted, result] : cases) {
        setenv("vblank_mode", std::to_string(mode).c_str(), true);
        const GLXWindow window = glXCreateWindow(display_, choose({}), server_.create_window(9, 9), nullptr);
        std::array<unsigned, 2> intervals{};
        glXQueryDrawable(display_, window, GLX_SWAP_INTERVAL_EXT, &intervals[0]);
        set(display_, window, wanted);
        glXQueryDrawable(display_, window, GLX_SWAP_INTERVAL_EXT, &intervals[1]);
        EXPECT_EQ(intervals, (std::array{first, result})) << mode;
    }
    unsetenv("vblank_mode");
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
    const GC pen = DefaultGC(display_, 0);
    XSetForeground(display_, pen, 0);
    XFillRectangle(display_, expected, pen, 0, 0, 16, 16);
    XSetForeground(display_, pen, 0xffffff);
    XSetFont(display_, pen, font);
    XDrawString(display_, expected, pen, 0, 16, "F", 1);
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
