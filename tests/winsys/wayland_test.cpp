#include "winsys/egl_window.h"

#include "winsys/compositor.h"

#include <wayland-egl.h>

#include "linux-dmabuf-tables.inc"

namespace {

// On a model, the same test goes by dma-buf.
TEST(GpuOrCpuWayland, EachSwapCommitsItsFrame) {
    Compositor compositor;
    wl_egl_window* window = wl_egl_window_create(compositor.surface, 40, 30);
    const EglSurface egl(EGL_PLATFORM_WAYLAND_KHR, compositor.display, window);
    for (unsigned frame = 1; frame < 9; ++frame) {
        eglSwapInterval(egl.display, frame % 2);
        egl.show(frame);
        const Compositor::Commit commit = compositor.last_commit();
        EXPECT_EQ(commit.first_pixel, frame);
        EXPECT_EQ(commit.is_paced, frame % 2 == 1);
        EXPECT_EQ(commit.is_dma_buf, is_on_gpu());
    }
    egl.show(0, {1, 2, 3, 4});
    EXPECT_EQ(compositor.last_commit().damage, (std::array{1, 24, 3, 4}));

    wl_egl_window_resize(window, 70, 50, 0, 0);
    EXPECT_EQ(egl.query(EGL_WIDTH), 70);
    EXPECT_EQ(egl.query(EGL_BUFFER_AGE_EXT), 0);
    egl.show(0x123456);
    EXPECT_EQ(compositor.last_commit().width, 70);

    wl_egl_window_destroy(window);
    egl.show(0);
    EXPECT_EQ(compositor.last_commit().first_pixel, 0x123456u);
}

} // namespace
