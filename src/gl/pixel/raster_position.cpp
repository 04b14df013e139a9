#include "gl/context/context.h"
#include "gl/fixed/host_vertex.h"
#include "gl/fixed/render_mode.h"

#include <algorithm>
#include <cmath>

namespace tepui::gl {
namespace {

RasterPosition with_current_values(const State& state, const Vec4& window, float eye_distance) {
    const auto& current = state.current.attributes;
    const bool has_fog_coord = state.fog.coordinate_source == GL_FOG_COORD;
    RasterPosition raster{.window = window,
                          .distance = has_fog_coord ? current[kFogCoordAttribute][0] : eye_distance,
                          .color = saturate(current[kColorAttribute]),
                          .secondary_color = saturate(current[kSecondaryColorAttribute])};
    std::copy_n(&current[kFirstTexCoordAttribute], kMaxTextureCoords, raster.texture_coords.begin());
    return raster;
}

} // namespace

void api::RasterPos4f(Context& context, GLfloat x, GLfloat y, GLfloat z, GLfloat w) {
    const State& state = context.state;
    RasterPosition& raster = context.state.current.raster;
    VertexAttributes attributes = state.current.attributes;
    attributes[kPositionAttribute] = {x, y, z, w};
    const HostVertex vertex = transform_vertex(context, attributes);
    raster.valid = is_inside(state, vertex);
    if (!raster.valid)
        return;
    raster = with_current_values(state, window_position(state, vertex.clip),
                                 std::hypot(vertex.eye[0], vertex.eye[1], vertex.eye[2]));
    raster.color = vertex.color;
    for (unsigned unit = 0; unit < kMaxTextureCoords; ++unit)
        raster.texture_coords[unit] =
            transform(context.matrices.texture[unit].top, raster.texture_coords[unit]);
    report_raster_position(context, GL_POINT_TOKEN);
}

void api::WindowPos3f(Context& context, GLfloat x, GLfloat y, GLfloat z) {
    State& state = context.state;
    const float depth = std::lerp(state.viewports[0].near, state.viewports[0].far, saturate(z));
    state.current.raster = with_current_values(state, {x, y, depth, 1}, 0);
    report_raster_position(context, GL_POINT_TOKEN);
}

} // namespace tepui::gl
