#include "gl/fixed/render_mode.h"
#include "gl/framebuffer/scoped_binding.h"
#include "gl/framebuffer/surface.h"
#include "gl/framebuffer/targets.h"
#include "gl/pixel/accumulation.h"
#include "gl/query/condition.h"
#include "util/bits.h"

#include <cstring>

namespace tepui::gl {
namespace {

constexpr uint8_t kAllColors = low_bits(hal::kMaxColorAttachments);

void record(Context& context, const DrawTargets& targets, hal::Clear clear) {
    open_pass(context, targets);
    clear.layer_count = targets.layers;
    context.stream.encoder().clear(clear);
}

// An attachment may have more layers than the framebuffer, and all are cleared.
void clear_longer_images(Context& context, const DrawTargets& targets, const hal::Clear& clear) {
    const auto clear_alone = [&](DrawTargets alone, const Image& image, hal::AttachmentMask chosen) {
        if (image.extent.depth <= targets.layers)
            return;
        alone.area = targets.area;
        alone.layers = image.extent.depth;
        alone.samples = targets.samples;
        alone.flip_y = targets.flip_y;
        hal::Clear part = clear;
        part.attachments = chosen;
        record(context, alone, part);
        context.stream.end_pass();
    };
    for (const unsigned index : SetBits(clear.attachments.colors))
        clear_alone({.colors = {targets.colors[index]}}, targets.colors[index], {.colors = 1});
    if (clear.attachments.depth || clear.attachments.stencil) {
        clear_alone({.depth = targets.depth, .stencil = targets.stencil}, targets.depth_or_stencil(),
                    {0, clear.attachments.depth, clear.attachments.stencil});
    }
}

// `wanted` counts colours by draw buffer.
void clear(Context& context, hal::AttachmentMask wanted, const hal::ClearValue& value) {
    const State& state = context.state;
    const DrawTargets targets = draw_targets(context);
    hal::Clear command{.value = value,
                       .rect = scissored(context, targets.area),
                       .stencil_write_mask = static_cast<uint8_t>(state.stencil.faces[0].write_mask)};
    if (!is_rendering(context) || state.has(Cap::RasterizerDiscard) || !passes_render_condition(context) ||
        command.rect.width == 0)
        return;
    hal::AttachmentMask& chosen = command.attachments;
    chosen.depth = wanted.depth && state.depth.write && targets.depth.storage;
    chosen.stencil = wanted.stencil && command.stencil_write_mask && targets.stencil.storage;
    if (chosen.depth && command.rect == targets.area && context.draw_framebuffer->is_default())
        context.draw_surface->note_depth_cleared();
    const auto flush = [&] {
        if (chosen.colors || chosen.depth || chosen.stencil) {
            record(context, targets, command);
            if (targets.is_layered)
                clear_longer_images(context, targets, command);
        }
        chosen = {};
    };
    // One command serves a run of buffers with one write mask.
    for (unsigned index = 0; index < targets.colors.size(); ++index) {
        const unsigned buffer = targets.has_both_sides ? 0 : index;
        const uint8_t mask = state.color.write_masks[buffer];
        if (!(wanted.colors >> buffer & 1) || !mask || !targets.colors[index].storage)
            continue;
        if (chosen.colors && mask != command.color_write_mask)
            flush();
        command.color_write_mask = mask;
        chosen.colors |= 1 << index;
    }
    flush();
    context.stream.submit_if_full();
}

void clear_color(Context& context, GLint index, const void* values) {
    check_index("the draw buffer", index, max_color_attachments(context));
    hal::ClearValue value;
    std::memcpy(value.color.bits.data(), values, sizeof(Color));
    clear(context, {.colors = static_cast<uint8_t>(1 << index)}, value);
}

void clear_depth_stencil(Context& context, GLint index, std::optional<float> depth,
                         std::optional<GLint> stencil) {
    check_index("the draw buffer", index, 1);
    clear(context, {0, depth.has_value(), stencil.has_value()},
          {.depth = saturate(depth.value_or(0)), .stencil = static_cast<uint8_t>(stencil.value_or(0))});
}

} // namespace

void api::Clear(Context& context, GLbitfield mask) {
    const GLbitfield known = GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT |
                             (context.profile.is_compatibility() ? GL_ACCUM_BUFFER_BIT : 0);
    if (mask & ~known)
        invalid_value("the mask 0x%x has unknown bits", mask);
    const State& state = context.state;
    clear(context,
          {mask & GL_COLOR_BUFFER_BIT ? kAllColors : uint8_t{0}, (mask & GL_DEPTH_BUFFER_BIT) != 0,
           (mask & GL_STENCIL_BUFFER_BIT) != 0},
          {Color::from_floats(state.color.clear_color), state.depth.clear_depth,
           static_cast<uint8_t>(state.stencil.clear_stencil)});
    if (mask & GL_ACCUM_BUFFER_BIT)
        clear_accumulation(context);
}

void api::ClearBufferfv(Context& context, GLenum buffer, GLint index, const GLfloat* values) {
    if (one_of("buffer of floats", buffer, {GL_COLOR, GL_DEPTH}) == GL_COLOR)
        clear_color(context, index, values);
    else
        clear_depth_stencil(context, index, *values, {});
}

void api::ClearBufferiv(Context& context, GLenum buffer, GLint index, const GLint* values) {
    if (one_of("buffer of integers", buffer, {GL_COLOR, GL_STENCIL}) == GL_COLOR)
        clear_color(context, index, values);
    else
        clear_depth_stencil(context, index, {}, *values);
}

void api::ClearBufferuiv(Context& context, GLenum buffer, GLint index, const GLuint* values) {
    one_of("buffer of unsigned integers", buffer, {GL_COLOR});
    clear_color(context, index, values);
}

void api::ClearBufferfi(Context& context, GLenum buffer, GLint index, GLfloat depth, GLint stencil) {
    one_of("buffer of depth and stencil", buffer, {GL_DEPTH_STENCIL});
    clear_depth_stencil(context, index, depth, stencil);
}

void api::ClearNamedFramebufferfv(Context& context, GLuint framebuffer, GLenum buffer, GLint index,
                                  const GLfloat* values) {
    const ScopedDrawFramebuffer binding(context, framebuffer);
    ClearBufferfv(context, buffer, index, values);
}

void api::ClearNamedFramebufferiv(Context& context, GLuint framebuffer, GLenum buffer, GLint index,
                                  const GLint* values) {
    const ScopedDrawFramebuffer binding(context, framebuffer);
    ClearBufferiv(context, buffer, index, values);
}

void api::ClearNamedFramebufferuiv(Context& context, GLuint framebuffer, GLenum buffer, GLint index,
                                   const GLuint* values) {
    const ScopedDrawFramebuffer binding(context, framebuffer);
    ClearBufferuiv(context, buffer, index, values);
}

void api::ClearNamedFramebufferfi(Context& context, GLuint framebuffer, GLenum buffer, GLint index,
                                  GLfloat depth, GLint stencil) {
    const ScopedDrawFramebuffer binding(context, framebuffer);
    ClearBufferfi(context, buffer, index, depth, stencil);
}

// An integer buffer is cleared to the colour's bits.
void api::ClearColorIiEXT(Context& context, GLint red, GLint green, GLint blue, GLint alpha) {
    context.state.color.clear_color = std::bit_cast<Vec4>(std::array{red, green, blue, alpha});
}

void api::ClearColorIuiEXT(Context& context, GLuint red, GLuint green, GLuint blue, GLuint alpha) {
    context.state.color.clear_color = std::bit_cast<Vec4>(std::array{red, green, blue, alpha});
}

} // namespace tepui::gl
