#include "gl/texture/level_parameters.h"

#include "gl/context/objects.h"
#include "gl/texture/buffer_texture.h"
#include "gl/texture/specification.h"

namespace tepui::gl {
namespace {

constexpr unsigned kSharedExponentBits = 5;

// By ComponentQuery.
struct ComponentNames {
    GLenum component;
    std::array<GLenum, 4> sizes;
    std::array<GLenum, 4> types;
};

#define SIZES(name)                                                                                          \
    { GL_TEXTURE_##name, GL_RENDERBUFFER_##name, GL_FRAMEBUFFER_ATTACHMENT_##name, GL_INTERNALFORMAT_##name }
#define TYPES(name)                                                                                          \
    { GL_TEXTURE_##name, GL_NONE, GL_NONE, GL_INTERNALFORMAT_##name }
constexpr ComponentNames kComponentNames[] = {
    {GL_RED, SIZES(RED_SIZE), TYPES(RED_TYPE)},
    {GL_GREEN, SIZES(GREEN_SIZE), TYPES(GREEN_TYPE)},
    {GL_BLUE, SIZES(BLUE_SIZE), TYPES(BLUE_TYPE)},
    {GL_ALPHA, SIZES(ALPHA_SIZE), TYPES(ALPHA_TYPE)},
    {GL_DEPTH, SIZES(DEPTH_SIZE), TYPES(DEPTH_TYPE)},
    {GL_STENCIL, SIZES(STENCIL_SIZE), {GL_NONE, GL_NONE, GL_NONE, GL_INTERNALFORMAT_STENCIL_TYPE}},
    {GL_LUMINANCE, {GL_TEXTURE_LUMINANCE_SIZE}, {GL_TEXTURE_LUMINANCE_TYPE}},
    {GL_INTENSITY, {GL_TEXTURE_INTENSITY_SIZE}, {GL_TEXTURE_INTENSITY_TYPE}},
};
#undef SIZES
#undef TYPES

uint64_t compressed_size(const ImageTarget& target, const Image& image) {
    if (!image.is_compressed() || target.is_proxy)
        invalid_operation("the image is not compressed, or is a proxy's");
    return compressed_bytes(*image.kind, image.extent);
}

Value parameter(Context& context, const ImageTarget& target, GLint level, GLenum name) {
    const Texture& texture = target.texture;
    const TexelBuffer& texels = texture.texels;
    check_level(context, texture.target, level);
    const Image image = texture.target == TextureTarget::Buffer
                            ? describe_texels(context, texels)
                            : texture.image(target.face.value_or(0), level);
    const auto with_border = [&](uint32_t size, unsigned axis) {
        return size + (axis < texture.info().texel_axes() ? 2 * image.border : 0);
    };
    if (!context.profile.knows(name))
        invalid_enum("level parameter", name);
    if (const std::optional<Value> value = find_component_parameter(image, ComponentQuery::Texture, name))
        return *value;
    switch (name) {
    case GL_TEXTURE_WIDTH: return with_border(image.extent.width, 0);
    case GL_TEXTURE_HEIGHT: return with_border(image.extent.height, 1);
    case GL_TEXTURE_DEPTH: return with_border(image.extent.depth, 2);
    case GL_TEXTURE_BORDER: return image.border;
    case GL_TEXTURE_SAMPLES: return image.samples > 1 ? image.samples : 0;
    case GL_TEXTURE_FIXED_SAMPLE_LOCATIONS: return image.fixed_sample_locations;
    case GL_TEXTURE_INTERNAL_FORMAT: return image.internal_format ? image.internal_format : GL_RGBA;
    case GL_TEXTURE_COMPRESSED: return image.is_compressed();
    case GL_TEXTURE_COMPRESSED_IMAGE_SIZE: return compressed_size(target, image);
    case GL_TEXTURE_BUFFER_DATA_STORE_BINDING: return name_of(texels.buffer);
    case GL_TEXTURE_BUFFER_OFFSET: return texels.offset;
    case GL_TEXTURE_BUFFER_SIZE:
        return !texels.buffer ? 0 : texels.size == TexelBuffer::kWhole ? texels.buffer->size() : texels.size;
    default: invalid_enum("level parameter", name);
    }
}

ImageTarget bound_level(Context& context, GLenum token) {
    const std::optional<TargetName> name = find_target_name(context, token);
    if (!name || token == GL_TEXTURE_CUBE_MAP || token == GL_TEXTURE_EXTERNAL_OES)
        invalid_enum("image target", token);
    return bound_image_target(context, *name);
}

} // namespace

std::optional<Value> find_component_parameter(const Image& image, ComponentQuery query, GLenum name) {
    const auto column = static_cast<unsigned>(query);
    if (name == GL_NONE)
        return {};
    if (name == std::array<GLenum, 4>{GL_TEXTURE_SHARED_SIZE, 0, 0, GL_INTERNALFORMAT_SHARED_SIZE}[column])
        return describe(image.format).layout == FormatLayout::SharedExponent ? kSharedExponentBits : 0;
    for (const ComponentNames& names : kComponentNames) {
        if (name == names.sizes[column])
            return image.channel(names.component).bits;
        if (name == names.types[column])
            return component_type(image.channel(names.component));
    }
    return {};
}

void api::GetTexLevelParameterfv(Context& context, GLenum target, GLint level, GLenum name, GLfloat* values) {
    parameter(context, bound_level(context, target), level, name).store(values);
}

void api::GetTexLevelParameteriv(Context& context, GLenum target, GLint level, GLenum name, GLint* values) {
    parameter(context, bound_level(context, target), level, name).store(values);
}

void api::GetTextureLevelParameterfv(Context& context, GLuint texture, GLint level, GLenum name,
                                     GLfloat* values) {
    parameter(context, {named_texture(context, texture)}, level, name).store(values);
}

void api::GetTextureLevelParameteriv(Context& context, GLuint texture, GLint level, GLenum name,
                                     GLint* values) {
    parameter(context, {named_texture(context, texture)}, level, name).store(values);
}

} // namespace tepui::gl
