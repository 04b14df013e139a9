// GLX_MESA_query_renderer. There is one renderer.

#include "glx/server.h"

#include <algorithm>
#include <cstdio>

namespace tepui::glx {

namespace {

constexpr unsigned kNoPciId = 0xffffffff;

std::vector<unsigned> version_of(gl::Api api) {
    const unsigned version = gl::highest_version(*device(), api);
    return {version / 10, version % 10};
}

std::vector<unsigned> driver_version() {
    std::vector<unsigned> numbers(3);
    std::sscanf(TEPUI_VERSION, "%u.%u.%u", &numbers[0], &numbers[1], &numbers[2]);
    return numbers;
}

// Empty if there is no such attribute.
std::vector<unsigned> integers(int name) {
    const hal::Capabilities& capabilities = device()->capabilities();
    switch (name) {
    case GLX_RENDERER_VENDOR_ID_MESA:
    case GLX_RENDERER_DEVICE_ID_MESA: return {kNoPciId};
    case GLX_RENDERER_VERSION_MESA: return driver_version();
    case GLX_RENDERER_ACCELERATED_MESA: return {!capabilities.is_cpu};
    case GLX_RENDERER_VIDEO_MEMORY_MESA: return {static_cast<unsigned>(capabilities.memory_size >> 20)};
    case GLX_RENDERER_UNIFIED_MEMORY_ARCHITECTURE_MESA: return {True};
    case GLX_RENDERER_PREFERRED_PROFILE_MESA:
        return {gl::highest_version(*device(), gl::Api::Core) ? unsigned{GLX_CONTEXT_CORE_PROFILE_BIT_ARB}
                                                              : GLX_CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB};
    case GLX_RENDERER_OPENGL_CORE_PROFILE_VERSION_MESA: return version_of(gl::Api::Core);
    case GLX_RENDERER_OPENGL_COMPATIBILITY_PROFILE_VERSION_MESA: return version_of(gl::Api::Compatibility);
    case GLX_RENDERER_OPENGL_ES_PROFILE_VERSION_MESA: return version_of(gl::Api::Es1);
    case GLX_RENDERER_OPENGL_ES2_PROFILE_VERSION_MESA: return version_of(gl::Api::Es);
    default: return {};
    }
}

} // namespace

Bool api::QueryRendererIntegerMESA(Display*, int, int renderer, int name, unsigned* values) {
    return renderer == 0 && QueryCurrentRendererIntegerMESA(name, values);
}

Bool api::QueryCurrentRendererIntegerMESA(int name, unsigned* values) {
    const std::vector<unsigned> found = integers(name);
    std::ranges::copy(found, values);
    return !found.empty();
}

const char* api::QueryRendererStringMESA(Display*, int, int renderer, int name) {
    return renderer == 0 ? QueryCurrentRendererStringMESA(name) : nullptr;
}

const char* api::QueryCurrentRendererStringMESA(int name) {
    if (name == GLX_RENDERER_VENDOR_ID_MESA)
        return "Tepui";
    return name == GLX_RENDERER_DEVICE_ID_MESA ? device()->capabilities().name.c_str() : nullptr;
}

} // namespace tepui::glx
