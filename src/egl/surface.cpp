#include "egl/display.h"

#include "gl_winsys/attribute_list.h"

#include <algorithm>

namespace tepui::egl {

namespace {

// Every surface takes OpenVG's attributes, though no config has the bits that their other values need.
void check_openvg_attribute(EGLint name, EGLint value) {
    if (name == EGL_VG_COLORSPACE)
        check_value(value, {EGL_VG_COLORSPACE_sRGB, EGL_VG_COLORSPACE_LINEAR});
    else if (name == EGL_VG_ALPHA_FORMAT)
        check_value(value, {EGL_VG_ALPHA_FORMAT_NONPRE, EGL_VG_ALPHA_FORMAT_PRE});
    else
        fail(EGL_BAD_ATTRIBUTE, "surfaces of this kind have no such attribute");
    if (value == EGL_VG_COLORSPACE_LINEAR || value == EGL_VG_ALPHA_FORMAT_PRE)
        fail(EGL_BAD_MATCH, "the config does not support OpenVG");
}

void read_shared_attribute(Surface& surface, EGLint name, EGLint value) {
    if (name != EGL_GL_COLORSPACE)
        return check_openvg_attribute(name, value);
    check_value(value, {EGL_GL_COLORSPACE_LINEAR, EGL_GL_COLORSPACE_SRGB});
    if (value == EGL_GL_COLORSPACE_LINEAR || surface.config.is_srgb())
        return;
    const std::optional<gl::FramebufferConfig> srgb = gl_winsys::with_srgb(surface.config.framebuffer);
    if (!srgb)
        fail(EGL_BAD_MATCH, "the config does not support sRGB");
    surface.config.framebuffer = *srgb;
}

Ref<Surface> new_surface(const Display& display, EGLConfig config) {
    auto surface = make_ref<Surface>();
    surface->config = display.config(config);
    surface->is_exclusive = true;
    return surface;
}

EGLSurface add_surface(Display& display, const Ref<Surface>& surface) {
    display.surfaces[surface.get()] = surface;
    return surface.get();
}

// For a window or a pixmap, each of which has its own `error`.
Ref<Surface> new_native_surface(const Display& display, EGLConfig config, uintptr_t native, EGLint error) {
    const bool is_pixmap = error == EGL_BAD_NATIVE_PIXMAP;
    if (std::ranges::none_of(display.configs, is_pixmap ? &Config::has_pixmaps : &Config::has_windows))
        fail(error, "the platform has no windows, or no pixmaps");
    Ref<Surface> surface = new_surface(display, config);
    if (!native)
        fail(error, "there is no such window or pixmap");
    if (!surface->config.has_windows)
        fail(EGL_BAD_MATCH, "the config supports only pbuffers");
    surface->native = native;
    surface->is_pixmap = is_pixmap;
    return surface;
}

EGLSurface add_native_surface(Display& display, const Ref<Surface>& surface, EGLint error) {
    for (const auto& [other_handle, other] : display.surfaces) {
        if (other->native == surface->native)
            fail(EGL_BAD_ALLOC, "the window or pixmap already has a surface");
    }
    if (!surface->create_window(*display.device, *display.system, surface->is_opaque))
        fail(error, "there is no such window or pixmap, or it lacks 8 bits a channel");
    return add_surface(display, surface);
}

uintptr_t platform_handle(EGLDisplay display, void* native) {
    return native_handle(LockedDisplay(display)->key, native);
}

struct PbufferRequest {
    EGLint width = 0;
    EGLint height = 0;
    EGLint texture_target = EGL_NO_TEXTURE;
};

PbufferRequest read_pbuffer_attributes(const EGLint* attributes, Surface& surface) {
    PbufferRequest request;
    for (const auto& [name, value] : gl_winsys::read_attribute_list(attributes, EGL_NONE)) {
        switch (name) {
        case EGL_WIDTH: request.width = value; break;
        case EGL_HEIGHT: request.height = value; break;
        case EGL_LARGEST_PBUFFER: surface.largest = value; break;
        case EGL_MIPMAP_TEXTURE: surface.mipmap_texture = value; break;
        case EGL_TEXTURE_FORMAT: surface.texture_format = value; break;
        case EGL_TEXTURE_TARGET: request.texture_target = value; break;
        default: read_shared_attribute(surface, name, value);
        }
    }
    if (request.width < 0 || request.height < 0)
        fail(EGL_BAD_PARAMETER, "the width or height is negative");
    check_value(surface.texture_format, {EGL_NO_TEXTURE, EGL_TEXTURE_RGB, EGL_TEXTURE_RGBA});
    check_value(request.texture_target, {EGL_NO_TEXTURE, EGL_TEXTURE_2D});
    if ((surface.texture_format == EGL_NO_TEXTURE) != (request.texture_target == EGL_NO_TEXTURE))
        fail(EGL_BAD_MATCH, "a texture needs both a format and a target");
    return request;
}

// Empty for a pbuffer's attribute of a window, whose query succeeds and returns nothing.
std::optional<EGLint> surface_attribute(const Surface& surface, EGLint name) {
    const auto of_pbuffer = [&](EGLint value) {
        return surface.native ? std::nullopt : std::optional(value);
    };
    switch (name) {
    case EGL_CONFIG_ID: return surface.config.id;
    case EGL_WIDTH: return surface.extent().width;
    case EGL_HEIGHT: return surface.extent().height;
    case EGL_GL_COLORSPACE:
        return surface.config.is_srgb() ? EGL_GL_COLORSPACE_SRGB : EGL_GL_COLORSPACE_LINEAR;
    case EGL_HORIZONTAL_RESOLUTION:
    case EGL_VERTICAL_RESOLUTION:
    case EGL_PIXEL_ASPECT_RATIO: return EGL_UNKNOWN;
    case EGL_MULTISAMPLE_RESOLVE: return EGL_MULTISAMPLE_RESOLVE_DEFAULT;
    case EGL_RENDER_BUFFER: return surface.render_buffer;
    case EGL_SWAP_BEHAVIOR: return surface.swap_behavior;
    case EGL_VG_ALPHA_FORMAT: return EGL_VG_ALPHA_FORMAT_NONPRE;
    case EGL_VG_COLORSPACE: return EGL_VG_COLORSPACE_sRGB;
    case EGL_LARGEST_PBUFFER: return of_pbuffer(surface.largest);
    case EGL_MIPMAP_LEVEL: return of_pbuffer(surface.mipmap_level);
    case EGL_MIPMAP_TEXTURE: return of_pbuffer(surface.mipmap_texture);
    case EGL_TEXTURE_FORMAT: return of_pbuffer(surface.texture_format);
    case EGL_TEXTURE_TARGET:
        return of_pbuffer(surface.texture_format == EGL_NO_TEXTURE ? EGL_NO_TEXTURE : EGL_TEXTURE_2D);
    case EGL_PRESENT_OPAQUE_EXT: return surface.is_opaque;
    default: fail(EGL_BAD_ATTRIBUTE, "surfaces have no such attribute");
    }
}

// It may wait for the window system, so it holds no lock.
EGLint buffer_age(EGLDisplay display, EGLSurface handle) {
    Surface& surface = current_draw_surface(display, handle);
    surface.age_was_queried = true;
    return static_cast<EGLint>(surface.drawable->buffer_age());
}

Surface& texture_surface(const Display& display, EGLSurface handle, EGLint buffer) {
    Surface& surface = display.surface(handle);
    if (surface.native)
        fail(EGL_BAD_SURFACE, "the surface is not a pbuffer");
    check_value(buffer, {EGL_BACK_BUFFER}, EGL_BAD_PARAMETER);
    if (surface.texture_format == EGL_NO_TEXTURE)
        fail(EGL_BAD_MATCH, "the pbuffer has no texture format");
    return surface;
}

} // namespace

EGLSurface api::CreateWindowSurface(EGLDisplay handle, EGLConfig config, EGLNativeWindowType window,
                                    const EGLint* attributes) {
    const LockedDisplay display(handle);
    const Ref<Surface> surface = new_native_surface(*display, config, window, EGL_BAD_NATIVE_WINDOW);
    for (const auto& [name, value] : gl_winsys::read_attribute_list(attributes, EGL_NONE)) {
        if (name == EGL_RENDER_BUFFER)
            surface->render_buffer = value;
        else if (name == EGL_PRESENT_OPAQUE_EXT && display->key.platform == EGL_PLATFORM_WAYLAND_KHR)
            surface->is_opaque = value;
        else
            read_shared_attribute(*surface, name, value);
    }
    check_value(surface->render_buffer, {EGL_BACK_BUFFER, EGL_SINGLE_BUFFER});
    return add_native_surface(*display, surface, EGL_BAD_NATIVE_WINDOW);
}

EGLSurface api::CreatePlatformWindowSurfaceEXT(EGLDisplay display, EGLConfig config, void* window,
                                               const EGLint* attributes) {
    return CreateWindowSurface(display, config, platform_handle(display, window), attributes);
}

EGLSurface api::CreatePlatformWindowSurface(EGLDisplay display, EGLConfig config, void* window,
                                            const EGLAttrib* attributes) {
    return CreatePlatformWindowSurfaceEXT(display, config, window, narrow(attributes).data());
}

EGLSurface api::CreatePbufferSurface(EGLDisplay handle, EGLConfig config, const EGLint* attributes) {
    const LockedDisplay display(handle);
    const Ref<Surface> surface = new_surface(*display, config);
    const PbufferRequest request = read_pbuffer_attributes(attributes, *surface);
    if (!surface->create_pbuffer(*display->device, request.width, request.height))
        fail(EGL_BAD_ALLOC, "the pbuffer is too large");
    return add_surface(*display, surface);
}

// It is drawn to as a window with one buffer is.
EGLSurface api::CreatePixmapSurface(EGLDisplay handle, EGLConfig config, EGLNativePixmapType pixmap,
                                    const EGLint* attributes) {
    const LockedDisplay display(handle);
    const Ref<Surface> surface = new_native_surface(*display, config, pixmap, EGL_BAD_NATIVE_PIXMAP);
    for (const auto& [name, value] : gl_winsys::read_attribute_list(attributes, EGL_NONE))
        read_shared_attribute(*surface, name, value);
    surface->render_buffer = EGL_SINGLE_BUFFER;
    surface->config.framebuffer.double_buffered = false;
    return add_native_surface(*display, surface, EGL_BAD_NATIVE_PIXMAP);
}

EGLSurface api::CreatePlatformPixmapSurfaceEXT(EGLDisplay display, EGLConfig config, void* pixmap,
                                               const EGLint* attributes) {
    if (LockedDisplay(display)->key.platform == EGL_PLATFORM_WAYLAND_KHR)
        fail(EGL_BAD_PARAMETER, "Wayland has no pixmaps");
    return CreatePixmapSurface(display, config, platform_handle(display, pixmap), attributes);
}

EGLSurface api::CreatePlatformPixmapSurface(EGLDisplay display, EGLConfig config, void* pixmap,
                                            const EGLAttrib* attributes) {
    return CreatePlatformPixmapSurfaceEXT(display, config, pixmap, narrow(attributes).data());
}

EGLSurface api::CreatePbufferFromClientBuffer(EGLDisplay handle, EGLenum, EGLClientBuffer, EGLConfig config,
                                              const EGLint*) {
    const LockedDisplay display(handle);
    display->config(config);
    fail(EGL_BAD_PARAMETER, "client buffers are OpenVG's, which is not supported");
}

EGLBoolean api::DestroySurface(EGLDisplay handle, EGLSurface surface) {
    const LockedDisplay display(handle);
    display->surfaces.erase(&display->surface(surface));
    return EGL_TRUE;
}

EGLBoolean api::QuerySurface(EGLDisplay handle, EGLSurface surface, EGLint name, EGLint* value) {
    const std::optional<EGLint> result =
        name == EGL_BUFFER_AGE_EXT ? buffer_age(handle, surface)
                                   : surface_attribute(LockedDisplay(handle)->surface(surface), name);
    if (result)
        result_at(value) = *result;
    return EGL_TRUE;
}

EGLBoolean api::SurfaceAttrib(EGLDisplay handle, EGLSurface surface_handle, EGLint name, EGLint value) {
    const LockedDisplay display(handle);
    Surface& surface = display->surface(surface_handle);
    switch (name) {
    case EGL_MIPMAP_LEVEL: surface.mipmap_level = value; break;
    case EGL_MULTISAMPLE_RESOLVE:
        check_value(value, {EGL_MULTISAMPLE_RESOLVE_DEFAULT, EGL_MULTISAMPLE_RESOLVE_BOX}, EGL_BAD_PARAMETER);
        if (value == EGL_MULTISAMPLE_RESOLVE_BOX)
            fail(EGL_BAD_MATCH, "the config does not promise a box filter");
        break;
    case EGL_SWAP_BEHAVIOR:
        check_value(value, {EGL_BUFFER_DESTROYED, EGL_BUFFER_PRESERVED}, EGL_BAD_PARAMETER);
        surface.swap_behavior = value;
        surface.drawable->set_preserved(value == EGL_BUFFER_PRESERVED);
        break;
    default: fail(EGL_BAD_ATTRIBUTE, "the attribute cannot be set");
    }
    return EGL_TRUE;
}

EGLBoolean api::BindTexImage(EGLDisplay handle, EGLSurface surface_handle, EGLint buffer) {
    const LockedDisplay display(handle);
    Surface& surface = texture_surface(*display, surface_handle, buffer);
    const gl_winsys::Context* context = gl_winsys::current_context();
    if (surface.is_bound_to_texture || (surface.user && surface.user != context))
        fail(EGL_BAD_ACCESS, "the pbuffer is bound already, or is current on another thread");
    if (!context)
        return EGL_TRUE;
    if (!surface.drawable->bind_to_texture(surface.texture_format == EGL_TEXTURE_RGBA &&
                                           surface.config.alpha_bits()))
        fail(EGL_BAD_MATCH, "the bound texture is immutable");
    surface.is_bound_to_texture = true;
    return EGL_TRUE;
}

EGLBoolean api::ReleaseTexImage(EGLDisplay handle, EGLSurface surface_handle, EGLint buffer) {
    const LockedDisplay display(handle);
    Surface& surface = texture_surface(*display, surface_handle, buffer);
    if (std::exchange(surface.is_bound_to_texture, false))
        surface.drawable->release_texture();
    return EGL_TRUE;
}

} // namespace tepui::egl
