#include "gl/context/context.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/framebuffer/surface.h"
#include "gl/state/value.h"

#include <algorithm>

// Which colour buffers are drawn to and read.
namespace tepui::gl {
namespace {

void check_buffer(const Context& context, const Framebuffer& framebuffer, const Surface* surface,
                  GLenum buffer) {
    if (buffer == GL_NONE)
        return;
    if (buffer < GL_COLOR_ATTACHMENT0 || buffer > GL_COLOR_ATTACHMENT31)
        in_range("buffer", buffer, GL_FRONT_LEFT, GL_AUX3);
    const bool exists = framebuffer.is_default()
                            ? surface && !surface->sides(buffer).empty()
                            : buffer - GL_COLOR_ATTACHMENT0 < max_color_attachments(context);
    if (!exists)
        invalid_operation("framebuffer %u has no %s", framebuffer.name, token_name(buffer).c_str());
}

} // namespace

void api::DrawBuffer(Context& context, GLenum buffer) {
    check_buffer(context, *context.draw_framebuffer, context.draw_surface.get(), buffer);
    context.update(context.draw_framebuffer->draw_buffers, {buffer}, Dirty::Framebuffer);
}

void api::DrawBuffers(Context& context, GLsizei n, const GLenum* buffers) {
    check_index("n", n, max_color_attachments(context) + 1);
    std::array<GLenum, hal::kMaxColorAttachments> chosen{};
    for (GLsizei index = 0; index < n; ++index) {
        const GLenum buffer = buffers[index];
        if (buffer >= GL_FRONT && buffer <= GL_FRONT_AND_BACK)
            invalid_enum("single buffer", buffer);
        check_buffer(context, *context.draw_framebuffer, context.draw_surface.get(), buffer);
        if (buffer != GL_NONE && std::ranges::count(chosen, buffer))
            invalid_operation("%s is named twice", token_name(buffer).c_str());
        chosen[index] = buffer;
    }
    context.update(context.draw_framebuffer->draw_buffers, chosen, Dirty::Framebuffer);
}

void api::ReadBuffer(Context& context, GLenum buffer) {
    check_buffer(context, *context.read_framebuffer, context.read_surface.get(), buffer);
    context.update(context.read_framebuffer->read_buffer, buffer, Dirty::Framebuffer);
}

} // namespace tepui::gl
