// Showing what a drawable holds.

#include "glx/server.h"

#include <climits>

namespace tepui::glx {

namespace {

// It may be used without the lock.
Ref<Drawable> drawable_to_post(Display* display, GLXDrawable id) {
    Ref<Drawable> drawable = &checked_drawable(*LockedServer(display), display, id);
    // Applications count on this to map their windows.
    XFlush(display);
    return drawable;
}

gl_winsys::Surface* current_surface() {
    const gl_winsys::Context* context = gl_winsys::current_context();
    return context ? context->draw.get() : nullptr;
}

} // namespace

void api::SwapBuffers(Display* display, GLXDrawable id) {
    drawable_to_post(display, id)->swap_buffers();
}

void api::CopySubBufferMESA(Display* display, GLXDrawable id, int x, int y, int width, int height) {
    const Ref<Drawable> drawable = drawable_to_post(display, id);
    if (drawable->drawable && drawable->config.double_buffered())
        drawable->drawable->copy_to_front(x, y, width, height);
    else
        gl::flush();
}

void api::SwapIntervalEXT(Display* display, GLXDrawable id, int interval) {
    const LockedServer server(display);
    Drawable& drawable = checked_drawable(*server, display, id);
    if (!drawable.native || drawable.is_pixmap)
        fail(BadWindow, "the drawable is no window");
    drawable.swap_interval = gl_winsys::allowed_swap_interval(interval);
}

int api::SwapIntervalSGI(int interval) {
    return interval > 0 ? SwapIntervalMESA(interval) : GLX_BAD_VALUE;
}

int api::SwapIntervalMESA(unsigned interval) {
    if (interval > INT_MAX)
        return GLX_BAD_VALUE;
    if (!current_surface())
        return GLX_BAD_CONTEXT;
    current_surface()->swap_interval = gl_winsys::allowed_swap_interval(static_cast<int>(interval));
    return Success;
}

int api::GetSwapIntervalMESA() {
    return current_surface() && current_surface()->swap_interval != 0;
}

} // namespace tepui::glx
