#include "gl/context/context.h"
#include "util/bits.h"

#include <cmath>

namespace tepui::gl {
namespace {

float dot(const Vec4& left, const Vec4& right) {
    return left[0] * right[0] + left[1] * right[1] + left[2] * right[2] + left[3] * right[3];
}

bool is_visible(const State& state, const Vec4& eye, const Vec4& clip) {
    for (const unsigned plane : SetBits(state.clip_planes())) {
        if (dot(state.transform.clip_planes[plane], eye) < 0)
            return false;
    }
    const auto [x, y, z, w] = clip;
    return w > 0 && std::abs(x) <= w && std::abs(y) <= w && (std::abs(z) <= w || state.has(Cap::DepthClamp));
}

void set_position(State& state, float x, float y, float depth, float w, float eye_distance) {
    const auto& current = state.current.attributes;
    RasterPosition& raster = state.current.raster;
    raster.valid = true;
    raster.window = {x, y, std::lerp(state.viewport.near, state.viewport.far, saturate(depth)), w};
    raster.distance =
        state.fog.coordinate_source == GL_FOG_COORD ? current[kFogCoordAttribute][0] : eye_distance;
    raster.color = saturate(current[kColorAttribute]);
    raster.secondary_color = saturate(current[kSecondaryColorAttribute]);
    for (unsigned unit = 0; unit < kMaxTextureCoords; ++unit)
        raster.texture_coords[unit] = current[kFirstTexCoordAttribute + unit];
}

} // namespace

void api::RasterPos4f(Context& context, GLfloat x, GLfloat y, GLfloat z, GLfloat w) {
    State& state = context.state;
    const Vec4 eye = transform(context.matrices.modelview.top, {x, y, z, w});
    const Vec4 clip = transform(context.matrices.projection.top, eye);
    state.current.raster.valid = is_visible(state, eye, clip);
    if (!state.current.raster.valid)
        return;
    const auto across = [&](unsigned axis, GLint start, GLsizei size) {
        return static_cast<float>(start + size * (0.5 * clip[axis] / clip[3] + 0.5));
    };
    const Box& box = state.viewport.box;
    set_position(state, across(0, box.x, box.width), across(1, box.y, box.height), across(2, 0, 1), clip[3],
                 std::hypot(eye[0], eye[1], eye[2]));
    for (unsigned unit = 0; unit < kMaxTextureCoords; ++unit) {
        Vec4& coords = state.current.raster.texture_coords[unit];
        coords = transform(context.matrices.texture[unit].top, coords);
    }
}

void api::WindowPos3f(Context& context, GLfloat x, GLfloat y, GLfloat z) {
    set_position(context.state, x, y, z, 1, 0);
}

} // namespace tepui::gl
