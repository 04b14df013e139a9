#include "egl/display.h"

namespace tepui::egl {

namespace {

// It may be waited for without the lock.
Ref<gl::Fence> find_sync(EGLDisplay display, EGLSyncKHR sync) {
    return &LockedDisplay(display)->sync(sync);
}

void check_current(const Display& display) {
    const auto* context = static_cast<const Context*>(gl_winsys::current_context());
    if (!context || context->display != &display)
        fail(EGL_BAD_MATCH, "the thread has no context of the display");
}

} // namespace

EGLSyncKHR api::CreateSyncKHR(EGLDisplay handle, EGLenum type, const EGLint* attributes) {
    const LockedDisplay display(handle);
    if (type != EGL_SYNC_FENCE_KHR || (attributes && *attributes != EGL_NONE))
        fail(EGL_BAD_ATTRIBUTE, "a sync object is a fence, and has no attributes");
    check_current(*display);
    const Ref<gl::Fence> fence = gl::insert_fence();
    if (!fence)
        fail(EGL_BAD_ALLOC, "there is no memory");
    display->syncs[fence.get()] = fence;
    return fence.get();
}

EGLBoolean api::DestroySyncKHR(EGLDisplay handle, EGLSyncKHR sync) {
    const LockedDisplay display(handle);
    display->syncs.erase(&display->sync(sync));
    return EGL_TRUE;
}

EGLint api::ClientWaitSyncKHR(EGLDisplay display, EGLSyncKHR sync, EGLint, EGLTimeKHR timeout) {
    return find_sync(display, sync)->wait(timeout) ? EGL_CONDITION_SATISFIED_KHR : EGL_TIMEOUT_EXPIRED_KHR;
}

// The fence's commands have been submitted, so the host can wait in the device's place.
EGLint api::WaitSyncKHR(EGLDisplay display, EGLSyncKHR sync, EGLint flags) {
    const Ref<gl::Fence> fence = find_sync(display, sync);
    if (flags != 0)
        fail(EGL_BAD_PARAMETER, "the flags are not zero");
    check_current(*LockedDisplay(display));
    return fence->wait(hal::kForever);
}

EGLBoolean api::GetSyncAttribKHR(EGLDisplay display, EGLSyncKHR sync, EGLint name, EGLint* value) {
    const Ref<gl::Fence> fence = find_sync(display, sync);
    switch (name) {
    case EGL_SYNC_TYPE_KHR: result_at(value) = EGL_SYNC_FENCE_KHR; break;
    case EGL_SYNC_CONDITION_KHR: result_at(value) = EGL_SYNC_PRIOR_COMMANDS_COMPLETE_KHR; break;
    case EGL_SYNC_STATUS_KHR:
        result_at(value) = fence->wait(0) ? EGL_SIGNALED_KHR : EGL_UNSIGNALED_KHR;
        break;
    default: fail(EGL_BAD_ATTRIBUTE, "sync objects have no such attribute");
    }
    return EGL_TRUE;
}

} // namespace tepui::egl
