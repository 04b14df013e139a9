#include "gl/framebuffer/framebuffer.h"

#include "gl/context/objects.h"
#include "gl/framebuffer/surface.h"
#include "gl/state/value.h"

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

bool is_color_renderable(const Context& context, const Image& image) {
    if (!image.base->is_color() || image.is_compressed)
        return false;
    if (!context.profile.is_es())
        return true;
    const Channel channel = image.channel(GL_RED);
    if (channel.type != ChannelType::Float)
        return image.base->is_rgba();
    return channel.bits == 16 && context.profile.has(Ext::EXT_color_buffer_half_float) &&
           image.internal_format != GL_RGB;
}

bool fits_attachment(const Context& context, const Image& image, unsigned index) {
    if (image.is_empty())
        return false;
    if (index == kDepthAttachment)
        return image.base->has_depth();
    return index == kStencilAttachment ? image.base->has_stencil() : is_color_renderable(context, image);
}

GLenum status_of_images(const Context& context, const Framebuffer& framebuffer) {
    GLenum status = GL_FRAMEBUFFER_COMPLETE;
    Image first;
    for (unsigned index = 0; index < framebuffer.attachments.size(); ++index) {
        if (!framebuffer.attachments[index].is_attached())
            continue;
        const Image image = framebuffer.attachments[index].image();
        if (!fits_attachment(context, image, index))
            return GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT;
        if (!first.is_defined())
            first = image;
        if (image.samples != first.samples)
            status = GL_FRAMEBUFFER_INCOMPLETE_MULTISAMPLE;
        else if (image.extent != first.extent && context.profile.is_es())
            status = GL_FRAMEBUFFER_INCOMPLETE_DIMENSIONS;
        else if (image.base->is_color() && !image.base->is_rgba())
            status = GL_FRAMEBUFFER_UNSUPPORTED;
    }
    return first.is_defined() ? status : GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT;
}

} // namespace

Image Attachment::image() const {
    if (!texture)
        return renderbuffer ? renderbuffer->image : Image{};
    Image image = texture->image(face, level);
    if (slice >= image.extent.depth)
        return {};
    image.extent.depth = 1;
    image.layer += slice;
    return image;
}

unsigned max_color_attachments(const Context& context) {
    return context.profile.knows(GL_MAX_COLOR_ATTACHMENTS) ? context.capabilities.max_color_attachments : 1;
}

Framebuffer& bound_framebuffer(Context& context, GLenum target) {
    check_target(context, target);
    return target == GL_READ_FRAMEBUFFER ? *context.read_framebuffer : *context.draw_framebuffer;
}

void detach_from_bound_framebuffers(Context& context, const Object& object) {
    for (Framebuffer* framebuffer : {context.draw_framebuffer.get(), context.read_framebuffer.get()}) {
        for (Attachment& attachment : framebuffer->attachments) {
            if (attachment.texture.get() == &object || attachment.renderbuffer.get() == &object)
                context.update(attachment, {}, Dirty::Framebuffer);
        }
    }
}

GLenum framebuffer_status(const Context& context, const Framebuffer& framebuffer) {
    if (framebuffer.is_default())
        return context.draw_surface && context.read_surface ? GL_FRAMEBUFFER_COMPLETE
                                                            : GL_FRAMEBUFFER_UNDEFINED;
    if (const GLenum status = status_of_images(context, framebuffer); status != GL_FRAMEBUFFER_COMPLETE)
        return status;
    // A pass has one view for both.
    const Attachment& depth = framebuffer.attachments[kDepthAttachment];
    const Attachment& stencil = framebuffer.attachments[kStencilAttachment];
    if (depth.is_attached() && stencil.is_attached() && depth != stencil)
        return GL_FRAMEBUFFER_UNSUPPORTED;
    // As in GL 4.1, and as applications expect, a draw or read buffer may have no attachment.
    return GL_FRAMEBUFFER_COMPLETE;
}

void check_complete(const Context& context, const Framebuffer& framebuffer) {
    const GLenum status = framebuffer_status(context, framebuffer);
    if (status != GL_FRAMEBUFFER_COMPLETE)
        fail(GL_INVALID_FRAMEBUFFER_OPERATION, "framebuffer %u is %s", framebuffer.name,
             token_name(status).c_str());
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

GLenum api::CheckFramebufferStatus(Context& context, GLenum target) {
    return framebuffer_status(context, bound_framebuffer(context, target));
}

} // namespace tepui::gl
