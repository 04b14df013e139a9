#pragma once

#include "gl/context/scoped.h"
#include "gl/vertex/batch.h"

namespace tepui::gl {

// The unit whose rectangle texture gives the fragments of glDrawPixels their colour.
constexpr unsigned kPixelTextureUnit = kMaxTextureUnits - 1;

// What the choice of shaders must know.
struct PixelDrawing {
    bool is_active = false;  // vertices are in clip coordinates, and pass through
    bool has_colors = false; // from kPixelTextureUnit
    Vec4 mapping{};          // the scale and then the offset from window coordinates to its texels
};

struct WindowBox {
    float left, bottom, right, top;
};

// While it lives, it draws rectangles in window coordinates, whose fragments get the attributes of a raster
// position. What happens to those is up to the application's state, which the caller may change meanwhile.
class WindowRectangles {
public:
    // Throws unless the framebuffer is complete.
    WindowRectangles(Context& context, const RasterPosition& raster);

    // `coordinates` has a box of texture coordinates for each of the first units.
    void add(const WindowBox& box, float depth, std::span<const WindowBox> coordinates = {});
    void draw();
    // Only depth and stencil are written from now on, whatever the tests and the shaders would say.
    void bypass_fragment_operations();

private:
    Context& context_;
    const hal::Rect area_;
    const ScopedDirty dirty_;
    const ScopedValue<State> state_;
    const ScopedValue<PixelDrawing> drawing_;
    const ScopedValue<bool> is_internal_;
    std::optional<ScopedValue<Ref<Object>>> program_;
    std::optional<ScopedValue<Ref<Object>>> pipeline_;
    VertexBatch batch_;
};

} // namespace tepui::gl
