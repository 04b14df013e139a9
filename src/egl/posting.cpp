// Showing what a surface holds.

#include "egl/display.h"

#include <algorithm>

namespace tepui::egl {

namespace {

std::span<const EGLint> checked_rectangles(const EGLint* numbers, EGLint count) {
    constexpr size_t kNumbersInRectangle = 4;
    if (count < 0 || (count > 0 && !numbers))
        fail(EGL_BAD_PARAMETER, "the rectangles are missing, or their count is negative");
    return {numbers, kNumbersInRectangle * count};
}

} // namespace

EGLBoolean api::SwapBuffers(EGLDisplay display, EGLSurface surface) {
    return SwapBuffersWithDamageKHR(display, surface, nullptr, 0);
}

EGLBoolean api::SwapBuffersWithDamageKHR(EGLDisplay display, EGLSurface handle, const EGLint* rectangles,
                                         EGLint count) {
    Surface& surface = current_draw_surface(display, handle);
    const std::span<const EGLint> damage = checked_rectangles(rectangles, count);
    surface.age_was_queried = surface.damage_was_set = false;
    if (surface.native)
        surface.swap_buffers(damage);
    else
        gl::flush();
    return EGL_TRUE;
}

// The region is a hint, which we do without: the whole buffer keeps its contents.
EGLBoolean api::SetDamageRegionKHR(EGLDisplay display, EGLSurface handle, EGLint* rectangles, EGLint count) {
    Surface& surface = current_draw_surface(display, handle, EGL_BAD_MATCH);
    if (!surface.native || surface.is_pixmap || surface.swap_behavior != EGL_BUFFER_DESTROYED)
        fail(EGL_BAD_MATCH, "the surface is no window, or is preserved");
    if (surface.damage_was_set || !surface.age_was_queried)
        fail(EGL_BAD_ACCESS, "the frame has a region already, or its buffer's age has not been queried");
    checked_rectangles(rectangles, count);
    surface.damage_was_set = true;
    return EGL_TRUE;
}

EGLBoolean api::SwapInterval(EGLDisplay handle, EGLint interval) {
    const LockedDisplay display(handle);
    const gl_winsys::Context* context = gl_winsys::current_context();
    if (!context)
        fail(EGL_BAD_CONTEXT, "the thread has no context");
    if (!context->draw)
        fail(EGL_BAD_SURFACE, "the thread's context has no surface");
    context->draw->swap_interval = gl_winsys::allowed_swap_interval(std::max(interval, 0));
    return EGL_TRUE;
}

EGLBoolean api::CopyBuffers(EGLDisplay handle, EGLSurface surface_handle, EGLNativePixmapType pixmap) {
    const LockedDisplay display(handle);
    const Surface& surface = display->surface(surface_handle);
    auto target = display->system->has_pixmaps() ? display->system->open_gl_window(pixmap) : nullptr;
    if (!target)
        fail(EGL_BAD_NATIVE_PIXMAP, "there is no such pixmap, or it lacks 8 bits a channel");
    if (!surface.user || surface.user != gl_winsys::current_context())
        fail(EGL_BAD_SURFACE, "the surface is not current");
    if (!surface.drawable->copy_to(
            *gl_winsys::create_backend(*display->device, std::move(target), {Format::B8G8R8A8_UNORM})))
        fail(EGL_BAD_MATCH, "the pixmap has another size than the surface");
    return EGL_TRUE;
}

} // namespace tepui::egl
