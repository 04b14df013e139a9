#include "gl/pixel/accumulation.h"

#include "gl/fixed/render_mode.h"
#include "gl/framebuffer/surface.h"
#include "gl/framebuffer/targets.h"
#include "gl/pixel/draw_pixels.h"
#include "gl/pixel/transfer.h"
#include "gl/pixel/window_rectangles.h"
#include "gl/query/condition.h"
#include "gl/state/value.h"

#include <cmath>

namespace tepui::gl {
namespace {

using hal::Aspect;

constexpr unsigned kAccumulationBits = 16; // what the configurations promise

// Calls `visit(sum, index)` for each value inside the box, which `index` counts by rows.
template <typename Visitor>
void for_each_sum(Context& context, const hal::Rect& box, Visitor visit) {
    const hal::Extent3D extent = context.draw_surface->describe_color().extent;
    std::vector<float>& sums = context.draw_surface->accumulation;
    sums.resize(size_t{4} * extent.width * extent.height);
    size_t index = 0;
    for (size_t y = box.y; y < box.y + box.height; ++y) {
        for (float& sum : std::span(sums).subspan(4 * (y * extent.width + box.x), size_t{4} * box.width))
            visit(sum, index++);
    }
}

hal::Rect affected_box(Context& context) {
    return scissored(context, draw_targets(context).area);
}

void draw_back(Context& context, const hal::Rect& box, const HostPixels& colors) {
    State& state = context.state;
    const auto write_masks = state.color.write_masks;
    WindowRectangles rectangles(context, state.current.raster);
    rectangles.bypass_fragment_operations();
    state.color = {};
    state.color.write_masks = write_masks;
    state.pixel = {};
    state.current.raster.window = {static_cast<float>(box.x), static_cast<float>(box.y), 0, 1};
    draw_color_pixels(context, rectangles, colors);
}

} // namespace

unsigned accumulation_bits(const Context& context) {
    return context.draw_framebuffer->is_default() && context.draw_surface ? kAccumulationBits : 0;
}

void clear_accumulation(Context& context) {
    const Vec4& value = context.state.clear_accumulation;
    // Many programs clear a buffer that they never use.
    if (accumulation_bits(context) && (value != Vec4{} || !context.draw_surface->accumulation.empty()))
        for_each_sum(context, affected_box(context),
                     [&](float& sum, size_t index) { sum = value[index % 4]; });
}

void api::ClearAccum(Context& context, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    const auto limited = [](float value) { return std::fmax(-1.0f, std::fmin(value, 1.0f)); };
    context.state.clear_accumulation = {limited(red), limited(green), limited(blue), limited(alpha)};
}

void api::Accum(Context& context, GLenum operation, GLfloat value) {
    in_range("operation", operation, GL_ACCUM, GL_ADD);
    if (!accumulation_bits(context))
        invalid_operation("the framebuffer has no accumulation buffer");
    if (context.draw_framebuffer != context.read_framebuffer || context.draw_surface != context.read_surface)
        invalid_operation("the framebuffers for drawing and for reading differ");
    const hal::Rect box = affected_box(context);
    if (box.width == 0 || box.height == 0 || !is_rendering(context) ||
        context.state.has(Cap::RasterizerDiscard) || !passes_render_condition(context))
        return;
    if (operation == GL_ADD || operation == GL_MULT)
        return for_each_sum(
            context, box, [&](float& sum, size_t) { sum = operation == GL_ADD ? sum + value : sum * value; });

    const HostPixels pixels(Aspect::Color, {box.width, box.height});
    auto* colors = reinterpret_cast<float*>(pixels.data);
    if (operation == GL_RETURN) {
        for_each_sum(context, box, [&](float sum, size_t index) { colors[index] = sum * value; });
        return draw_back(context, box, pixels);
    }
    download(context, image_to_read(context, Aspect::Color), {box.x, box.y}, pixels, Download::Texels);
    for_each_sum(context, box, [&](float& sum, size_t index) {
        sum = (operation == GL_LOAD ? 0 : sum) + colors[index] * value;
    });
}

} // namespace tepui::gl
