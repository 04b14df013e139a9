#include "egl/debug.h"

#include "egl/display.h"
#include "gl_winsys/attribute_list.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::egl {

namespace {

std::atomic<EGLDEBUGPROCKHR> callback;
std::atomic<bool> reports_errors = true;
std::atomic<bool> reports_critical = true;
thread_local EGLLabelKHR thread_label;
thread_local EGLLabelKHR subject_label;

Labelled& find_labelled(Display& display, EGLenum type, EGLObjectKHR object) {
    if (type == EGL_OBJECT_DISPLAY_KHR && object == &display)
        return display;
    if (type != EGL_OBJECT_DISPLAY_KHR && !display.device)
        fail(EGL_NOT_INITIALIZED, "the display is not initialised");
    if (type == EGL_OBJECT_CONTEXT_KHR && display.contexts.contains(object))
        return display.context(object);
    if (type == EGL_OBJECT_SURFACE_KHR && display.surfaces.contains(object))
        return display.surface(object);
    if (type == EGL_OBJECT_IMAGE_KHR)
        return display.image(object);
    if (type == EGL_OBJECT_SYNC_KHR)
        return display.sync(object);
    fail(EGL_BAD_PARAMETER, "the display has no such object of this type");
}

} // namespace

void note_subject(const Labelled* object) {
    subject_label = object ? object->label : nullptr;
}

void report(const char* function, const Error& error) {
    if (debug(Debug::Errors))
        log_message("EGL error %#x in %s: %s", error.code, function, error.cause);
    const bool is_critical = error.code == EGL_BAD_ALLOC;
    const EGLDEBUGPROCKHR tell = callback;
    if (tell && (is_critical ? reports_critical : reports_errors))
        tell(error.code, function, is_critical ? EGL_DEBUG_MSG_CRITICAL_KHR : EGL_DEBUG_MSG_ERROR_KHR,
             thread_label, subject_label, error.cause);
}

// libglvnd has checked the attributes, and answers eglQueryDebugKHR.
EGLint api::DebugMessageControlKHR(EGLDEBUGPROCKHR function, const EGLAttrib* attributes) {
    callback = function;
    if (!function)
        reports_errors = reports_critical = true;
    for (const auto& [name, value] :
         gl_winsys::read_attribute_list(function ? attributes : nullptr, EGL_NONE)) {
        if (name == EGL_DEBUG_MSG_ERROR_KHR)
            reports_errors = value;
        if (name == EGL_DEBUG_MSG_CRITICAL_KHR)
            reports_critical = value;
    }
    return EGL_SUCCESS;
}

EGLint api::LabelObjectKHR(EGLDisplay handle, EGLenum type, EGLObjectKHR object, EGLLabelKHR label) {
    if (type == EGL_OBJECT_THREAD_KHR)
        thread_label = label;
    else
        find_labelled(*LockedDisplay(handle, LockedDisplay::kAnyState), type, object).label = label;
    return EGL_SUCCESS;
}

} // namespace tepui::egl
