#include "gl/context/context.h"
#include "gl/fixed/color_clamp.h"
#include "gl/fixed/host_vertex.h"
#include "gl/fixed/render_mode.h"

#include <algorithm>
#include <cmath>

namespace tepui::gl {

void api::RasterPos4f(Context& context, GLfloat x, GLfloat y, GLfloat z, GLfloat w) {
    const State& state = context.state;
    const auto fetch = [&](unsigned attribute, uint32_t) {
        return attribute == 0 ? Vec4{x, y, z, w} : state.current.attributes[attribute];
    };
    const HostVertex vertex = transform_vertices(context, std::array{0u}, false, fetch)[0];
    RasterPosition& raster = context.state.current.raster;
    raster.valid = is_inside(state, vertex);
    if (!raster.valid)
        return;
    raster = {true,
              window_position(state, vertex.clip),
              vertex.fog,
              vertex.colors[0],
              vertex.secondary_color,
              vertex.texture_coords};
    report_raster_position(context, GL_POINT_TOKEN);
}

void api::WindowPos4fMESA(Context& context, GLfloat x, GLfloat y, GLfloat z, GLfloat w) {
    State& state = context.state;
    const auto& current = state.current.attributes;
    const auto color = [&](unsigned attribute) {
        return clamps_vertex_colors(context) ? saturate(current[attribute]) : current[attribute];
    };
    RasterPosition& raster = state.current.raster;
    raster = {.window = {x, y, std::lerp(state.viewports[0].near, state.viewports[0].far, saturate(z)), w},
              .distance = state.fog.coordinate_source == GL_FOG_COORD ? current[kFogCoordAttribute][0] : 0,
              .color = color(kColorAttribute),
              .secondary_color = color(kSecondaryColorAttribute)};
    std::copy_n(&current[kFirstTexCoordAttribute], kMaxTextureCoords, raster.texture_coords.begin());
    report_raster_position(context, GL_POINT_TOKEN);
}

void api::WindowPos3f(Context& context, GLfloat x, GLfloat y, GLfloat z) {
    WindowPos4fMESA(context, x, y, z, 1);
}

} // namespace tepui::gl
