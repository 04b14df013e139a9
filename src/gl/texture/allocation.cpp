#include "gl/buffer/memory_object.h"
#include "gl/context/context.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/texture/specification.h"

#include <algorithm>

// The functions that give a texture images without pixels: immutable ones, and multisampled ones.
namespace tepui::gl {
namespace {

bool has_shape(TextureTarget target, unsigned dimensions, bool multisampled) {
    return describe(target).dimensions == dimensions && describe(target).is_multisampled() == multisampled;
}

ImageTarget bound(Context& context, GLenum token, unsigned dimensions, bool multisampled) {
    const std::optional<TargetName> name = find_target_name(context, token);
    if (!name || name->face || !has_shape(name->target, dimensions, multisampled))
        invalid_enum("target for this storage", token);
    return bound_image_target(context, *name);
}

ImageTarget named(const Context& context, GLuint name, unsigned dimensions, bool multisampled) {
    Texture& texture = named_texture(context, name);
    if (!has_shape(texture.target, dimensions, multisampled))
        invalid_operation("texture %u is a %s", name, token_name(texture.info().token).c_str());
    return {texture};
}

const InternalFormat& sized_format(const Context& context, GLenum token) {
    const InternalFormat* format = find_internal_format(context.profile, token);
    if (!format || format->is(FormatTrait::Unsized) || token == GL_ETC1_RGB8_OES)
        invalid_enum("sized internal format", token);
    return *format;
}

void check_not_empty(const Size& size) {
    if (std::min({size.width, size.height, size.depth}) < 1)
        invalid_value("the size is %d x %d x %d", size.width, size.height, size.depth);
}

// A texture of our own shows what shape of image the memory holds.
Ref<ImageStorage> place_in(Context& context, const ImportedMemory& place, const Texture& texture,
                           const Image& first, unsigned levels) {
    Texture model(0, texture.target);
    model.define_immutable(context, first, levels);
    hal::ImageDesc desc = model.image(0, 0).storage->image->desc();
    desc.linear = texture.has_linear_tiling;
    const Ref<hal::Image> image = context.device->create_image(desc);
    const hal::MemoryRequirements needs = image->requirements();
    place.check_room(needs.size);
    if (place.offset % needs.alignment)
        invalid_value("the offset is no multiple of %ju", needs.alignment);
    // Blocks would have to be decoded as they are written, which the other API's writes do not tell us of.
    if (first.is_compressed())
        invalid_operation("a compressed texture cannot lie in a memory object");
    image->bind(place.memory, place.offset);
    const Ref<ImageStorage> storage = make_ref<ImageStorage>(image);
    storage->is_texture = storage->is_external = true;
    return storage;
}

void make_immutable(Context& context, const ImageTarget& target, Image image, unsigned levels,
                    const ImportedMemory& place) {
    if (target.texture.name == 0 && !target.is_proxy)
        invalid_operation("the default texture cannot be immutable");
    check_mutable(target.texture);
    if (place.memory && !target.is_proxy)
        image.storage = place_in(context, place, target.texture, image, levels);
    target.texture.define_immutable(context, image, levels, target.is_proxy);
}

void store_levels(Context& context, const ImageTarget& target, GLsizei levels, GLenum format,
                  const Size& size, const ImportedMemory& place = {}) {
    const InternalFormat& kind = sized_format(context, format);
    check_not_empty(size);
    if (levels < 1)
        invalid_value("the number of levels is %d", levels);
    const Image image = checked_image(context, target, 0, kind, size, 0);
    const unsigned limit = target.texture.info().full_level_count(size.checked());
    if (static_cast<unsigned>(levels) > limit)
        invalid_operation("there are %d levels, and the size allows %u", levels, limit);
    make_immutable(context, target, image, levels, place);
}

Image multisampled_image(const Context& context, const ImageTarget& target, GLsizei samples, GLenum format,
                         const Size& size, bool fixed_locations) {
    const InternalFormat& kind = renderbuffer_format(context, format);
    if (samples < 1)
        invalid_value("the number of samples is %d", samples);
    if (target.is_proxy && static_cast<unsigned>(samples) > max_samples(context))
        return {};
    Image image = checked_image(context, target, 0, kind, size, 0, supported_samples(context, samples));
    image.fixed_sample_locations = fixed_locations;
    return image;
}

void store_samples(Context& context, const ImageTarget& target, GLsizei samples, GLenum format,
                   const Size& size, bool fixed_locations, const ImportedMemory& place = {}) {
    sized_format(context, format);
    check_not_empty(size);
    make_immutable(context, target,
                   multisampled_image(context, target, samples, format, size, fixed_locations), 1, place);
}

void specify_samples(Context& context, const ImageTarget& target, GLsizei samples, GLenum format,
                     const Size& size, bool fixed_locations) {
    const Image image = multisampled_image(context, target, samples, format, size, fixed_locations);
    if (target.is_proxy)
        return target.texture.describe_image(0, 0, image);
    check_mutable(target.texture);
    target.texture.define(context, 0, 0, image);
}

} // namespace

void api::TexStorage1D(Context& context, GLenum target, GLsizei levels, GLenum format, GLsizei width) {
    store_levels(context, bound(context, target, 1, false), levels, format, {width});
}

void api::TexStorage2D(Context& context, GLenum target, GLsizei levels, GLenum format, GLsizei width,
                       GLsizei height) {
    store_levels(context, bound(context, target, 2, false), levels, format, {width, height});
}

void api::TexStorage3D(Context& context, GLenum target, GLsizei levels, GLenum format, GLsizei width,
                       GLsizei height, GLsizei depth) {
    store_levels(context, bound(context, target, 3, false), levels, format, {width, height, depth});
}

void api::TexStorage2DMultisample(Context& context, GLenum target, GLsizei samples, GLenum format,
                                  GLsizei width, GLsizei height, GLboolean fixed_locations) {
    store_samples(context, bound(context, target, 2, true), samples, format, {width, height},
                  fixed_locations);
}

void api::TexStorage3DMultisample(Context& context, GLenum target, GLsizei samples, GLenum format,
                                  GLsizei width, GLsizei height, GLsizei depth, GLboolean fixed_locations) {
    store_samples(context, bound(context, target, 3, true), samples, format, {width, height, depth},
                  fixed_locations);
}

void api::TextureStorage1D(Context& context, GLuint texture, GLsizei levels, GLenum format, GLsizei width) {
    store_levels(context, named(context, texture, 1, false), levels, format, {width});
}

void api::TextureStorage2D(Context& context, GLuint texture, GLsizei levels, GLenum format, GLsizei width,
                           GLsizei height) {
    store_levels(context, named(context, texture, 2, false), levels, format, {width, height});
}

void api::TextureStorage3D(Context& context, GLuint texture, GLsizei levels, GLenum format, GLsizei width,
                           GLsizei height, GLsizei depth) {
    store_levels(context, named(context, texture, 3, false), levels, format, {width, height, depth});
}

void api::TextureStorage2DMultisample(Context& context, GLuint texture, GLsizei samples, GLenum format,
                                      GLsizei width, GLsizei height, GLboolean fixed_locations) {
    store_samples(context, named(context, texture, 2, true), samples, format, {width, height},
                  fixed_locations);
}

void api::TextureStorage3DMultisample(Context& context, GLuint texture, GLsizei samples, GLenum format,
                                      GLsizei width, GLsizei height, GLsizei depth,
                                      GLboolean fixed_locations) {
    store_samples(context, named(context, texture, 3, true), samples, format, {width, height, depth},
                  fixed_locations);
}

void api::TexStorageMem1DEXT(Context& context, GLenum target, GLsizei levels, GLenum format, GLsizei width,
                             GLuint memory, GLuint64 offset) {
    store_levels(context, bound(context, target, 1, false), levels, format, {width},
                 imported_memory(context, memory, offset));
}

void api::TexStorageMem2DEXT(Context& context, GLenum target, GLsizei levels, GLenum format, GLsizei width,
                             GLsizei height, GLuint memory, GLuint64 offset) {
    store_levels(context, bound(context, target, 2, false), levels, format, {width, height},
                 imported_memory(context, memory, offset));
}

void api::TexStorageMem2DMultisampleEXT(Context& context, GLenum target, GLsizei samples, GLenum format,
                                        GLsizei width, GLsizei height, GLboolean fixed_locations,
                                        GLuint memory, GLuint64 offset) {
    store_samples(context, bound(context, target, 2, true), samples, format, {width, height}, fixed_locations,
                  imported_memory(context, memory, offset));
}

void api::TexStorageMem3DEXT(Context& context, GLenum target, GLsizei levels, GLenum format, GLsizei width,
                             GLsizei height, GLsizei depth, GLuint memory, GLuint64 offset) {
    store_levels(context, bound(context, target, 3, false), levels, format, {width, height, depth},
                 imported_memory(context, memory, offset));
}

void api::TexStorageMem3DMultisampleEXT(Context& context, GLenum target, GLsizei samples, GLenum format,
                                        GLsizei width, GLsizei height, GLsizei depth,
                                        GLboolean fixed_locations, GLuint memory, GLuint64 offset) {
    store_samples(context, bound(context, target, 3, true), samples, format, {width, height, depth},
                  fixed_locations, imported_memory(context, memory, offset));
}

void api::TextureStorageMem1DEXT(Context& context, GLuint texture, GLsizei levels, GLenum format,
                                 GLsizei width, GLuint memory, GLuint64 offset) {
    store_levels(context, named(context, texture, 1, false), levels, format, {width},
                 imported_memory(context, memory, offset));
}

void api::TextureStorageMem2DEXT(Context& context, GLuint texture, GLsizei levels, GLenum format,
                                 GLsizei width, GLsizei height, GLuint memory, GLuint64 offset) {
    store_levels(context, named(context, texture, 2, false), levels, format, {width, height},
                 imported_memory(context, memory, offset));
}

void api::TextureStorageMem2DMultisampleEXT(Context& context, GLuint texture, GLsizei samples, GLenum format,
                                            GLsizei width, GLsizei height, GLboolean fixed_locations,
                                            GLuint memory, GLuint64 offset) {
    store_samples(context, named(context, texture, 2, true), samples, format, {width, height},
                  fixed_locations, imported_memory(context, memory, offset));
}

void api::TextureStorageMem3DEXT(Context& context, GLuint texture, GLsizei levels, GLenum format,
                                 GLsizei width, GLsizei height, GLsizei depth, GLuint memory,
                                 GLuint64 offset) {
    store_levels(context, named(context, texture, 3, false), levels, format, {width, height, depth},
                 imported_memory(context, memory, offset));
}

void api::TextureStorageMem3DMultisampleEXT(Context& context, GLuint texture, GLsizei samples, GLenum format,
                                            GLsizei width, GLsizei height, GLsizei depth,
                                            GLboolean fixed_locations, GLuint memory, GLuint64 offset) {
    store_samples(context, named(context, texture, 3, true), samples, format, {width, height, depth},
                  fixed_locations, imported_memory(context, memory, offset));
}

void api::TexImage2DMultisample(Context& context, GLenum target, GLsizei samples, GLenum format,
                                GLsizei width, GLsizei height, GLboolean fixed_locations) {
    specify_samples(context, bound(context, target, 2, true), samples, format, {width, height},
                    fixed_locations);
}

void api::TexImage3DMultisample(Context& context, GLenum target, GLsizei samples, GLenum format,
                                GLsizei width, GLsizei height, GLsizei depth, GLboolean fixed_locations) {
    specify_samples(context, bound(context, target, 3, true), samples, format, {width, height, depth},
                    fixed_locations);
}

} // namespace tepui::gl
