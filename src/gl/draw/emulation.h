#pragma once

#include "gl/dispatch/types.h"
#include "gl/state/state.h"
#include "linker/fixed_operations.h"

// The rasterisation that a device lacks. Shaders smooth lines and points. For outlines and stipple, the host
// takes a draw apart into pieces. Quads and polygons become one list.
namespace tepui::gl {

class Context;
struct DrawCall;

// What the points, lines or triangles of a piece have in common.
struct Piece {
    bool is_active = false;
    GLenum mode = GL_POINTS;
    bool is_back_facing = false;
    bool is_stippled = false;
    bool has_colors = false;
    std::array<Vec4, 2> colors{}; // primary and secondary
    // A pixel's place in the pattern's period is the fraction of (dot(pixel, xy) + z) * w.
    Vec4 stipple_counter{};
    float depth_offset = 0;

    bool operator==(const Piece&) const = default;
};

// A quick test, without which the next gives nothing.
bool may_emulate_raster(const Context& context);
// `form` is GL_POINT, GL_LINE or GL_FILL, before the polygon mode.
linker::RasterEmulation raster_emulation(const Context& context, GLenum form);
// By face, as the device is to draw them.
std::array<GLenum, 2> device_polygon_modes(const Context& context);
// Multisampling takes the place of smoothing.
bool smooths_points(const Context& context);
bool smooths_lines(const Context& context);

// Whether that can depend on the edge flag, which no dirty flag tracks.
bool may_need_pieces(const Context& context);
bool needs_pieces(const Context& context, GLenum mode);
// `index_type` is GL_NONE for a draw without indices.
bool needs_list(const Context& context, GLenum mode, GLenum index_type);
// These two take a draw that is prepared.
void draw_in_pieces(Context& context, const DrawCall& call);
void draw_as_list(Context& context, const DrawCall& call);

} // namespace tepui::gl
