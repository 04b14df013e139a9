// Decides what is emulated. pieces.cpp takes the draws apart.

#include "gl/draw/emulation.h"

#include "gl/draw/draw.h"
#include "gl/fixed/compatibility.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

using enum hal::Feature;

bool device_has(const Context& context, hal::Feature feature) {
    return context.capabilities.features.has(feature);
}

// A culled face has the other's.
std::array<GLenum, 2> visible_modes(const State& state) {
    const auto [front, back] = state.polygon.modes;
    if (!state.has(Cap::CullFace))
        return {front, back};
    return state.polygon.cull_face == GL_FRONT ? std::array{back, back} : std::array{front, front};
}

bool uses_edge_flags(const Context& context) {
    return context.vertex_array->is_enabled(kEdgeFlagAttribute) ||
           context.state.current.attributes[kEdgeFlagAttribute][0] == 0;
}

bool is_multisampled(const Context& context) {
    return context.draw.samples > 1 && context.state.has(Cap::Multisample);
}

// In the tier of GLES 2, fragment shaders may be too imprecise for it.
bool smooths_in_shaders(const Context& context) {
    return !device_has(context, LineStyles) && device_has(context, Integers);
}

} // namespace

bool may_emulate_raster(const Context& context) {
    return context.compatibility->piece.is_active ||
           (context.state.enabled.has_any({Cap::LineSmooth, Cap::PointSmooth}) &&
            smooths_in_shaders(context));
}

linker::RasterEmulation raster_emulation(const Context& context, GLenum form) {
    if (!may_emulate_raster(context))
        return {};
    if (const auto [front, back] = device_polygon_modes(context); form == GL_FILL && front == back)
        form = front;
    const Piece& piece = context.compatibility->piece;
    return {.smooth_points = form == GL_POINT && smooths_in_shaders(context) && smooths_points(context),
            .smooth_lines = form == GL_LINE && smooths_in_shaders(context) && smooths_lines(context),
            .line_stipple = piece.is_stippled,
            .back_facing = piece.is_back_facing,
            .given_colors = piece.has_colors};
}

std::array<GLenum, 2> device_polygon_modes(const Context& context) {
    if (context.compatibility->piece.is_active || !device_has(context, PolygonModes))
        return {GL_FILL, GL_FILL};
    const std::array<GLenum, 2> modes = visible_modes(context.state);
    return device_has(context, Polygons) ? modes : std::array{modes[0], modes[0]};
}

bool smooths_points(const Context& context) {
    return context.state.has(Cap::PointSmooth) && !context.state.has(Cap::PointSprite) &&
           !is_multisampled(context);
}

bool smooths_lines(const Context& context) {
    return context.state.has(Cap::LineSmooth) && !is_multisampled(context);
}

bool may_need_pieces(const Context& context) {
    return !device_has(context, Polygons) &&
           visible_modes(context.state) != std::array<GLenum, 2>{GL_FILL, GL_FILL};
}

// The device's own mode is only for lines: its points are no sprites.
bool needs_pieces(const Context& context, GLenum mode) {
    const State& state = context.state;
    const bool stipples = state.has(Cap::LineStipple) && !device_has(context, LineStipple);
    if (state.has(Cap::RasterizerDiscard) || mode > GL_POLYGON)
        return false;
    if (const GLenum form = kPrimitiveModes[mode].rasterized_as; form != GL_FILL)
        return form == GL_LINE && stipples;
    if (!may_need_pieces(context))
        return false;
    return !device_has(context, PolygonModes) ||
           visible_modes(state) != std::array<GLenum, 2>{GL_LINE, GL_LINE} || stipples || mode >= GL_QUADS ||
           uses_edge_flags(context);
}

bool needs_list(const Context& context, GLenum mode, GLenum index_type) {
    if (kPrimitiveModes[mode].primitive == GL_QUADS && !device_has(context, Polygons))
        return true;
    if (index_type == GL_NONE || device_has(context, AnyRestartIndex))
        return false;
    const uint8_t size = index_size_of(index_type);
    return restart_index(context.state, size).value_or(UINT32_MAX) < low_bits(8 * size);
}

} // namespace tepui::gl
