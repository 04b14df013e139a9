#include "gl/context/context.h"
#include "gl/framebuffer/framebuffer.h"

namespace tepui::gl {
namespace {

// An unsized texture of ES can be drawn to only as its extension says.
bool is_color_renderable(const Profile& profile, const Image& image) {
    if (!image.base->is_color() || !is_renderable(profile, *image.kind))
        return false;
    if (!profile.is_es() || !image.is_unsized())
        return true;
    const Channel red = image.channel(GL_RED);
    return red.type == ChannelType::Float ? red.bits == 16 && image.internal_format != GL_RGB : red.bits <= 8;
}

bool fits_attachment(const Profile& profile, const Image& image, unsigned index) {
    if (image.is_empty())
        return false;
    if (index == kDepthAttachment)
        return image.base->has_depth();
    return index == kStencilAttachment ? image.base->has_stencil() : is_color_renderable(profile, image);
}

// How an attachment that is complete goes with the first one.
GLenum status_beside(const Profile& profile, const Attachment& attachment, const Image& image, unsigned index,
                     const Attachment& first, const Image& first_image) {
    if (image.samples != first_image.samples ||
        image.fixed_sample_locations != first_image.fixed_sample_locations)
        return GL_FRAMEBUFFER_INCOMPLETE_MULTISAMPLE;
    if (image.extent != first_image.extent && !profile.is_at_least(0, 30))
        return GL_FRAMEBUFFER_INCOMPLETE_DIMENSIONS;
    if (attachment.layered != first.layered ||
        (first.layered && index < kDepthAttachment && attachment.texture->target != first.texture->target))
        return GL_FRAMEBUFFER_INCOMPLETE_LAYER_TARGETS;
    return image.base->can_be_drawn() ? GL_FRAMEBUFFER_COMPLETE : GL_FRAMEBUFFER_UNSUPPORTED;
}

GLenum status_of_images(const Profile& profile, const Framebuffer& framebuffer) {
    GLenum status = GL_FRAMEBUFFER_COMPLETE;
    const Attachment* first = nullptr;
    Image first_image;
    for (unsigned index = 0; index < framebuffer.attachments.size(); ++index) {
        const Attachment& attachment = framebuffer.attachments[index];
        if (!attachment.is_attached())
            continue;
        const Image image = attachment.image();
        if (!fits_attachment(profile, image, index))
            return GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT;
        if (!first) {
            first = &attachment;
            first_image = image;
        }
        if (status == GL_FRAMEBUFFER_COMPLETE)
            status = status_beside(profile, attachment, image, index, *first, first_image);
    }
    const bool has_size = first || (framebuffer.parameters.width && framebuffer.parameters.height);
    return has_size ? status : GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT;
}

} // namespace

GLenum framebuffer_status(const Context& context, const Framebuffer& framebuffer) {
    if (framebuffer.is_default())
        return context.draw_surface && context.read_surface ? GL_FRAMEBUFFER_COMPLETE
                                                            : GL_FRAMEBUFFER_UNDEFINED;
    if (const GLenum status = status_of_images(context.profile, framebuffer);
        status != GL_FRAMEBUFFER_COMPLETE)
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

GLenum api::CheckFramebufferStatus(Context& context, GLenum target) {
    return framebuffer_status(context, bound_framebuffer(context, target));
}

GLenum api::CheckNamedFramebufferStatus(Context& context, GLuint name, GLenum target) {
    bound_framebuffer(context, target);
    return framebuffer_status(context, named_framebuffer(context, name));
}

} // namespace tepui::gl
