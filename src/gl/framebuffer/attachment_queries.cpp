#include "gl/context/context.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/framebuffer/surface.h"
#include "gl/texture/level_parameters.h"

namespace tepui::gl {
namespace {

Value image_parameter(const Context& context, const Image& image, bool is_stencil, GLenum name) {
    if (const std::optional<Value> value = find_component_parameter(image, ComponentQuery::Attachment, name))
        return *value;
    if (name == GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING)
        return describe(image.format).srgb ? GL_SRGB : GL_LINEAR;
    if (name != GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE)
        invalid_enum("parameter of this attachment", name);
    if (is_stencil)
        return context.profile.is_compatibility() ? GL_INDEX : GL_UNSIGNED_INT;
    return image.component_type();
}

Value missing_parameter(const Context& context, GLenum name) {
    if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE)
        return GL_NONE;
    if (!context.profile.is_at_least(0, 30))
        invalid_enum("parameter of an empty attachment", name);
    if (name != GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME)
        invalid_operation("nothing is attached");
    return 0;
}

Value surface_parameter(const Context& context, const Surface* surface, GLenum point, GLenum name) {
    if (!context.profile.is_at_least(0, 30))
        invalid_operation("the default framebuffer has no attachments");
    const bool is_color = point != GL_DEPTH && point != GL_STENCIL;
    if (is_color && point != GL_BACK)
        in_range("buffer", context.profile.is_es() ? GL_NONE : point, GL_FRONT_LEFT, GL_BACK_RIGHT);
    Image image;
    if (surface && (!is_color || point == GL_BACK || !surface->sides(point).empty()))
        image = is_color ? surface->describe_color() : surface->describe_depth_stencil();
    if (image.channel(is_color ? GL_RED : point).bits == 0)
        return missing_parameter(context, name);
    return name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE
               ? GL_FRAMEBUFFER_DEFAULT
               : image_parameter(context, image, point == GL_STENCIL, name);
}

Value parameter(const Context& context, Framebuffer& framebuffer, const Surface* surface, GLenum point,
                GLenum name) {
    if (!context.profile.knows(name))
        invalid_enum("attachment parameter", name);
    if (framebuffer.is_default())
        return surface_parameter(context, surface, point, name);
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
    const bool is_cube = texture && texture->target == TextureTarget::Cube;
    switch (texture ? name : GL_NONE) {
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL: return attachment.level;
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER: return is_cube ? 0 : attachment.layer;
    case GL_FRAMEBUFFER_ATTACHMENT_LAYERED: return attachment.layered;
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE:
        return is_cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + attachment.layer : GL_NONE;
    default: return image_parameter(context, attachment.image(), point == GL_STENCIL_ATTACHMENT, name);
    }
}

} // namespace

void api::GetFramebufferAttachmentParameteriv(Context& context, GLenum target, GLenum point, GLenum name,
                                              GLint* values) {
    const Ref<Surface>& surface = target == GL_READ_FRAMEBUFFER ? context.read_surface : context.draw_surface;
    parameter(context, bound_framebuffer(context, target), surface.get(), point, name).store(values);
}

void api::GetNamedFramebufferAttachmentParameteriv(Context& context, GLuint framebuffer, GLenum point,
                                                   GLenum name, GLint* values) {
    parameter(context, named_framebuffer(context, framebuffer), context.draw_surface.get(), point, name)
        .store(values);
}

} // namespace tepui::gl
