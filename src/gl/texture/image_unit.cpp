#include "gl/texture/image_unit.h"

#include "gl/context/objects.h"
#include "gl/texture/buffer_texture.h"

namespace tepui::gl {
namespace {

Image first_image(const Context& context, const Texture& texture) {
    return texture.target == TextureTarget::Buffer ? describe_texels(context, texture.texels)
                                                   : texture.image(0, 0);
}

// An unsized format counts as the sized one that it is stored as.
bool suits_images(const Image& image) {
    return image.kind->is(FormatTrait::ShaderImage) ||
           (image.kind->is(FormatTrait::Unsized) && image.base->is_rgba() && image.base->token != GL_RGB);
}

Image level_of(Context& context, Texture& texture, unsigned level) {
    if (texture.target == TextureTarget::Buffer)
        return describe_texels(context, texture.texels);
    // Shaders do not filter images, so the base level needs no others, whatever the filter.
    const bool has_mipmaps =
        texture.is_complete({.min_filter = GL_NEAREST_MIPMAP_NEAREST, .mag_filter = GL_NEAREST});
    if (!texture.is_base_complete() || level < texture.base_level() ||
        level > (has_mipmaps ? texture.last_mipmap_level() : texture.base_level()))
        return {};
    // Or sampling it in the same draw could move it.
    texture.gather(context, has_mipmaps ? texture.last_mipmap_level() : level);
    return texture.whole_level(level).with_layers_as_slices();
}

void bind_whole(Context& context, unsigned index, GLuint name) {
    if (name == 0)
        return context.update(context.image_units[index], {}, Dirty::Textures);
    Texture& texture = named_texture(context, name);
    const Image image = first_image(context, texture);
    if (!find_image_format(context.profile, image.internal_format) ||
        (image.is_empty() && texture.target != TextureTarget::Buffer))
        invalid_operation("level 0 of texture %u is empty, or has no format for images", name);
    context.update(context.image_units[index],
                   {&texture, 0, texture.info().is_layered(), 0, GL_READ_WRITE, image.internal_format},
                   Dirty::Textures);
}

} // namespace

const InternalFormat* find_image_format(const Profile& profile, GLenum token) {
    const InternalFormat* format = find_internal_format(profile, token);
    const bool has_few = profile.is_es() && !profile.has(Ext::NV_image_formats);
    return format && format->is(has_few ? FormatTrait::EsImage : FormatTrait::ShaderImage) ? format : nullptr;
}

Image unit_image(Context& context, const ImageUnit& unit) {
    if (!unit.texture)
        return {};
    Image image = level_of(context, *unit.texture, unit.level);
    if (unit.texture->info().is_layered() && !unit.layered)
        image = image.slice(unit.layer);
    const InternalFormat& format = internal_format(unit.format);
    if (!image.is_defined() || !suits_images(image) || image.kind->texel_bytes() != format.texel_bytes())
        return {};
    image.format = format.storage;
    image.base = &base_format(format.base);
    return image;
}

std::optional<Value> find_image_unit_state(const Context& context, GLenum name, GLuint index) {
    const auto unit = [&]() -> const ImageUnit& {
        check_index("the image unit", index, kMaxImageUnits);
        return context.image_units[index];
    };
    switch (name) {
    case GL_IMAGE_BINDING_NAME: return name_of(unit().texture);
    case GL_IMAGE_BINDING_LEVEL: return unit().level;
    case GL_IMAGE_BINDING_LAYERED: return unit().layered;
    case GL_IMAGE_BINDING_LAYER: return unit().layer;
    case GL_IMAGE_BINDING_ACCESS: return unit().access;
    case GL_IMAGE_BINDING_FORMAT:
        return unit().format ? unit().format : context.profile.is_es() ? GL_R32UI : GL_R8;
    default: return {};
    }
}

void api::BindImageTexture(Context& context, GLuint index, GLuint name, GLint level, GLboolean layered,
                           GLint layer, GLenum access, GLenum format) {
    check_index("the image unit", index, kMaxImageUnits);
    check_not_negative("the level", level);
    check_not_negative("the layer", layer);
    if (access != GL_READ_ONLY && access != GL_WRITE_ONLY && access != GL_READ_WRITE)
        invalid_value("%s is no kind of access", token_name(access).c_str());
    if (!find_image_format(context.profile, format))
        invalid_value("%s is no format for images", token_name(format).c_str());
    Texture* texture = context.shared->textures.find(name);
    if (name != 0 && !texture)
        invalid_value("%u is no texture", name);
    if (texture && context.profile.is_es() && !texture->is_immutable() && texture->info().dimensions > 0)
        invalid_operation("texture %u is not immutable", name);
    context.update(context.image_units[index], {texture, level, layered != GL_FALSE, layer, access, format},
                   Dirty::Textures);
}

void api::BindImageTextures(Context& context, GLuint first, GLsizei count, const GLuint* names) {
    bind_each(context, first, count, kMaxImageUnits,
              [&](unsigned index) { bind_whole(context, first + index, names ? names[index] : 0); });
}

} // namespace tepui::gl
