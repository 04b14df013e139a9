#include "gl/pixel/window_rectangles.h"

#include "gl/fixed/compatibility.h"
#include "gl/framebuffer/targets.h"

namespace tepui::gl {
namespace {

constexpr Caps kCapsOfGeometry{Cap::CullFace,          Cap::DepthClamp,    Cap::Lighting,
                               Cap::PolygonOffsetFill, Cap::PolygonSmooth, Cap::PolygonStipple};
constexpr DirtyFlags kChangedState{Dirty::Program,  Dirty::FixedFunction, Dirty::BuiltinUniforms,
                                   Dirty::Textures, Dirty::VertexArrays,  Dirty::Viewport,
                                   Dirty::Raster,   Dirty::Multisample,   Dirty::DepthStencil,
                                   Dirty::Blend,    Dirty::Query};
constexpr uint32_t kFullBatch = 1 << 16;

} // namespace

WindowRectangles::WindowRectangles(Context& context, const RasterPosition& raster)
    : context_(context), area_(draw_targets(context).area), dirty_(context, kChangedState),
      state_(context.state, context.state),
      drawing_(context.compatibility->pixel_drawing, {.is_active = true}),
      is_internal_(context.draw.is_internal, true) {
    State& state = context.state;
    state.enabled.bits &=
        ~(kCapsOfGeometry.bits | low_bits(kMaxClipPlanes) << static_cast<unsigned>(Cap::ClipPlane0));
    state.polygon = {};
    state.transform.clip_origin = GL_LOWER_LEFT;
    state.transform.clip_depth_mode = GL_ZERO_TO_ONE;
    state.viewports[0] = {{0, 0, static_cast<float>(area_.width), static_cast<float>(area_.height)}};

    auto& attributes = state.current.attributes;
    attributes[kColorAttribute] = raster.color;
    attributes[kSecondaryColorAttribute] = raster.secondary_color;
    attributes[kFogCoordAttribute][0] = raster.distance;
    std::ranges::copy(raster.texture_coords, &attributes[kFirstTexCoordAttribute]);
}

void WindowRectangles::add(const WindowBox& box, float depth, std::span<const WindowBox> coordinates) {
    const auto to_clip = [](float position, uint32_t size) {
        return static_cast<float>(2.0 * position / size - 1);
    };
    for (const auto& [x, y] : {std::pair{&WindowBox::left, &WindowBox::bottom},
                               {&WindowBox::right, &WindowBox::bottom},
                               {&WindowBox::right, &WindowBox::top},
                               {&WindowBox::left, &WindowBox::top}}) {
        for (unsigned unit = 0; unit < coordinates.size(); ++unit) {
            const Vec4 value{coordinates[unit].*x, coordinates[unit].*y, 0, 1};
            Vec4& current = context_.state.current.attributes[kFirstTexCoordAttribute + unit];
            batch_.change(kFirstTexCoordAttribute + unit, std::exchange(current, value), value);
        }
        batch_.add_vertex({to_clip(box.*x, area_.width), to_clip(box.*y, area_.height), depth, 1});
    }
    if (batch_.size() >= kFullBatch)
        draw();
}

void WindowRectangles::draw() {
    const Run quads{GL_QUADS, 0, batch_.size()};
    const auto address = [&](unsigned attribute) -> const void* { return batch_.values(attribute).data(); };
    if (quads.count > 0)
        draw_batch(context_, {nullptr, batch_.attributes(), address, nullptr}, {&quads, 1});
    batch_.clear();
}

void WindowRectangles::bypass_fragment_operations() {
    State& state = context_.state;
    state.enabled = state.enabled & Cap::RasterizerDiscard;
    state.color.write_masks = {};
    state.texture.units = {};
    program_.emplace(context_.programs.current, nullptr);
    pipeline_.emplace(context_.programs.pipeline, nullptr);
}

} // namespace tepui::gl
