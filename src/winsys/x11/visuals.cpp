#include "winsys/x11/visuals.h"

#include <algorithm>
#include <span>
#include <xcb/xcb.h>

namespace tepui::winsys::x11 {

namespace {

struct Visual {
    uint32_t id = 0;
    uint8_t depth = 0;
};

// Whether the server's images of this depth are B8G8R8A8 or B8G8R8X8 in memory.
bool has_our_layout(const xcb_setup_t* setup, uint8_t depth) {
    const std::span formats(xcb_setup_pixmap_formats(setup), xcb_setup_pixmap_formats_length(setup));
    return (depth == kOpaqueDepth || depth == kTranslucentDepth) &&
           setup->image_byte_order == XCB_IMAGE_ORDER_LSB_FIRST &&
           std::ranges::any_of(formats, [depth](const xcb_format_t& format) {
               return format.depth == depth && format.bits_per_pixel == 8 * kPixelBytes;
           });
}

bool has_our_channels(const xcb_visualtype_t& visual) {
    return visual.red_mask == 0xff0000 && visual.green_mask == 0xff00 && visual.blue_mask == 0xff;
}

std::vector<Visual> find_visuals(xcb_connection_t* connection, int screen_number, xcb_visual_class_t kind) {
    std::vector<Visual> visuals;
    const xcb_setup_t* setup = xcb_get_setup(connection);
    if (!setup || screen_number < 0 || screen_number >= setup->roots_len)
        return visuals;
    xcb_screen_iterator_t screen = xcb_setup_roots_iterator(setup);
    while (screen_number--)
        xcb_screen_next(&screen);
    for (auto depth = xcb_screen_allowed_depths_iterator(screen.data); depth.rem; xcb_depth_next(&depth)) {
        if (!has_our_layout(setup, depth.data->depth))
            continue;
        for (const xcb_visualtype_t& visual :
             std::span(xcb_depth_visuals(depth.data), depth.data->visuals_len)) {
            if (visual._class == kind && has_our_channels(visual))
                visuals.push_back({visual.visual_id, depth.data->depth});
        }
    }
    std::stable_partition(visuals.begin(), visuals.end(),
                          [&](Visual visual) { return visual.id == screen.data->root_visual; });
    return visuals;
}

} // namespace

Visuals presentable_visuals(xcb_connection_t* connection, int screen_number) {
    Visuals visuals = {.opaque_takes_alpha = true};
    for (const Visual& visual : find_visuals(connection, screen_number, XCB_VISUAL_CLASS_TRUE_COLOR))
        (visual.depth == kOpaqueDepth ? visuals.opaque : visuals.translucent).push_back(visual.id);
    return visuals;
}

// SDL gives its windows a DirectColor visual, for the gamma ramp. Their pixels are the same.
bool is_presentable(xcb_connection_t* connection, uint32_t visual) {
    const xcb_setup_t* setup = xcb_get_setup(connection);
    for (int screen = 0; setup && screen < setup->roots_len; ++screen) {
        for (const auto kind : {XCB_VISUAL_CLASS_TRUE_COLOR, XCB_VISUAL_CLASS_DIRECT_COLOR}) {
            if (std::ranges::count(find_visuals(connection, screen, kind), visual, &Visual::id))
                return true;
        }
    }
    return false;
}

} // namespace tepui::winsys::x11
