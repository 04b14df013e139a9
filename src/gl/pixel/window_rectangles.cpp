#include "gl/pixel/window_rectangles.h"

#include "gl/framebuffer/targets.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

constexpr Caps kCapsOfGeometry{Cap::CullFace,          Cap::Lighting,      Cap::ColorMaterial,
                               Cap::PolygonOffsetFill, Cap::PolygonSmooth, Cap::PolygonStipple};

} // namespace

WindowRectangles::WindowRectangles(Context& context)
    : context_(context), dirty_(context, DirtyFlags::all()), state_(context.state, context.state),
      matrices_(context.matrices, {}), program_(context.programs.current, nullptr) {
    const hal::Rect area = draw_targets(context).area;
    State& state = context.state;
    state.enabled.bits &=
        ~(kCapsOfGeometry.bits | low_bits(kMaxClipPlanes) << static_cast<unsigned>(Cap::ClipPlane0));
    state.enabled.set(Cap::DepthClamp);
    state.polygon = {};
    state.transform = {.matrix_mode = GL_PROJECTION};
    state.viewports[0] = {{0, 0, static_cast<float>(area.width), static_cast<float>(area.height)}};
    state.fog.coordinate_source = GL_FOG_COORD;
    api::Ortho(context, 0, std::max(area.width, 1u), 0, std::max(area.height, 1u), 0, -1);

    const RasterPosition& raster = state.current.raster;
    state.current.attributes[kColorAttribute] = raster.color;
    state.current.attributes[kSecondaryColorAttribute] = raster.secondary_color;
    state.current.attributes[kFogCoordAttribute][0] = raster.distance;
    for (unsigned unit = 0; unit < kMaxTextureCoords; ++unit) {
        state.current.attributes[kFirstTexCoordAttribute + unit] = raster.texture_coords[unit];
        state.texture.units[unit].generation.enabled = {};
    }
}

void WindowRectangles::add(float left, float bottom, float right, float top, float depth,
                           const float* texture_size) {
    if (!std::exchange(begun_, true))
        api::Begin(context_, GL_QUADS);
    for (const auto& [is_right, is_top] :
         {std::pair{false, false}, {true, false}, {true, true}, {false, true}}) {
        if (texture_size)
            api::TexCoord4f(context_, is_right ? texture_size[0] : 0, is_top ? texture_size[1] : 0, 0, 1);
        api::Vertex4f(context_, is_right ? right : left, is_top ? top : bottom, depth, 1);
    }
}

void WindowRectangles::draw() {
    if (std::exchange(begun_, false))
        api::End(context_);
}

} // namespace tepui::gl
