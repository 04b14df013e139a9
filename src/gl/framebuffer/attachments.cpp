#include "gl/context/objects.h"
#include "gl/framebuffer/framebuffer.h"

namespace tepui::gl {
namespace {

std::span<Attachment> points_to_change(Context& context, Framebuffer& framebuffer, GLenum point) {
    const std::span<Attachment> points = find_attachments(context, framebuffer, point);
    if (framebuffer.is_default())
        invalid_operation("the default framebuffer takes no attachments");
    return points;
}

std::span<Attachment> bound_points(Context& context, GLenum target, GLenum point) {
    return points_to_change(context, bound_framebuffer(context, target), point);
}

std::span<Attachment> named_points(Context& context, GLuint framebuffer, GLenum point) {
    return points_to_change(context, named_framebuffer(context, framebuffer), point);
}

void attach(Context& context, std::span<Attachment> points, const Attachment& attachment) {
    for (Attachment& point : points)
        context.update(point, attachment, Dirty::Framebuffer);
}

[[noreturn]] void refuse(const Texture& texture) {
    invalid_operation("texture %u is a %s, which cannot be attached in this way", texture.name,
                      token_name(texture.info().token).c_str());
}

Attachment level_of(const Context& context, Texture& texture, GLint level, GLint layer) {
    if (texture.info().dimensions == 0)
        refuse(texture);
    const hal::Extent3D limit = max_texture_extent(context, texture.target);
    const uint32_t layers = texture.target == TextureTarget::D1Array ? limit.height : limit.depth;
    check_index("the layer", layer, layers * texture.info().faces());
    check_level(context, texture.target, level);
    if (texture.is_immutable() && !context.profile.is_es())
        check_index("the level", level, texture.range.level_count);
    return {
        .texture = &texture, .level = static_cast<unsigned>(level), .layer = static_cast<unsigned>(layer)};
}

void attach_image(Context& context, std::span<Attachment> points, unsigned dimensions, GLenum token,
                  GLuint name, GLint level, GLint slice) {
    if (name == 0)
        return attach(context, points, {});
    const std::optional<TargetName> wanted = find_target_name(context, token);
    // Other drivers take a 2D array for its layer 0, and programs for ES have come to rely on that.
    const bool is_tolerated = token == GL_TEXTURE_2D_ARRAY && context.profile.is_es();
    const bool fits = wanted && token != GL_TEXTURE_CUBE_MAP &&
                      (is_tolerated || !describe(wanted->target).is_array()) &&
                      describe(wanted->target).texel_axes() == dimensions;
    // Desktop GL counts a target of other dimensions as a mismatch, and not as a wrong token.
    if (!wanted || wanted->is_proxy || (!fits && context.profile.is_es()))
        invalid_enum("image target", token);
    Texture& texture = named_texture(context, name);
    if (!fits || texture.target != wanted->target)
        refuse(texture);
    attach(context, points,
           level_of(context, texture, level, static_cast<GLint>(wanted->face.value_or(slice))));
}

void attach_layer(Context& context, std::span<Attachment> points, GLuint name, GLint level, GLint layer) {
    if (name == 0)
        return attach(context, points, {});
    Texture& texture = named_texture(context, name);
    if (!texture.info().is_layered() || (texture.target == TextureTarget::Cube && context.profile.is_es()))
        refuse(texture);
    attach(context, points, level_of(context, texture, level, layer));
}

void attach_level(Context& context, std::span<Attachment> points, GLuint name, GLint level) {
    if (name == 0)
        return attach(context, points, {});
    Texture* texture = context.shared->textures.find(name);
    if (!texture)
        invalid_value("%u is no texture", name);
    Attachment attachment = level_of(context, *texture, level, 0);
    attachment.layered = texture->info().is_layered();
    attach(context, points, attachment);
}

void attach_renderbuffer(Context& context, std::span<Attachment> points, GLenum target, GLuint name) {
    one_of("renderbuffer target", target, {GL_RENDERBUFFER});
    attach(context, points,
           {name ? &existing_object(context.shared->renderbuffers, name, "renderbuffer") : nullptr});
}

} // namespace

Image Attachment::image() const {
    if (!texture)
        return renderbuffer ? renderbuffer->image : Image{};
    if (layered)
        return texture->whole_level(level).with_layers_as_slices();
    return texture->target == TextureTarget::Cube ? texture->image(layer, level)
                                                  : texture->image(0, level).slice(layer);
}

std::span<Attachment> find_attachments(const Context& context, Framebuffer& framebuffer, GLenum point) {
    const std::span<Attachment> all = framebuffer.attachments;
    if (point - GL_COLOR_ATTACHMENT0 < max_color_attachments(context))
        return all.subspan(point - GL_COLOR_ATTACHMENT0, 1);
    switch (context.profile.knows(point) ? point : GL_NONE) {
    case GL_DEPTH_ATTACHMENT: return all.subspan(kDepthAttachment, 1);
    case GL_STENCIL_ATTACHMENT: return all.subspan(kStencilAttachment, 1);
    case GL_DEPTH_STENCIL_ATTACHMENT: return all.subspan(kDepthAttachment, 2);
    }
    if (point >= GL_COLOR_ATTACHMENT0 && point <= GL_COLOR_ATTACHMENT31 && context.profile.is_at_least(0, 30))
        invalid_operation("there are only %u colour attachments", max_color_attachments(context));
    invalid_enum("attachment", point);
}

void api::FramebufferRenderbuffer(Context& context, GLenum target, GLenum point, GLenum renderbuffer_target,
                                  GLuint name) {
    const bool ignores_target = name == 0 && context.profile.is_compatibility();
    one_of("renderbuffer target", ignores_target ? GL_RENDERBUFFER : renderbuffer_target, {GL_RENDERBUFFER});
    attach_renderbuffer(context, bound_points(context, target, point), GL_RENDERBUFFER, name);
}

void api::NamedFramebufferRenderbuffer(Context& context, GLuint framebuffer, GLenum point,
                                       GLenum renderbuffer_target, GLuint name) {
    attach_renderbuffer(context, named_points(context, framebuffer, point), renderbuffer_target, name);
}

void api::FramebufferTexture1D(Context& context, GLenum target, GLenum point, GLenum texture_target,
                               GLuint name, GLint level) {
    attach_image(context, bound_points(context, target, point), 1, texture_target, name, level, 0);
}

void api::FramebufferTexture2D(Context& context, GLenum target, GLenum point, GLenum texture_target,
                               GLuint name, GLint level) {
    attach_image(context, bound_points(context, target, point), 2, texture_target, name, level, 0);
}

void api::FramebufferTexture3D(Context& context, GLenum target, GLenum point, GLenum texture_target,
                               GLuint name, GLint level, GLint slice) {
    attach_image(context, bound_points(context, target, point), 3, texture_target, name, level, slice);
}

void api::FramebufferTextureLayer(Context& context, GLenum target, GLenum point, GLuint name, GLint level,
                                  GLint layer) {
    attach_layer(context, bound_points(context, target, point), name, level, layer);
}

void api::NamedFramebufferTextureLayer(Context& context, GLuint framebuffer, GLenum point, GLuint name,
                                       GLint level, GLint layer) {
    attach_layer(context, named_points(context, framebuffer, point), name, level, layer);
}

void api::FramebufferTexture(Context& context, GLenum target, GLenum point, GLuint name, GLint level) {
    attach_level(context, bound_points(context, target, point), name, level);
}

void api::NamedFramebufferTexture(Context& context, GLuint framebuffer, GLenum point, GLuint name,
                                  GLint level) {
    attach_level(context, named_points(context, framebuffer, point), name, level);
}

} // namespace tepui::gl
