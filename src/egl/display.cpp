#include "egl/display.h"

#include "device/device.h"
#include "gl_winsys/attribute_list.h"
#include "winsys/sync_file.h"

#include <algorithm>

namespace tepui::egl {

namespace {

constexpr EGLint kMajorVersion = 1;
constexpr EGLint kMinorVersion = 5;
constexpr char kVersion[] = "1.5 Tepui " TEPUI_VERSION;
constexpr char kClientExtensions[] =
    "EGL_EXT_client_extensions EGL_EXT_device_base EGL_EXT_device_enumeration EGL_EXT_device_query "
    "EGL_EXT_platform_base EGL_KHR_client_get_all_proc_addresses EGL_KHR_debug";
constexpr char kDisplayExtensions[] =
    "EGL_EXT_buffer_age EGL_EXT_create_context_robustness EGL_EXT_image_dma_buf_import "
    "EGL_EXT_image_dma_buf_import_modifiers EGL_EXT_pixel_format_float "
    "EGL_EXT_query_reset_notification_strategy EGL_EXT_swap_buffers_with_damage EGL_KHR_config_attribs "
    "EGL_KHR_context_flush_control EGL_KHR_create_context EGL_KHR_create_context_no_error EGL_KHR_fence_sync "
    "EGL_KHR_get_all_proc_addresses EGL_KHR_gl_colorspace EGL_KHR_gl_renderbuffer_image "
    "EGL_KHR_gl_texture_2D_image EGL_KHR_gl_texture_3D_image EGL_KHR_gl_texture_cubemap_image "
    "EGL_KHR_image_base EGL_KHR_no_config_context EGL_KHR_partial_update EGL_KHR_reusable_sync "
    "EGL_KHR_surfaceless_context EGL_KHR_swap_buffers_with_damage EGL_KHR_wait_sync "
    "EGL_MESA_configless_context EGL_MESA_query_driver";

constinit ProcessMutex mutex(ForkRank::WindowApi);

std::map<DisplayKey, Display>& displays() {
    static auto* const all = new std::map<DisplayKey, Display>;
    return *all;
}

Display& find_display(EGLDisplay handle) {
    for (auto& [key, display] : displays()) {
        if (&display == handle)
            return display;
    }
    fail(EGL_BAD_DISPLAY, "there is no such display");
}

std::string list_extensions(const Display& display, const hal::Device& device) {
    const std::pair<bool, const char*> optional[] = {
        {display.system->has_pixmaps(), " EGL_KHR_image EGL_KHR_image_pixmap"},
        {display.key.platform == EGL_PLATFORM_WAYLAND_KHR, " EGL_EXT_present_opaque"},
        {device.can_allocate_dma_bufs(), " EGL_MESA_image_dma_buf_export"},
        {display.has_sync_files, " EGL_ANDROID_native_fence_sync"},
    };
    std::string names = kDisplayExtensions;
    for (const auto& [is_offered, more] : optional)
        names += is_offered ? more : "";
    return names;
}

void initialize(Display& display) {
    Ref<hal::Device> device = device::open_default();
    if (!device)
        fail(EGL_NOT_INITIALIZED, "there is no usable device");
    display.system = open_platform(display.key);
    if (display.configs.empty()) {
        display.has_sync_files = static_cast<bool>(winsys::signalled_sync_file(*device));
        display.extensions = list_extensions(display, *device);
        display.configs = list_configs(*device, gl_winsys::Offer::Egl, *display.system);
    }
    display.device = std::move(device);
}

template <typename T>
T& find_object(const std::map<void*, Ref<T>>& objects, void* handle, EGLint error, const char* cause) {
    const auto found = objects.find(handle);
    if (found == objects.end())
        fail(error, cause);
    note_subject(found->second.get());
    return *found->second;
}

} // namespace

const Config& Display::config(EGLConfig handle) const {
    const Config* found = find_config(configs, handle);
    if (!found)
        fail(EGL_BAD_CONFIG, "the display has no such config");
    return *found;
}

Context& Display::context(EGLContext handle) const {
    return find_object(contexts, handle, EGL_BAD_CONTEXT, "the display has no such context");
}

Surface& Display::surface(EGLSurface handle) const {
    return find_object(surfaces, handle, EGL_BAD_SURFACE, "the display has no such surface");
}

Image& Display::image(EGLImage handle) const {
    return find_object(images, handle, EGL_BAD_PARAMETER, "the display has no such image");
}

Sync& Display::sync(EGLSync handle) const {
    return find_object(syncs, handle, EGL_BAD_PARAMETER, "the display has no such sync object");
}

Lock::Lock() : unique_lock(egl::mutex) {}

LockedDisplay::LockedDisplay(EGLDisplay handle, Need need) : display_(&find_display(handle)) {
    note_subject(display_);
    if (need == kInitialized && !display_->device)
        fail(EGL_NOT_INITIALIZED, "the display is not initialised");
}

Surface& current_draw_surface(EGLDisplay handle, EGLSurface surface_handle, EGLint error) {
    const LockedDisplay display(handle);
    Surface& surface = display->surface(surface_handle);
    const gl_winsys::Context* context = gl_winsys::current_context();
    if (!context || context->draw.get() != &surface)
        fail(error, "the thread's context does not draw to the surface");
    return surface;
}

void check_value(EGLint value, std::initializer_list<EGLint> allowed, EGLint error) {
    if (!std::ranges::count(allowed, value))
        fail(error, "the attribute has no such value");
}

std::vector<EGLint> narrow(const EGLAttrib* attributes) {
    std::vector<EGLint> list;
    for (const auto& [name, value] : gl_winsys::read_attribute_list(attributes, EGL_NONE))
        list.insert(list.end(), {static_cast<EGLint>(name), static_cast<EGLint>(value)});
    list.push_back(EGL_NONE);
    return list;
}

EGLDisplay api::GetPlatformDisplay(EGLenum platform, void* native_display, const EGLAttrib* attributes) {
    const DisplayKey key = read_display_key(platform, native_display, attributes);
    const Lock lock;
    Display& display = displays()[key];
    display.key = key;
    return &display;
}

EGLBoolean api::Initialize(EGLDisplay handle, EGLint* major, EGLint* minor) {
    const LockedDisplay display(handle, LockedDisplay::kAnyState);
    if (!display->device)
        initialize(*display);
    display->initializations = display->key.counts_references ? display->initializations + 1 : 1;
    if (major)
        *major = kMajorVersion;
    if (minor)
        *minor = kMinorVersion;
    return EGL_TRUE;
}

// What is current lives on, held by its thread.
EGLBoolean api::Terminate(EGLDisplay handle) {
    const LockedDisplay display(handle, LockedDisplay::kAnyState);
    if (display->initializations == 0 || --display->initializations > 0)
        return EGL_TRUE;
    for (const auto& [sync_handle, sync] : display->syncs)
        sync->release_waiters();
    display->syncs.clear();
    display->images.clear();
    display->contexts.clear();
    display->surfaces.clear();
    display->system = nullptr;
    display->device = nullptr;
    return EGL_TRUE;
}

const char* api::QueryString(EGLDisplay handle, EGLint name) {
    if (handle == EGL_NO_DISPLAY && name == EGL_EXTENSIONS)
        return kClientExtensions;
    const LockedDisplay display(handle);
    switch (name) {
    case EGL_CLIENT_APIS: return "OpenGL OpenGL_ES";
    case EGL_EXTENSIONS: return display->extensions.c_str();
    case EGL_VENDOR: return "Tepui";
    case EGL_VERSION: return kVersion;
    default: fail(EGL_BAD_PARAMETER, "there is no such string");
    }
}

} // namespace tepui::egl
