// Which device and driver are behind a display.

#include "device/device.h"

#include "egl/display.h"

#include <cstring>
#include <xf86drm.h>

namespace tepui::egl {

namespace {

struct DeviceStrings {
    const char* extensions = nullptr;
    std::string renderer;
    // These are null without a GPU, and last as long as the process.
    const char* primary_node = nullptr;
    const char* render_node = nullptr;
};

const DeviceStrings* describe_device() {
    const Ref<hal::Device> device = device::open_default();
    if (!device)
        return nullptr;
    const int node = device->node_fd();
    return new DeviceStrings{
        .extensions =
            device->capabilities().is_cpu
                ? "EGL_EXT_device_drm_render_node EGL_EXT_device_query_name EGL_MESA_device_software"
                : "EGL_EXT_device_drm EGL_EXT_device_drm_render_node EGL_EXT_device_query_name",
        .renderer = device->capabilities().name,
        .primary_node = node < 0 ? nullptr : drmGetPrimaryDeviceNameFromFd(node),
        .render_node = node < 0 ? nullptr : drmGetRenderDeviceNameFromFd(node)};
}

// Null if there is no device.
const DeviceStrings* device_strings() {
    static const DeviceStrings* const strings = describe_device();
    return strings;
}

const DeviceStrings& checked_device(EGLDeviceEXT handle) {
    if (handle != default_device() || !device_strings())
        fail(EGL_BAD_DEVICE_EXT, "there is no such device");
    return *device_strings();
}

} // namespace

EGLDeviceEXT default_device() {
    static char handle;
    return &handle;
}

EGLBoolean api::QueryDevicesEXT(EGLint capacity, EGLDeviceEXT* devices, EGLint* count) {
    if (devices && capacity <= 0)
        fail(EGL_BAD_PARAMETER, "there is no room for any device");
    result_at(count) = device_strings() ? 1 : 0;
    if (devices && *count)
        *devices = default_device();
    return EGL_TRUE;
}

EGLBoolean api::QueryDeviceAttribEXT(EGLDeviceEXT device, EGLint, EGLAttrib*) {
    checked_device(device);
    fail(EGL_BAD_ATTRIBUTE, "devices have no such attribute");
}

const char* api::QueryDeviceStringEXT(EGLDeviceEXT device, EGLint name) {
    const DeviceStrings& strings = checked_device(device);
    if (name == EGL_DRM_DEVICE_FILE_EXT && strings.render_node)
        return strings.primary_node;
    switch (name) {
    case EGL_EXTENSIONS: return strings.extensions;
    case EGL_VENDOR: return "Tepui";
    case EGL_RENDERER_EXT: return strings.renderer.c_str();
    case EGL_DRM_RENDER_NODE_FILE_EXT: return strings.render_node;
    default: fail(EGL_BAD_PARAMETER, "there is no such string");
    }
}

EGLBoolean api::QueryDisplayAttribEXT(EGLDisplay handle, EGLint name, EGLAttrib* value) {
    const LockedDisplay display(handle);
    check_value(name, {EGL_DEVICE_EXT, EGL_TRACK_REFERENCES_KHR});
    result_at(value) = name == EGL_DEVICE_EXT ? reinterpret_cast<EGLAttrib>(default_device())
                                              : display->key.counts_references;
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
