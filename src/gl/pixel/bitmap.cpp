
#include "gl/framebuffer/framebuffer.h"
#include "gl/pixel/draw_pixels.h"
#include "gl/pixel/window_rectangles.h"
#include "gl/texture/specification.h"

#include <algorithm>
#include <cmath>

namespace tepui::gl {
namespace {

constexpr uint32_t kStippleSize = 32;
// A raster position that should be whole may have come out just below.
constexpr float kRoundingSlack = 1.0f / 4096;

ClientFormat bitmap_format() {
    return client_format(GL_COLOR_INDEX, GL_BITMAP);
}

// A rectangle for each run of set bits.
void draw_bitmap(Context& context, const ClientPixels& bitmap, float left, float bottom, float depth) {
    WindowRectangles rectangles(context, context.state.current.raster);
    std::vector<uint32_t> bits(bitmap.extent.width);
    for (uint32_t row = 0; row < bitmap.extent.height; ++row) {
        bitmap.read_indices(bitmap.row(row), bits.data());
        const float y = bottom + static_cast<float>(row);
        for (auto start = std::ranges::find(bits, 1); start != bits.end();) {
            const auto end = std::find(start, bits.end(), 0);
            rectangles.add({left + static_cast<float>(start - bits.begin()), y,
                            left + static_cast<float>(end - bits.begin()), y + 1},
                           depth);
            start = std::find(end, bits.end(), 1);
        }
    }
    rectangles.draw();
}

} // namespace

void api::Bitmap(Context& context, GLsizei width, GLsizei height, GLfloat origin_x, GLfloat origin_y,
                 GLfloat move_x, GLfloat move_y, const GLubyte* data) {
    const ClientPixels bitmap =
        pixels_to_unpack(context, bitmap_format(), Size{width, height}.checked(), 2, data);
    check_complete(context, *context.draw_framebuffer);
    RasterPosition& raster = context.state.current.raster;
    if (!raster.valid)
        return;
    const auto [x, y, depth, w] = raster.window;
    if (should_draw_pixels(context, GL_BITMAP_TOKEN) && bitmap.data && width > 0 && height > 0)
        draw_bitmap(context, bitmap, std::floor(x - origin_x + kRoundingSlack),
                    std::floor(y - origin_y + kRoundingSlack), depth);
    raster.window = {x + move_x, y + move_y, depth, w};
}

void api::PolygonStipple(Context& context, const GLubyte* data) {
    const ClientPixels pattern =
        pixels_to_unpack(context, bitmap_format(), {kStippleSize, kStippleSize}, 2, data);
    for (uint32_t y = 0; pattern.data && y < kStippleSize; ++y) {
        std::array<uint32_t, kStippleSize> bits;
        pattern.read_indices(pattern.row(y), bits.data());
        uint32_t row = 0;
        for (uint32_t x = 0; x < kStippleSize; ++x)
            row |= bits[x] << x;
        context.update(context.state.polygon_stipple[y], row, Dirty::BuiltinUniforms);
    }
}

void api::GetPolygonStipple(Context& context, GLubyte* data) {
    GetnPolygonStipple(context, INT32_MAX, data);
}

void api::GetnPolygonStipple(Context& context, GLsizei capacity, GLubyte* data) {
    const ClientPixels pattern =
        pixels_to_pack(context, bitmap_format(), {kStippleSize, kStippleSize}, 2, data, capacity);
    for (uint32_t y = 0; pattern.data && y < kStippleSize; ++y) {
        std::array<uint32_t, kStippleSize> bits;
        for (uint32_t x = 0; x < kStippleSize; ++x)
            bits[x] = context.state.polygon_stipple[y] >> x;
        pattern.write_indices(pattern.row(y), bits.data());
    }
}

} // namespace tepui::gl
