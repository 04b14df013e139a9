#pragma once

#define EGL_NO_X11
#define EGL_EGL_PROTOTYPES 0
#include <EGL/egl.h>
#include <EGL/eglext.h>

// The entry points. Each validates, and throws at the first fault; vendor.cpp turns that into EGL's error.
namespace tepui::egl {

struct Error {
    EGLint code;
    const char* cause;
};

[[noreturn]] inline void fail(EGLint code, const char* cause) {
    throw Error{code, cause};
}

// The API that eglBindAPI chose on this thread.
EGLenum bound_api();

namespace api {

// display.cpp
EGLDisplay GetPlatformDisplay(EGLenum platform, void* native_display, const EGLAttrib* attributes);
EGLBoolean Initialize(EGLDisplay display, EGLint* major, EGLint* minor);
EGLBoolean Terminate(EGLDisplay display);
const char* QueryString(EGLDisplay display, EGLint name);

// config.cpp
EGLBoolean GetConfigs(EGLDisplay display, EGLConfig* configs, EGLint capacity, EGLint* count);
EGLBoolean ChooseConfig(EGLDisplay display, const EGLint* attributes, EGLConfig* configs, EGLint capacity,
                        EGLint* count);
EGLBoolean GetConfigAttrib(EGLDisplay display, EGLConfig config, EGLint name, EGLint* value);

// context.cpp
EGLContext CreateContext(EGLDisplay display, EGLConfig config, EGLContext share, const EGLint* attributes);
EGLBoolean DestroyContext(EGLDisplay display, EGLContext context);
EGLBoolean QueryContext(EGLDisplay display, EGLContext context, EGLint name, EGLint* value);
EGLBoolean MakeCurrent(EGLDisplay display, EGLSurface draw, EGLSurface read, EGLContext context);
EGLBoolean ReleaseThread();
EGLBoolean WaitClient();
EGLBoolean WaitNative(EGLint engine);

// surface.cpp
EGLSurface CreateWindowSurface(EGLDisplay display, EGLConfig config, EGLNativeWindowType window,
                               const EGLint* attributes);
EGLSurface CreatePlatformWindowSurfaceEXT(EGLDisplay display, EGLConfig config, void* window,
                                          const EGLint* attributes);
EGLSurface CreatePlatformWindowSurface(EGLDisplay display, EGLConfig config, void* window,
                                       const EGLAttrib* attributes);
EGLSurface CreatePbufferSurface(EGLDisplay display, EGLConfig config, const EGLint* attributes);
EGLSurface CreatePixmapSurface(EGLDisplay display, EGLConfig config, EGLNativePixmapType pixmap,
                               const EGLint* attributes);
EGLSurface CreatePlatformPixmapSurfaceEXT(EGLDisplay display, EGLConfig config, void* pixmap,
                                          const EGLint* attributes);
EGLSurface CreatePlatformPixmapSurface(EGLDisplay display, EGLConfig config, void* pixmap,
                                       const EGLAttrib* attributes);
EGLSurface CreatePbufferFromClientBuffer(EGLDisplay display, EGLenum type, EGLClientBuffer buffer,
                                         EGLConfig config, const EGLint* attributes);
EGLBoolean DestroySurface(EGLDisplay display, EGLSurface surface);
EGLBoolean QuerySurface(EGLDisplay display, EGLSurface surface, EGLint name, EGLint* value);
EGLBoolean SurfaceAttrib(EGLDisplay display, EGLSurface surface, EGLint name, EGLint value);
EGLBoolean BindTexImage(EGLDisplay display, EGLSurface surface, EGLint buffer);
EGLBoolean ReleaseTexImage(EGLDisplay display, EGLSurface surface, EGLint buffer);

// posting.cpp
EGLBoolean SwapBuffers(EGLDisplay display, EGLSurface surface);
EGLBoolean SwapBuffersWithDamageKHR(EGLDisplay display, EGLSurface surface, const EGLint* rectangles,
                                    EGLint count);
EGLBoolean SetDamageRegionKHR(EGLDisplay display, EGLSurface surface, EGLint* rectangles, EGLint count);
EGLBoolean SwapInterval(EGLDisplay display, EGLint interval);
EGLBoolean CopyBuffers(EGLDisplay display, EGLSurface surface, EGLNativePixmapType pixmap);

// image.cpp
EGLImage CreateImage(EGLDisplay display, EGLContext context, EGLenum target, EGLClientBuffer buffer,
                     const EGLAttrib* attributes);
EGLImage CreateImageKHR(EGLDisplay display, EGLContext context, EGLenum target, EGLClientBuffer buffer,
                        const EGLint* attributes);
EGLBoolean DestroyImage(EGLDisplay display, EGLImage image);

// dma_buf.cpp
EGLBoolean QueryDmaBufFormatsEXT(EGLDisplay display, EGLint capacity, EGLint* formats, EGLint* count);
EGLBoolean QueryDmaBufModifiersEXT(EGLDisplay display, EGLint format, EGLint capacity,
                                   EGLuint64KHR* modifiers, EGLBoolean* external_only, EGLint* count);
EGLBoolean ExportDMABUFImageQueryMESA(EGLDisplay display, EGLImage image, int* fourcc, int* planes,
                                      EGLuint64KHR* modifiers);
EGLBoolean ExportDMABUFImageMESA(EGLDisplay display, EGLImage image, int* fds, EGLint* pitches,
                                 EGLint* offsets);

// debug.cpp
EGLint DebugMessageControlKHR(EGLDEBUGPROCKHR callback, const EGLAttrib* attributes);
EGLint LabelObjectKHR(EGLDisplay display, EGLenum type, EGLObjectKHR object, EGLLabelKHR label);

// device.cpp
EGLBoolean QueryDevicesEXT(EGLint capacity, EGLDeviceEXT* devices, EGLint* count);
EGLBoolean QueryDeviceAttribEXT(EGLDeviceEXT device, EGLint name, EGLAttrib* value);
const char* QueryDeviceStringEXT(EGLDeviceEXT device, EGLint name);
EGLBoolean QueryDisplayAttribEXT(EGLDisplay display, EGLint name, EGLAttrib* value);
const char* GetDisplayDriverName(EGLDisplay display);
char* GetDisplayDriverConfig(EGLDisplay display);

// sync.cpp
EGLSync CreateSync(EGLDisplay display, EGLenum type, const EGLAttrib* attributes);
EGLSync CreateSyncKHR(EGLDisplay display, EGLenum type, const EGLint* attributes);
EGLBoolean DestroySync(EGLDisplay display, EGLSync sync);
EGLint ClientWaitSync(EGLDisplay display, EGLSync sync, EGLint flags, EGLTime timeout);
EGLBoolean WaitSync(EGLDisplay display, EGLSync sync, EGLint flags);
EGLBoolean SignalSyncKHR(EGLDisplay display, EGLSync sync, EGLenum mode);
EGLBoolean GetSyncAttrib(EGLDisplay display, EGLSync sync, EGLint name, EGLAttrib* value);
EGLBoolean GetSyncAttribKHR(EGLDisplay display, EGLSync sync, EGLint name, EGLint* value);
EGLint DupNativeFenceFDANDROID(EGLDisplay display, EGLSync sync);

} // namespace api

} // namespace tepui::egl
