#include "gl/context/context.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/framebuffer/surface.h"

#include <algorithm>

// Which colour buffers are drawn to and read.
namespace tepui::gl {
namespace {

void check_buffer(const Context& context, const Framebuffer& framebuffer, const Surface* surface,
                  GLenum buffer) {
    const Profile& profile = context.profile;
    if (buffer == GL_NONE)
        return;
    const bool is_attachment = buffer >= GL_COLOR_ATTACHMENT0 && buffer <= GL_COLOR_ATTACHMENT31;
    if (!is_attachment && profile.is_es())
        one_of("buffer", buffer, {GL_BACK});
    else if (!is_attachment)
        in_range("buffer", buffer, GL_FRONT_LEFT, profile.is_core() ? GL_FRONT_AND_BACK : GL_AUX3);
    const bool is_of_surface = profile.is_es() ? !is_attachment : surface && !surface->sides(buffer).empty();
    if (!(framebuffer.is_default() ? is_of_surface
                                   : buffer - GL_COLOR_ATTACHMENT0 < max_color_attachments(context)))
        invalid_operation("framebuffer %u has no %s", framebuffer.name, token_name(buffer).c_str());
}

void draw_to(Context& context, Framebuffer& framebuffer, GLenum buffer) {
    check_buffer(context, framebuffer, context.draw_surface.get(), buffer);
    context.update(framebuffer.draw_buffers, {buffer}, Dirty::Framebuffer);
}

void draw_to(Context& context, Framebuffer& framebuffer, GLsizei n, const GLenum* buffers) {
    const Profile& profile = context.profile;
    check_index("n", n, max_color_attachments(context) + 1);
    std::array<GLenum, hal::kMaxColorAttachments> chosen{};
    for (GLsizei index = 0; index < n; ++index) {
        GLenum buffer = buffers[index];
        const bool is_back = buffer == GL_BACK && profile.is_at_least(40, 0);
        if (buffer >= GL_FRONT && buffer <= GL_FRONT_AND_BACK && !is_back)
            invalid_enum("single buffer", buffer);
        if (is_back && n > 1)
            invalid_operation("GL_BACK must be the only buffer");
        // Here, a surface's only buffer counts as the back one.
        if (is_back && !profile.is_es() && context.draw_surface &&
            !context.draw_surface->config().double_buffered)
            buffer = GL_FRONT_LEFT;
        check_buffer(context, framebuffer, context.draw_surface.get(), buffer);
        if (buffer != GL_NONE && std::ranges::count(chosen, buffer))
            invalid_operation("%s is named twice", token_name(buffer).c_str());
        if (profile.is_es() && buffer != GL_NONE && !is_back &&
            buffer != GL_COLOR_ATTACHMENT0 + GLenum(index))
            invalid_operation("%s is not at its own index", token_name(buffer).c_str());
        chosen[index] = buffer;
    }
    if (profile.is_es() && framebuffer.is_default() && n != 1)
        invalid_operation("the default framebuffer takes one buffer");
    context.update(framebuffer.draw_buffers, chosen, Dirty::Framebuffer);
}

void read_from(Context& context, Framebuffer& framebuffer, GLenum buffer) {
    check_buffer(context, framebuffer, context.read_surface.get(), buffer);
    framebuffer.read_buffer = buffer;
}

} // namespace

void api::DrawBuffer(Context& context, GLenum buffer) {
    draw_to(context, *context.draw_framebuffer, buffer);
}

void api::NamedFramebufferDrawBuffer(Context& context, GLuint framebuffer, GLenum buffer) {
    draw_to(context, named_framebuffer(context, framebuffer), buffer);
}

void api::DrawBuffers(Context& context, GLsizei n, const GLenum* buffers) {
    draw_to(context, *context.draw_framebuffer, n, buffers);
}

void api::NamedFramebufferDrawBuffers(Context& context, GLuint framebuffer, GLsizei n,
                                      const GLenum* buffers) {
    draw_to(context, named_framebuffer(context, framebuffer), n, buffers);
}

void api::ReadBuffer(Context& context, GLenum buffer) {
    read_from(context, *context.read_framebuffer, buffer);
}

void api::NamedFramebufferReadBuffer(Context& context, GLuint framebuffer, GLenum buffer) {
    read_from(context, named_framebuffer(context, framebuffer), buffer);
}

} // namespace tepui::gl
