// Which device and driver are behind a display.

#include "device/device.h"

#include "egl/display.h"

#include <cstring>

namespace tepui::egl {

namespace {

Ref<hal::Device> checked_device(EGLDeviceEXT handle) {
    Ref<hal::Device> device = handle == default_device() ? device::open_default() : nullptr;
    if (!device)
        fail(EGL_BAD_DEVICE_EXT, "there is no such device");
    return device;
}

} // namespace

EGLDeviceEXT default_device() {
    static char handle;
    return &handle;
}

EGLBoolean api::QueryDevicesEXT(EGLint capacity, EGLDeviceEXT* devices, EGLint* count) {
    if (devices && capacity <= 0)
        fail(EGL_BAD_PARAMETER, "there is no room for any device");
    result_at(count) = device::open_default() ? 1 : 0;
    if (devices && *count)
        *devices = default_device();
    return EGL_TRUE;
}

EGLBoolean api::QueryDeviceAttribEXT(EGLDeviceEXT device, EGLint, EGLAttrib*) {
    checked_device(device);
    fail(EGL_BAD_ATTRIBUTE, "devices have no such attribute");
}

const char* api::QueryDeviceStringEXT(EGLDeviceEXT device, EGLint name) {
    const bool is_cpu = checked_device(device)->capabilities().is_cpu;
    if (name != EGL_EXTENSIONS)
        fail(EGL_BAD_PARAMETER, "there is no such string");
    return is_cpu ? "EGL_MESA_device_software" : "";
}

EGLBoolean api::QueryDisplayAttribEXT(EGLDisplay handle, EGLint name, EGLAttrib* value) {
    const LockedDisplay display(handle);
    if (name != EGL_DEVICE_EXT)
        fail(EGL_BAD_ATTRIBUTE, "displays have no such attribute");
    if (!value)
        fail(EGL_BAD_PARAMETER, "the pointer for the result is null");
    *value = reinterpret_cast<EGLAttrib>(default_device());
    return EGL_TRUE;
}

const char* api::GetDisplayDriverName(EGLDisplay handle) {
    const LockedDisplay display(handle);
    return "tepui";
}

// The driver has no options of the kind that this describes. The caller frees the text.
char* api::GetDisplayDriverConfig(EGLDisplay handle) {
    const LockedDisplay display(handle);
    return strdup("<?xml version=\"1.0\" standalone=\"yes\"?>\n<driinfo/>\n");
}

} // namespace tepui::egl
