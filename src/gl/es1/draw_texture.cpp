#include "gl/pixel/window_rectangles.h"
#include "gl/texture/texture.h"

#include <cmath>

namespace tepui::gl {
namespace {

WindowBox cropped_coordinates(const Texture& texture) {
    const hal::Extent3D& extent = texture.base_image().extent;
    const auto [x, y, width, height] = texture.parameters.crop_rectangle;
    const auto fraction = [](double texels, uint32_t size) {
        return size ? static_cast<float>(texels / size) : 0;
    };
    return {fraction(x, extent.width), fraction(y, extent.height),
            fraction(double{1} * x + width, extent.width), fraction(double{1} * y + height, extent.height)};
}

} // namespace

void api::DrawTexfOES(Context& context, GLfloat x, GLfloat y, GLfloat z, GLfloat width, GLfloat height) {
    if (!(width > 0 && height > 0))
        invalid_value("the size is %g x %g, and must be above zero", width, height);
    const State& state = context.state;
    std::array<WindowBox, kMaxTextureCoords> coordinates;
    for (unsigned unit = 0; unit < coordinates.size(); ++unit)
        coordinates[unit] =
            cropped_coordinates(*context.texture_units[unit][static_cast<unsigned>(TextureTarget::D2)]);
    const float depth = std::lerp(state.viewports[0].near, state.viewports[0].far, saturate(z));
    WindowRectangles rectangles(context, {.color = state.current.attributes[kColorAttribute]});
    rectangles.add({x, y, x + width, y + height}, depth, coordinates);
    rectangles.draw();
}

} // namespace tepui::gl
