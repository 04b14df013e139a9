#include "gl_winsys/attribute_list.h"

#include "glx/server.h"

#include <algorithm>
#include <cstring>

namespace tepui::glx {

namespace {

using namespace gl_winsys;
using enum Match;

int drawable_type(const Config& config) {
    return GLX_PBUFFER_BIT | (config.visual ? GLX_WINDOW_BIT | GLX_PIXMAP_BIT : 0);
}

int has_visual(const Config& config) {
    return config.visual != 0;
}

int visual_type(const Config& config) {
    return config.visual ? GLX_TRUE_COLOR : GLX_NONE;
}

int binds_with_alpha(const Config& config) {
    return config.has_pixmaps && config.alpha_bits();
}

int texture_targets(const Config& config) {
    return config.has_pixmaps ? GLX_TEXTURE_2D_BIT_EXT | GLX_TEXTURE_RECTANGLE_BIT_EXT : 0;
}

// A surface gets its accumulation buffer when that is first used.
constexpr int kAccumulationBits = 16;

// GLX 1.4, tables 3.1, 3.4 and 3.7.
constexpr ConfigAttribute kAttributes[] = {
    {GLX_ACCUM_ALPHA_SIZE, AtLeast, 0, always<kAccumulationBits>},
    {GLX_ACCUM_BLUE_SIZE, AtLeast, 0, always<kAccumulationBits>},
    {GLX_ACCUM_GREEN_SIZE, AtLeast, 0, always<kAccumulationBits>},
    {GLX_ACCUM_RED_SIZE, AtLeast, 0, always<kAccumulationBits>},
    {GLX_ALPHA_SIZE, AtLeast, 0, from<&Config::alpha_bits>},
    {GLX_AUX_BUFFERS, AtLeast, 0, always<0>},
    {GLX_BIND_TO_MIPMAP_TEXTURE_EXT, Exact, kDontCare, always<False>},
    {GLX_BIND_TO_TEXTURE_RGB_EXT, Exact, kDontCare, has_visual},
    {GLX_BIND_TO_TEXTURE_RGBA_EXT, Exact, kDontCare, binds_with_alpha},
    {GLX_BIND_TO_TEXTURE_TARGETS_EXT, Mask, kDontCare, texture_targets},
    {GLX_BLUE_SIZE, AtLeast, 0, from<&Config::blue_bits>},
    {GLX_BUFFER_SIZE, AtLeast, 0, from<&Config::color_bits>},
    {GLX_CONFIG_CAVEAT, Exact, kDontCare, always<GLX_NONE>},
    {GLX_DEPTH_SIZE, AtLeast, 0, from<&Config::depth_bits>},
    {GLX_DOUBLEBUFFER, Exact, kDontCare, from<&Config::double_buffered>},
    {GLX_DRAWABLE_TYPE, Mask, GLX_WINDOW_BIT, drawable_type},
    {GLX_FBCONFIG_ID, Exact, kDontCare, from<&Config::id>},
    {GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB, Exact, kDontCare, from<&Config::is_srgb>},
    {GLX_GREEN_SIZE, AtLeast, 0, from<&Config::green_bits>},
    {GLX_LEVEL, Exact, 0, always<0>},
    {GLX_MAX_PBUFFER_HEIGHT, Ignore, 0, from<&Config::max_size>},
    {GLX_MAX_PBUFFER_PIXELS, Ignore, 0, from<&Config::max_pixels>},
    {GLX_MAX_PBUFFER_WIDTH, Ignore, 0, from<&Config::max_size>},
    {GLX_RED_SIZE, AtLeast, 0, from<&Config::red_bits>},
    {GLX_RENDER_TYPE, Mask, GLX_RGBA_BIT, always<GLX_RGBA_BIT>},
    {GLX_RGBA, Ignore, 0, always<True>},
    {GLX_SAMPLE_BUFFERS, AtLeast, 0, from<&Config::sample_buffers>},
    {GLX_SAMPLES, AtLeast, 0, from<&Config::samples>},
    {GLX_SCREEN, Ignore, 0, from<&Config::screen>},
    {GLX_STENCIL_SIZE, AtLeast, 0, from<&Config::stencil_bits>},
    {GLX_STEREO, Exact, False, always<False>},
    {GLX_TRANSPARENT_TYPE, Exact, GLX_NONE, always<GLX_NONE>},
    {GLX_USE_GL, Ignore, 0, always<True>},
    {GLX_VISUAL_ID, Ignore, 0, from<&Config::visual>},
    {GLX_X_RENDERABLE, Exact, kDontCare, has_visual},
    {GLX_X_VISUAL_TYPE, Exact, kDontCare, visual_type},
    {GLX_Y_INVERTED_EXT, Exact, kDontCare, always<True>},
    // These count only for transparent configs, of which there are none.
    {GLX_TRANSPARENT_ALPHA_VALUE, Ignore, kDontCare, always<0>},
    {GLX_TRANSPARENT_BLUE_VALUE, Ignore, kDontCare, always<0>},
    {GLX_TRANSPARENT_GREEN_VALUE, Ignore, kDontCare, always<0>},
    {GLX_TRANSPARENT_INDEX_VALUE, Ignore, kDontCare, always<0>},
    {GLX_TRANSPARENT_RED_VALUE, Ignore, kDontCare, always<0>},
};

constexpr ConfigTable kTable(kAttributes, GLX_FBCONFIG_ID);

// Applications turn off the features of extensions without checking that we have those.
bool add_wish(Wishes& wishes, int name, int value) {
    if (!wishes.contains(name))
        return value == 0 || value == kDontCare;
    wishes[name] = value;
    return true;
}

// In this list the boolean attributes have no value, and are false if absent.
std::optional<Wishes> read_visual_wishes(const int* list) {
    Wishes wishes = kTable.default_wishes();
    wishes[GLX_DOUBLEBUFFER] = False;
    while (list && *list != None) {
        const int name = *list++;
        const bool is_flag =
            name == GLX_USE_GL || name == GLX_RGBA || name == GLX_DOUBLEBUFFER || name == GLX_STEREO;
        if (!add_wish(wishes, name, is_flag ? True : *list++))
            return {};
    }
    if (!wishes[GLX_RGBA])
        return {};
    // It is the size of a colour index.
    wishes[GLX_BUFFER_SIZE] = kDontCare;
    return wishes;
}

std::optional<Wishes> read_config_wishes(const int* list) {
    Wishes wishes = kTable.default_wishes();
    for (const auto& [name, value] : read_attribute_list(list, None)) {
        if (!add_wish(wishes, name, value))
            return {};
    }
    if (!(wishes[GLX_DRAWABLE_TYPE] & GLX_WINDOW_BIT) || wishes[GLX_X_RENDERABLE] == False)
        wishes[GLX_X_VISUAL_TYPE] = kDontCare;
    return wishes;
}

// Section 3.3.3, less the attributes in which our configs do not differ.
std::vector<const Config*> choose(const Screen& screen, const std::optional<Wishes>& wishes) {
    if (!wishes)
        return {};
    return kTable.choose(screen.configs, *wishes, [&](const Config& config) {
        const bool has_unwanted_depth = wishes->at(GLX_DEPTH_SIZE) == 0 && config.depth_bits();
        return ConfigTable::Rank{
            -kTable.wanted_bits(config, *wishes,
                                {GLX_RED_SIZE, GLX_GREEN_SIZE, GLX_BLUE_SIZE, GLX_ALPHA_SIZE}),
            config.color_bits(),
            config.double_buffered(),
            config.samples(),
            has_unwanted_depth,
            -config.depth_bits(),
            config.stencil_bits()};
    });
}

XVisualInfo* visual_info(Display* display, const Config& config) {
    XVisualInfo wanted = {.visualid = config.visual, .screen = config.screen};
    int count = 0;
    return XGetVisualInfo(display, VisualIDMask | VisualScreenMask, &wanted, &count);
}

// The application frees the array with XFree.
GLXFBConfig* return_configs(std::span<const Config* const> configs, int* count) {
    auto* array = configs.empty() ? nullptr : static_cast<GLXFBConfig*>(std::malloc(configs.size_bytes()));
    if (array)
        std::memcpy(array, configs.data(), configs.size_bytes());
    *count = array ? configs.size() : 0;
    return array;
}

int return_attribute(const Config& config, int name, int* value) {
    const std::optional<int> found = kTable.get(config, name);
    if (!found)
        return GLX_BAD_ATTRIBUTE;
    *value = *found;
    return Success;
}

} // namespace

XVisualInfo* api::ChooseVisual(Display* display, int screen_number, int* attributes) {
    const LockedServer server(display);
    const Screen& screen = server->screen(screen_number);
    for (const Config* config : choose(screen, read_visual_wishes(attributes))) {
        if (config->visual && !config->is_translucent && screen.by_visual.at(config->visual) == config)
            return visual_info(display, *config);
    }
    return nullptr;
}

int api::GetConfig(Display* display, XVisualInfo* visual, int name, int* value) {
    const LockedServer server(display);
    if (const Config* config = server->find_config(visual))
        return return_attribute(*config, name, value);
    if (name != GLX_USE_GL)
        return GLX_BAD_VISUAL;
    *value = False;
    return Success;
}

GLXFBConfig* api::GetFBConfigs(Display* display, int screen, int* count) {
    const LockedServer server(display);
    std::vector<const Config*> all;
    for (const Config& config : server->screen(screen).configs)
        all.push_back(&config);
    return return_configs(all, count);
}

GLXFBConfig* api::ChooseFBConfig(Display* display, int screen, const int* attributes, int* count) {
    const LockedServer server(display);
    return return_configs(choose(server->screen(screen), read_config_wishes(attributes)), count);
}

int api::GetFBConfigAttrib(Display* display, GLXFBConfig handle, int name, int* value) {
    const LockedServer server(display);
    const Config* config = server->find_config(handle);
    return config ? return_attribute(*config, name, value) : GLX_BAD_VISUAL;
}

XVisualInfo* api::GetVisualFromFBConfig(Display* display, GLXFBConfig handle) {
    const LockedServer server(display);
    const Config* config = server->find_config(handle);
    return config && config->visual ? visual_info(display, *config) : nullptr;
}

} // namespace tepui::glx
