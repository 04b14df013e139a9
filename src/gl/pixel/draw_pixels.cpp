#include "gl/pixel/draw_pixels.h"

#include "gl/fixed/compatibility.h"
#include "gl/framebuffer/targets.h"
#include "gl/pixel/operations.h"
#include "gl/pixel/transfer.h"
#include "gl/state/value.h"
#include "gl/texture/specification.h"

#include <algorithm>
#include <map>

namespace tepui::gl {
namespace {

using hal::Aspect;

// Where a part of the image lands.
WindowBox zoomed(const State& state, const hal::Offset3D& start, uint32_t width, uint32_t height) {
    const auto x = [&](int64_t column) {
        return state.current.raster.window[0] + state.pixel.zoom_x * static_cast<float>(column);
    };
    const auto y = [&](int64_t row) {
        return state.current.raster.window[1] + state.pixel.zoom_y * static_cast<float>(row);
    };
    return {x(start.x), y(start.y), x(start.x + int64_t{width}), y(start.y + int64_t{height})};
}

Ref<Texture> make_color_texture(Context& context, const hal::Extent3D& extent, bool has_bytes) {
    const uint32_t limit = context.capabilities.max_image_size;
    if (extent.width > limit || extent.height > limit)
        fail(GL_OUT_OF_MEMORY, "%u x %u pixels are past the limit of %u", extent.width, extent.height, limit);
    const bool needs_floats =
        (!has_bytes || changes_pixels(context, Aspect::Color)) && context.profile.has(Ext::ARB_texture_float);
    const Ref<Texture> texture = make_ref<Texture>(0, TextureTarget::Rectangle);
    texture->parameters.min_filter = texture->parameters.mag_filter = GL_NEAREST;
    texture->define(
        context, 0, 0,
        Image::make(*context.device, internal_format(needs_floats ? GL_RGBA32F : GL_RGBA8), extent));
    return texture;
}

void draw_texture(Context& context, WindowRectangles& rectangles, const Ref<Texture>& texture,
                  const hal::Offset3D& skipped) {
    const ScopedValue binding(
        context.texture_units[kPixelTextureUnit][static_cast<unsigned>(TextureTarget::Rectangle)], texture);
    const ScopedValue sampler(context.samplers[kPixelTextureUnit], nullptr);
    const State& state = context.state;
    const hal::Extent3D& extent = texture->base_image().extent;
    const WindowBox box = zoomed(state, skipped, extent.width, extent.height);
    const float across = 1 / state.pixel.zoom_x;
    const float up = 1 / state.pixel.zoom_y;
    context.compatibility->pixel_drawing = {true, true, {across, up, -box.left * across, -box.bottom * up}};
    rectangles.add(box, state.current.raster.window[2]);
    rectangles.draw();
}

// Calls `visit(value, box)` for each run of equal values in a row.
template <typename T, typename Visitor>
void for_each_run(const State& state, const std::vector<T>& row, hal::Offset3D start, Visitor visit) {
    for (auto first = row.begin(); first != row.end();) {
        const auto end = std::find_if(first + 1, row.end(), [&](T value) { return value != *first; });
        visit(*first, zoomed(state, start, end - first, 1));
        start.x += static_cast<int32_t>(end - std::exchange(first, end));
    }
}

// With stencil, depth is written whatever the tests say, and colour is not.
void draw_depths(Context& context, const ClientPixels& pixels, hal::Offset3D start, bool with_stencil) {
    State& state = context.state;
    WindowRectangles rectangles(context, state.current.raster);
    if (with_stencil) {
        rectangles.bypass_fragment_operations();
        state.enabled.set(Cap::DepthTest);
        state.depth.function = GL_ALWAYS;
    }
    std::vector<float> depths(pixels.extent.width);
    for (uint32_t y = 0; y < pixels.extent.height; ++y, ++start.y) {
        pixels.read_depths(pixels.row(y), depths.data());
        transfer_depths(context, depths);
        for_each_run(state, depths, start,
                     [&](float depth, const WindowBox& box) { rectangles.add(box, saturate(depth)); });
    }
    rectangles.draw();
}

// A draw for each value, whose stencil operation writes it.
void draw_stencil(Context& context, const ClientPixels& pixels, hal::Offset3D start) {
    State& state = context.state;
    std::map<uint8_t, std::vector<WindowBox>> boxes;
    std::vector<uint32_t> values(pixels.extent.width);
    for (uint32_t y = 0; y < pixels.extent.height; ++y, ++start.y) {
        pixels.read_indices(pixels.row(y), values.data());
        transfer_stencil(context, values);
        for_each_run(state, values, start,
                     [&](uint32_t value, const WindowBox& box) { boxes[value].push_back(box); });
    }
    WindowRectangles rectangles(context, state.current.raster);
    rectangles.bypass_fragment_operations();
    state.enabled.set(Cap::StencilTest);
    for (const auto& [value, its_boxes] : boxes) {
        state.stencil.faces.fill(
            {.reference = value, .write_mask = state.stencil.faces[0].write_mask, .pass = GL_REPLACE});
        context.dirty.set(Dirty::DepthStencil);
        for (const WindowBox& box : its_boxes)
            rectangles.add(box, 0);
        rectangles.draw();
    }
}

void draw_depth_stencil(Context& context, const ClientPixels& pixels, const hal::Offset3D& skipped) {
    const hal::Aspects aspects = pixels.format.aspects();
    if (aspects.has(Aspect::Depth))
        draw_depths(context, pixels, skipped, aspects.has(Aspect::Stencil));
    if (aspects.has(Aspect::Stencil))
        draw_stencil(context, pixels, skipped);
}

void check_destination(Context& context, hal::Aspects aspects) {
    const DrawTargets targets = draw_targets(context);
    if ((aspects.has(Aspect::Depth) && !targets.depth.is_defined()) ||
        (aspects.has(Aspect::Stencil) && !targets.stencil.is_defined()))
        invalid_operation("the framebuffer has no depth or stencil to draw to");
}

// What glCopyPixels reads a buffer as.
ClientFormat copied_format(const Context& context, GLenum buffer) {
    switch (context.profile.knows(buffer) ? buffer : GL_NONE) {
    case GL_COLOR: return client_format(GL_RGBA, GL_FLOAT);
    case GL_DEPTH: return client_format(GL_DEPTH_COMPONENT, GL_FLOAT);
    case GL_STENCIL: return client_format(GL_STENCIL_INDEX, GL_UNSIGNED_BYTE);
    case GL_DEPTH_STENCIL: return client_format(GL_DEPTH_STENCIL, GL_FLOAT_32_UNSIGNED_INT_24_8_REV);
    case GL_DEPTH_STENCIL_TO_RGBA_NV:
    case GL_DEPTH_STENCIL_TO_BGRA_NV: return client_format(GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8);
    default: invalid_enum("buffer", buffer);
    }
}

} // namespace

bool should_draw_pixels(Context& context, GLenum feedback_token) {
    check_assembly_programs(context);
    if (!context.state.current.raster.valid)
        return false;
    report_raster_position(context, feedback_token);
    return is_rendering(context);
}

void draw_color_pixels(Context& context, WindowRectangles& rectangles, const ClientPixels& pixels) {
    const bool has_bytes = pixels.format.format != GL_COLOR_INDEX &&
                           describe(pixels.format.texel).color[0].bits == 8 && pixels.format.type != GL_BYTE;
    const Ref<Texture> texture = make_color_texture(context, pixels.extent, has_bytes);
    upload(context, texture->base_image(), {}, pixels);
    draw_texture(context, rectangles, texture, {});
}

void api::DrawPixels(Context& context, GLsizei width, GLsizei height, GLenum format, GLenum type,
                     const void* data) {
    const hal::Extent3D extent = Size{width, height}.checked();
    const ClientFormat client = client_format(context.profile, format, type);
    if (client.is_integer)
        invalid_operation("integer pixels cannot be drawn");
    check_destination(context, client.aspects());
    const ClientPixels pixels = pixels_to_unpack(context, client, extent, 2, data);
    if (!should_draw_pixels(context, GL_DRAW_PIXEL_TOKEN) || !pixels.data || width == 0 || height == 0)
        return;
    if (!client.aspects().has(Aspect::Color))
        return draw_depth_stencil(context, pixels, {});
    WindowRectangles rectangles(context, context.state.current.raster);
    draw_color_pixels(context, rectangles, pixels);
}

void api::CopyPixels(Context& context, GLint x, GLint y, GLsizei width, GLsizei height, GLenum buffer) {
    const hal::Extent3D extent = Size{width, height}.checked();
    const ClientFormat client = copied_format(context, buffer);
    const bool gives_colors = buffer == GL_COLOR || client.type == GL_UNSIGNED_INT_24_8;
    check_destination(context, gives_colors ? Aspect::Color : client.aspects());
    const Image source = image_to_read(context, client.aspects());
    const InnerBox box = clip_to_image(source, {x, y}, extent);
    if (!should_draw_pixels(context, GL_COPY_PIXEL_TOKEN) || box.is_empty())
        return;

    std::optional<HostPixels> pixels;
    if (buffer != GL_COLOR)
        download(context, source, box.offset, pixels.emplace(client.format, client.type, box.extent),
                 Download::Texels);
    if (!gives_colors)
        return draw_depth_stencil(context, *pixels, box.skipped);

    const Channel red = describe(source.format).color[0];
    const Ref<Texture> texture =
        make_color_texture(context, box.extent, pixels || (red.bits == 8 && red.type == ChannelType::Unorm));
    if (pixels) {
        pixels->format =
            client_format(buffer == GL_DEPTH_STENCIL_TO_RGBA_NV ? GL_RGBA : GL_BGRA, GL_UNSIGNED_INT_8_8_8_8);
        upload(context, texture->base_image(), {}, *pixels);
    } else {
        copy_pixels(context, texture->base_image(), {}, source, box.offset, box.extent);
    }
    WindowRectangles rectangles(context, context.state.current.raster);
    draw_texture(context, rectangles, texture, box.skipped);
}

} // namespace tepui::gl
