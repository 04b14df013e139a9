#include "egl/display.h"

#include "gl_winsys/attribute_list.h"
#include "gl_winsys/config_table.h"

#include <algorithm>

namespace tepui::egl {

namespace {

using namespace gl_winsys;
using enum Match;

// The value of X11's TrueColor.
constexpr EGLint kTrueColor = 4;

int renderable_type(const Config& config) {
    return EGL_OPENGL_BIT | EGL_OPENGL_ES_BIT | EGL_OPENGL_ES2_BIT |
           (config.es_version >= 30 ? EGL_OPENGL_ES3_BIT_KHR : 0);
}

int surface_type(const Config& config) {
    return EGL_PBUFFER_BIT | EGL_SWAP_BEHAVIOR_PRESERVED_BIT | (config.has_windows ? EGL_WINDOW_BIT : 0) |
           (config.has_pixmaps ? EGL_PIXMAP_BIT : 0);
}

int visual_type(const Config& config) {
    return config.has_pixmaps ? kTrueColor : EGL_NONE;
}

int component_type(const Config& config) {
    return config.is_float() ? EGL_COLOR_COMPONENT_TYPE_FLOAT_EXT : EGL_COLOR_COMPONENT_TYPE_FIXED_EXT;
}

// EGL 1.5, tables 3.1 and 3.4.
constexpr ConfigAttribute kAttributes[] = {
    {EGL_ALPHA_MASK_SIZE, AtLeast, 0, always<0>},
    {EGL_ALPHA_SIZE, AtLeast, 0, from<&Config::alpha_bits>},
    {EGL_BIND_TO_TEXTURE_RGB, Exact, kDontCare, always<EGL_TRUE>},
    {EGL_BIND_TO_TEXTURE_RGBA, Exact, kDontCare, always<EGL_TRUE>},
    {EGL_BLUE_SIZE, AtLeast, 0, from<&Config::blue_bits>},
    {EGL_BUFFER_SIZE, AtLeast, 0, from<&Config::color_bits>},
    {EGL_COLOR_BUFFER_TYPE, Exact, EGL_RGB_BUFFER, always<EGL_RGB_BUFFER>},
    {EGL_COLOR_COMPONENT_TYPE_EXT, Exact, EGL_COLOR_COMPONENT_TYPE_FIXED_EXT, component_type},
    {EGL_CONFIG_CAVEAT, Exact, kDontCare, always<EGL_NONE>},
    {EGL_CONFIG_ID, Exact, kDontCare, from<&Config::id>},
    {EGL_CONFORMANT, Mask, 0, renderable_type},
    {EGL_DEPTH_SIZE, AtLeast, 0, from<&Config::depth_bits>},
    {EGL_GREEN_SIZE, AtLeast, 0, from<&Config::green_bits>},
    {EGL_LEVEL, Exact, 0, always<0>},
    {EGL_LUMINANCE_SIZE, AtLeast, 0, always<0>},
    {EGL_MAX_PBUFFER_HEIGHT, Ignore, 0, from<&Config::max_size>},
    {EGL_MAX_PBUFFER_PIXELS, Ignore, 0, from<&Config::max_pixels>},
    {EGL_MAX_PBUFFER_WIDTH, Ignore, 0, from<&Config::max_size>},
    {EGL_MAX_SWAP_INTERVAL, Exact, kDontCare, always<kMaxSwapInterval>},
    {EGL_MIN_SWAP_INTERVAL, Exact, kDontCare, always<0>},
    {EGL_NATIVE_RENDERABLE, Exact, kDontCare, from<&Config::has_pixmaps>},
    {EGL_NATIVE_VISUAL_ID, Ignore, 0, from<&Config::visual>},
    {EGL_NATIVE_VISUAL_TYPE, Exact, kDontCare, visual_type},
    {EGL_RED_SIZE, AtLeast, 0, from<&Config::red_bits>},
    {EGL_RENDERABLE_TYPE, Mask, EGL_OPENGL_ES_BIT, renderable_type},
    {EGL_SAMPLE_BUFFERS, AtLeast, 0, from<&Config::sample_buffers>},
    {EGL_SAMPLES, AtLeast, 0, from<&Config::samples>},
    {EGL_STENCIL_SIZE, AtLeast, 0, from<&Config::stencil_bits>},
    {EGL_SURFACE_TYPE, Mask, EGL_WINDOW_BIT, surface_type},
    {EGL_TRANSPARENT_TYPE, Exact, EGL_NONE, always<EGL_NONE>},
    // These count only for transparent configs, of which there are none.
    {EGL_TRANSPARENT_BLUE_VALUE, Ignore, kDontCare, always<0>},
    {EGL_TRANSPARENT_GREEN_VALUE, Ignore, kDontCare, always<0>},
    {EGL_TRANSPARENT_RED_VALUE, Ignore, kDontCare, always<0>},
};

constexpr ConfigTable kTable(kAttributes, EGL_CONFIG_ID);

bool is_valid_wish(EGLint name, EGLint value) {
    if (value == EGL_DONT_CARE)
        return name != EGL_LEVEL;
    switch (name) {
    case EGL_BIND_TO_TEXTURE_RGB:
    case EGL_BIND_TO_TEXTURE_RGBA:
    case EGL_NATIVE_RENDERABLE: return value == EGL_FALSE || value == EGL_TRUE;
    case EGL_COLOR_BUFFER_TYPE: return value == EGL_RGB_BUFFER || value == EGL_LUMINANCE_BUFFER;
    case EGL_COLOR_COMPONENT_TYPE_EXT:
        return value == EGL_COLOR_COMPONENT_TYPE_FIXED_EXT || value == EGL_COLOR_COMPONENT_TYPE_FLOAT_EXT;
    case EGL_CONFIG_CAVEAT:
        return value == EGL_NONE || value == EGL_SLOW_CONFIG || value == EGL_NON_CONFORMANT_CONFIG;
    case EGL_TRANSPARENT_TYPE: return value == EGL_NONE || value == EGL_TRANSPARENT_RGB;
    case EGL_LEVEL: return true;
    default: return value >= 0;
    }
}

Wishes read_wishes(const EGLint* attributes) {
    Wishes wishes = kTable.default_wishes();
    for (const auto& [name, value] : read_attribute_list(attributes, EGL_NONE)) {
        if (name == EGL_MATCH_NATIVE_PIXMAP) {
            if (value != EGL_NONE)
                wishes[EGL_SURFACE_TYPE] = EGL_PIXMAP_BIT;
        } else if (wishes.contains(name) && is_valid_wish(name, value)) {
            wishes[name] = value;
        } else {
            fail(EGL_BAD_ATTRIBUTE, "configs have no such attribute or value");
        }
    }
    if (!(wishes[EGL_SURFACE_TYPE] & EGL_WINDOW_BIT))
        wishes[EGL_NATIVE_VISUAL_TYPE] = kDontCare;
    return wishes;
}

void return_configs(std::span<const Config* const> found, EGLConfig* configs, EGLint capacity,
                    EGLint& count) {
    count = configs ? std::clamp<EGLint>(capacity, 0, found.size()) : found.size();
    for (EGLint index = 0; configs && index < count; ++index)
        configs[index] = const_cast<Config*>(found[index]);
}

} // namespace

EGLBoolean api::GetConfigs(EGLDisplay handle, EGLConfig* configs, EGLint capacity, EGLint* count) {
    const LockedDisplay display(handle);
    std::vector<const Config*> all;
    for (const Config& config : display->configs)
        all.push_back(&config);
    return_configs(all, configs, capacity, result_at(count));
    return EGL_TRUE;
}

EGLBoolean api::ChooseConfig(EGLDisplay handle, const EGLint* attributes, EGLConfig* configs, EGLint capacity,
                             EGLint* count) {
    const LockedDisplay display(handle);
    EGLint& result = result_at(count);
    const Wishes wishes = read_wishes(attributes);
    // Section 3.4.1.2, less the attributes in which our configs do not differ.
    const auto rank = [&](const Config& config) {
        return ConfigTable::Rank{
            config.is_float(),
            -kTable.wanted_bits(config, wishes,
                                {EGL_RED_SIZE, EGL_GREEN_SIZE, EGL_BLUE_SIZE, EGL_ALPHA_SIZE}),
            config.color_bits(),
            config.samples(),
            config.depth_bits(),
            config.stencil_bits()};
    };
    return_configs(kTable.choose(display->configs, wishes, rank), configs, capacity, result);
    return EGL_TRUE;
}

EGLBoolean api::GetConfigAttrib(EGLDisplay handle, EGLConfig config, EGLint name, EGLint* value) {
    const LockedDisplay display(handle);
    const std::optional<int> found = kTable.get(display->config(config), name);
    if (!found)
        fail(EGL_BAD_ATTRIBUTE, "configs have no such attribute");
    result_at(value) = *found;
    return EGL_TRUE;
}

} // namespace tepui::egl
