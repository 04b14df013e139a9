#include "gl/fixed/render_mode.h"
#include "gl/framebuffer/targets.h"
#include "gl/pixel/operations.h"
#include "gl/pixel/transfer.h"
#include "gl/pixel/window_rectangles.h"
#include "gl/state/value.h"
#include "gl/texture/specification.h"

#include <cmath>

namespace tepui::gl {
namespace {

using hal::Aspect;

// Where the corner of a pixel of the image lands.
std::array<float, 2> zoomed(const State& state, const hal::Offset3D& skipped, uint32_t x, uint32_t y) {
    const Vec4& origin = state.current.raster.window;
    return {origin[0] + state.pixel.zoom_x * static_cast<float>(skipped.x + int64_t{x}),
            origin[1] + state.pixel.zoom_y * static_cast<float>(skipped.y + int64_t{y})};
}

Ref<Texture> make_color_texture(Context& context, const hal::Extent3D& extent) {
    const uint32_t limit = context.capabilities.max_image_size;
    if (extent.width > limit || extent.height > limit)
        fail(GL_OUT_OF_MEMORY, "%u x %u pixels are past the limit of %u", extent.width, extent.height, limit);
    const bool is_deep = describe_draw_image(context, Aspect::Color).channel(GL_RED).bits > 8;
    const Ref<Texture> texture = make_ref<Texture>(0, TextureTarget::Rectangle);
    texture->parameters.min_filter = texture->parameters.mag_filter = GL_NEAREST;
    texture->define(
        context, 0, 0,
        Image::make(*context.device, texture_format(context, is_deep ? GL_RGBA32F : GL_RGBA8), extent));
    return texture;
}

void draw_colors(Context& context, const Ref<Texture>& texture, const hal::Offset3D& skipped) {
    constexpr auto kTarget = static_cast<unsigned>(TextureTarget::Rectangle);
    WindowRectangles rectangles(context);
    const ScopedValue binding(context.texture_units[0][kTarget], texture);
    State& state = context.state;
    state.texture.units[0] = {.environment = {.mode = GL_REPLACE}};
    state.texture.units[0].enabled[kTarget] = true;
    const hal::Extent3D& extent = texture->base_image().extent;
    const auto [left, bottom] = zoomed(state, skipped, 0, 0);
    const auto [right, top] = zoomed(state, skipped, extent.width, extent.height);
    const float size[] = {static_cast<float>(extent.width), static_cast<float>(extent.height)};
    rectangles.add(left, bottom, right, top, state.current.raster.window[2], size);
    rectangles.draw();
}

// With stencil, depth is written whatever the tests say, and colour is not.
void draw_depths(Context& context, const ClientPixels& pixels, const hal::Offset3D& skipped,
                 bool with_stencil) {
    WindowRectangles rectangles(context);
    State& state = context.state;
    if (with_stencil) {
        state.enabled = (state.enabled & Cap::DepthClamp) | Cap::DepthTest;
        state.depth.function = GL_ALWAYS;
        state.color.write_masks = {};
    }
    std::vector<float> depths(pixels.extent.width);
    for (uint32_t y = 0; y < pixels.extent.height; ++y) {
        pixels.read_depths(pixels.row(y), depths.data());
        transfer_depths(context, depths);
        for (uint32_t x = 0; x < depths.size(); ++x) {
            const auto [left, bottom] = zoomed(state, skipped, x, y);
            rectangles.add(left, bottom, left + state.pixel.zoom_x, bottom + state.pixel.zoom_y, depths[x]);
        }
        rectangles.draw();
    }
}

// A draw for each run of equal values, whose stencil operation writes it.
void draw_stencil(Context& context, const ClientPixels& pixels, const hal::Offset3D& skipped) {
    WindowRectangles rectangles(context);
    State& state = context.state;
    state.enabled = (state.enabled & Cap::DepthClamp) | Cap::StencilTest;
    state.color.write_masks = {};
    state.stencil.faces.fill({.write_mask = state.stencil.faces[0].write_mask, .pass = GL_REPLACE});
    std::vector<uint32_t> values(pixels.extent.width);
    for (uint32_t y = 0; y < pixels.extent.height; ++y) {
        pixels.read_indices(pixels.row(y), values.data());
        transfer_stencil(context, values);
        for (uint32_t start = 0, end = 1; end <= values.size(); ++end) {
            if (end < values.size() && values[end] == values[start])
                continue;
            api::StencilFunc(context, GL_ALWAYS, static_cast<uint8_t>(values[start]), 0);
            const auto [left, bottom] = zoomed(state, skipped, std::exchange(start, end), y);
            const auto [right, top] = zoomed(state, skipped, end, y + 1);
            rectangles.add(left, bottom, right, top, 0);
            rectangles.draw();
        }
    }
}

void check_destination(Context& context, hal::Aspects aspects) {
    const DrawTargets targets = draw_targets(context);
    if ((aspects.has(Aspect::Depth) && !targets.depth.is_defined()) ||
        (aspects.has(Aspect::Stencil) && !targets.stencil.is_defined()))
        invalid_operation("the framebuffer has no depth or stencil to draw to");
}

bool should_draw(Context& context, GLenum feedback_token) {
    if (!context.state.current.raster.valid)
        return false;
    report_raster_position(context, feedback_token);
    return is_rendering(context);
}

void draw_depth_stencil(Context& context, const ClientPixels& pixels, const hal::Offset3D& skipped) {
    const hal::Aspects aspects = pixels.format.aspects();
    if (aspects.has(Aspect::Depth))
        draw_depths(context, pixels, skipped, aspects.has(Aspect::Stencil));
    if (aspects.has(Aspect::Stencil))
        draw_stencil(context, pixels, skipped);
}

} // namespace

void api::DrawPixels(Context& context, GLsizei width, GLsizei height, GLenum format, GLenum type,
                     const void* data) {
    const hal::Extent3D extent = Size{width, height}.checked();
    const ClientFormat client = client_format(context.profile, format, type);
    check_destination(context, client.aspects());
    const ClientPixels pixels = pixels_to_unpack(context, client, extent, 2, data);
    if (!should_draw(context, GL_DRAW_PIXEL_TOKEN) || !pixels.data || width == 0 || height == 0)
        return;
    if (!client.aspects().has(Aspect::Color))
        return draw_depth_stencil(context, pixels, {});
    const Ref<Texture> texture = make_color_texture(context, extent);
    upload(context, texture->base_image(), {}, pixels);
    draw_colors(context, texture, {});
}

void api::CopyPixels(Context& context, GLint x, GLint y, GLsizei width, GLsizei height, GLenum buffer) {
    const hal::Extent3D extent = Size{width, height}.checked();
    one_of("buffer", buffer, {GL_COLOR, GL_DEPTH, GL_STENCIL, GL_DEPTH_STENCIL});
    const GLenum format = buffer == GL_COLOR     ? GL_RGBA
                          : buffer == GL_DEPTH   ? GL_DEPTH_COMPONENT
                          : buffer == GL_STENCIL ? GL_STENCIL_INDEX
                                                 : buffer;
    const ClientFormat client =
        client_format(format, buffer == GL_DEPTH_STENCIL ? GL_UNSIGNED_INT_24_8 : GL_FLOAT);
    check_destination(context, client.aspects());
    const Image source = image_to_read(context, client.aspects());
    const InnerBox box = clip_to_image(source, {x, y}, extent);
    if (!should_draw(context, GL_COPY_PIXEL_TOKEN) || box.is_empty())
        return;
    if (buffer == GL_COLOR) {
        const Ref<Texture> texture = make_color_texture(context, box.extent);
        copy_pixels(context, texture->base_image(), {}, source, box.offset, box.extent);
        return draw_colors(context, texture, box.skipped);
    }
    const HostPixels pixels(client.format, client.type, box.extent);
    download(context, source, box.offset, pixels, Download::Texels);
    draw_depth_stencil(context, pixels, box.skipped);
}

void api::ClearAccum(Context& context, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    const auto limited = [](float value) { return std::fmax(-1.0f, std::fmin(value, 1.0f)); };
    context.state.clear_accumulation = {limited(red), limited(green), limited(blue), limited(alpha)};
}

// No configuration has an accumulation buffer.
void api::Accum(Context&, GLenum operation, GLfloat) {
    in_range("operation", operation, GL_ACCUM, GL_ADD);
    invalid_operation("the framebuffer has no accumulation buffer");
}

} // namespace tepui::gl
