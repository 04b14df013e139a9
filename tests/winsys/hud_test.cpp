// A program of its own, since the switches are read once.
#include "winsys/x_server.h"

#include <cstdlib>

namespace {

TEST(Hud, DrawsItsGraphInTheCornerOfWindowsOfAnySize) {
    constexpr unsigned kBackground = 0x405060, kPanel = 0x101010, kSlowFrame = 0xe04030;
    setenv("TEPUI_DEBUG", "hud", true);
    const XServer& server = XServer::shared();
    for (const int size : {200, 9}) {
        Window window = server.create_window(size, size);
        const EglSurface egl(EGL_PLATFORM_X11_KHR, server.display, &window);
        egl.show(kBackground);
        usleep(45'000);
        egl.show(kBackground);
        eglWaitClient();
        EXPECT_EQ(server.pixel(window, 0, 0), kPanel);
        if (size < 200)
            continue;
        EXPECT_EQ(server.pixel(window, 159, 25), kSlowFrame);
        EXPECT_EQ(server.pixel(window, 158, 63), kPanel);
        EXPECT_EQ(server.pixel(window, 160, 63), kBackground);
        EXPECT_EQ(server.pixel(window, 159, 64), kBackground);
    }
}

} // namespace
