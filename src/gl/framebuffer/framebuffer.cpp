#include "gl/framebuffer/framebuffer.h"

#include "gl/context/objects.h"

namespace tepui::gl {
namespace {

void check_target(const Context& context, GLenum target) {
    one_of("framebuffer target", context.profile.knows(target) ? target : GL_NONE,
           {GL_FRAMEBUFFER, GL_DRAW_FRAMEBUFFER, GL_READ_FRAMEBUFFER});
}

void bind(Context& context, GLenum target, GLuint name, bool must_be_generated) {
    check_target(context, target);
    const Ref<Framebuffer> framebuffer =
        name ? find_or_create(context.framebuffers, name, must_be_generated) : context.default_framebuffer;
    if (target != GL_READ_FRAMEBUFFER)
        context.update(context.draw_framebuffer, framebuffer, Dirty::Framebuffer);
    if (target != GL_DRAW_FRAMEBUFFER)
        context.read_framebuffer = framebuffer;
}

} // namespace

unsigned max_color_attachments(const Context& context) {
    return context.profile.knows(GL_MAX_COLOR_ATTACHMENTS) ? context.capabilities.max_color_attachments : 1;
}

Framebuffer& bound_framebuffer(Context& context, GLenum target) {
    check_target(context, target);
    return target == GL_READ_FRAMEBUFFER ? *context.read_framebuffer : *context.draw_framebuffer;
}

Framebuffer& named_framebuffer(const Context& context, GLuint name) {
    return name ? existing_object(context.framebuffers, name, "framebuffer") : *context.default_framebuffer;
}

void detach_from_bound_framebuffers(Context& context, const Object& object) {
    for (Framebuffer* framebuffer : {context.draw_framebuffer.get(), context.read_framebuffer.get()}) {
        for (Attachment& attachment : framebuffer->attachments) {
            if (attachment.texture.get() == &object || attachment.renderbuffer.get() == &object)
                context.update(attachment, {}, Dirty::Framebuffer);
        }
    }
}

void api::CreateFramebuffers(Context& context, GLsizei n, GLuint* names) {
    create_objects(context.framebuffers, n, names);
}

void api::GenFramebuffers(Context& context, GLsizei n, GLuint* names) {
    generate_names(context.framebuffers, n, names);
}

void api::DeleteFramebuffers(Context& context, GLsizei n, const GLuint* names) {
    delete_objects(context.framebuffers, n, names, [&](Framebuffer& framebuffer) {
        for (Ref<Framebuffer>* binding : {&context.draw_framebuffer, &context.read_framebuffer}) {
            if (binding->get() == &framebuffer)
                context.update(*binding, context.default_framebuffer, Dirty::Framebuffer);
        }
    });
}

GLboolean api::IsFramebuffer(Context& context, GLuint name) {
    return context.framebuffers.find(name) != nullptr;
}

void api::BindFramebuffer(Context& context, GLenum target, GLuint name) {
    bind(context, target, name, context.profile.flavor() == Flavor::Core);
}

void api::BindFramebufferEXT(Context& context, GLenum target, GLuint name) {
    bind(context, target, name, false);
}

} // namespace tepui::gl
