#include "gl/context/objects.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/framebuffer/surface.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

// One attachment point, or both depth and stencil.
std::span<Attachment> find_attachments(const Context& context, Framebuffer& framebuffer, GLenum point) {
    const std::span<Attachment> all = framebuffer.attachments;
    if (point - GL_COLOR_ATTACHMENT0 < max_color_attachments(context))
        return all.subspan(point - GL_COLOR_ATTACHMENT0, 1);
    switch (context.profile.knows(point) ? point : GL_NONE) {
    case GL_DEPTH_ATTACHMENT: return all.subspan(kDepthAttachment, 1);
    case GL_STENCIL_ATTACHMENT: return all.subspan(kStencilAttachment, 1);
    case GL_DEPTH_STENCIL_ATTACHMENT: return all.subspan(kDepthAttachment, 2);
    }
    if (point >= GL_COLOR_ATTACHMENT0 && point <= GL_COLOR_ATTACHMENT31 && !context.profile.is_es())
        invalid_operation("there are only %u colour attachments", max_color_attachments(context));
    invalid_enum("attachment", point);
}

std::span<Attachment> attachments_to_change(Context& context, GLenum target, GLenum point) {
    Framebuffer& framebuffer = bound_framebuffer(context, target);
    const std::span<Attachment> attachments = find_attachments(context, framebuffer, point);
    if (framebuffer.is_default())
        invalid_operation("the default framebuffer takes no attachments");
    return attachments;
}

void attach(Context& context, std::span<Attachment> points, const Attachment& attachment) {
    for (Attachment& point : points)
        context.update(point, attachment, Dirty::Framebuffer);
}

void attach_texture(Context& context, GLenum target, GLenum point, unsigned dimensions, GLenum texture_target,
                    GLuint name, GLint level, GLint slice) {
    const std::span<Attachment> points = attachments_to_change(context, target, point);
    if (name == 0)
        return attach(context, points, {});
    // Desktop GL counts a target of other dimensions as a mismatch, and not as a wrong token.
    const ImageTarget wanted =
        bound_image_target(context, texture_target, context.profile.is_es() ? dimensions : 0);
    Texture* texture = context.shared->textures.find(name);
    if (!texture)
        invalid_operation("%u is no texture", name);
    if (texture->target != wanted.texture.target || describe(texture->target).dimensions != dimensions)
        invalid_operation("texture %u cannot be attached as a %s here", name,
                          token_name(texture_target).c_str());
    check_level(context, texture->target, level);
    check_index("the slice", slice, max_texture_size(context, texture->target));
    attach(context, points,
           {.texture = texture,
            .face = wanted.face,
            .level = static_cast<unsigned>(level),
            .slice = static_cast<unsigned>(slice)});
}

Value image_parameter(const Image& image, GLenum component, GLenum name) {
    switch (name) {
    case GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE: return image.channel(GL_RED).bits;
    case GL_FRAMEBUFFER_ATTACHMENT_GREEN_SIZE: return image.channel(GL_GREEN).bits;
    case GL_FRAMEBUFFER_ATTACHMENT_BLUE_SIZE: return image.channel(GL_BLUE).bits;
    case GL_FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE: return image.channel(GL_ALPHA).bits;
    case GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE: return image.channel(GL_DEPTH).bits;
    case GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE: return image.channel(GL_STENCIL).bits;
    case GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE:
        return component == GL_STENCIL ? GL_INDEX : component_type(image.channel(component));
    case GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING: return describe(image.format).srgb ? GL_SRGB : GL_LINEAR;
    default: invalid_enum("parameter of this attachment", name);
    }
}

Value missing_parameter(const Context& context, GLenum name) {
    if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE)
        return GL_NONE;
    if (context.profile.is_es())
        invalid_enum("parameter of an empty attachment", name);
    if (name != GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME)
        invalid_operation("nothing is attached");
    return 0;
}

Value surface_parameter(Context& context, Surface* surface, GLenum point, GLenum name) {
    if (context.profile.is_es())
        invalid_operation("the default framebuffer has no attachments");
    one_of("buffer", point,
           {GL_FRONT_LEFT, GL_FRONT_RIGHT, GL_BACK_LEFT, GL_BACK_RIGHT, GL_DEPTH, GL_STENCIL});
    const bool is_color = point != GL_DEPTH && point != GL_STENCIL;
    const GLenum component = is_color ? GL_RED : point;
    Image image;
    if (surface && (!is_color || !surface->sides(point).empty()))
        image = is_color ? surface->describe_color() : surface->describe_depth_stencil();
    if (image.channel(component).bits == 0)
        return missing_parameter(context, name);
    return name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE ? GL_FRAMEBUFFER_DEFAULT
                                                         : image_parameter(image, component, name);
}

Value parameter(Context& context, GLenum target, GLenum point, GLenum name) {
    Framebuffer& framebuffer = bound_framebuffer(context, target);
    if (!context.profile.knows(name))
        invalid_enum("attachment parameter", name);
    if (framebuffer.is_default())
        return surface_parameter(
            context, (target == GL_READ_FRAMEBUFFER ? context.read_surface : context.draw_surface).get(),
            point, name);
    const std::span<Attachment> points = find_attachments(context, framebuffer, point);
    const Attachment& attachment = points.front();
    if (attachment != points.back() ||
        (points.size() > 1 && name == GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE))
        invalid_operation("depth and stencil differ");
    if (!attachment.is_attached())
        return missing_parameter(context, name);
    const Texture* texture = attachment.texture.get();
    if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE)
        return texture ? GL_TEXTURE : GL_RENDERBUFFER;
    if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME)
        return texture ? texture->name : attachment.renderbuffer->name;
    switch (texture ? name : GL_NONE) {
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL: return attachment.level;
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER: return attachment.slice;
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE:
        return texture->target == TextureTarget::Cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + attachment.face : 0;
    }
    const GLenum component = point == GL_DEPTH_ATTACHMENT     ? GL_DEPTH
                             : point == GL_STENCIL_ATTACHMENT ? GL_STENCIL
                                                              : GL_RED;
    return image_parameter(attachment.image(), component, name);
}

} // namespace

void api::FramebufferRenderbuffer(Context& context, GLenum target, GLenum point, GLenum renderbuffer_target,
                                  GLuint name) {
    if (name != 0 || context.profile.is_es())
        one_of("renderbuffer target", renderbuffer_target, {GL_RENDERBUFFER});
    const std::span<Attachment> points = attachments_to_change(context, target, point);
    Renderbuffer* renderbuffer = context.shared->renderbuffers.find(name);
    if (name != 0 && !renderbuffer)
        invalid_operation("%u is no renderbuffer", name);
    attach(context, points, {renderbuffer});
}

void api::FramebufferTexture1D(Context& context, GLenum target, GLenum point, GLenum texture_target,
                               GLuint name, GLint level) {
    attach_texture(context, target, point, 1, texture_target, name, level, 0);
}

void api::FramebufferTexture2D(Context& context, GLenum target, GLenum point, GLenum texture_target,
                               GLuint name, GLint level) {
    attach_texture(context, target, point, 2, texture_target, name, level, 0);
}

void api::FramebufferTexture3D(Context& context, GLenum target, GLenum point, GLenum texture_target,
                               GLuint name, GLint level, GLint slice) {
    attach_texture(context, target, point, 3, texture_target, name, level, slice);
}

void api::FramebufferTextureLayer(Context& context, GLenum target, GLenum point, GLuint name, GLint level,
                                  GLint layer) {
    attach_texture(context, target, point, 3, GL_TEXTURE_3D, name, level, layer);
}

void api::GetFramebufferAttachmentParameteriv(Context& context, GLenum target, GLenum point, GLenum name,
                                              GLint* values) {
    parameter(context, target, point, name).store(values);
}

} // namespace tepui::gl
