#include "gl/command/stream.h"
#include "gl/context/context.h"
#include "gl/texture/texture.h"

#include <algorithm>

namespace tepui::gl {
namespace {

hal::Extent3D minify(const hal::Extent3D& extent, unsigned levels) {
    return {std::max(extent.width >> levels, 1u), std::max(extent.height >> levels, 1u),
            std::max(extent.depth >> levels, 1u)};
}

unsigned full_level_count(const hal::Extent3D& extent) {
    return std::bit_width(extent.width | extent.height | extent.depth);
}

bool is_mipmap_of(const Image& base, const Image& image, unsigned levels_below) {
    return image.extent == minify(base.extent, levels_below) &&
           image.internal_format == base.internal_format && image.format == base.format &&
           image.border == base.border;
}

} // namespace

Texture::Texture(GLuint texture_name, TextureTarget texture_target)
    : Object(texture_name), target(texture_target) {
    if (target == TextureTarget::Rectangle) {
        parameters.min_filter = GL_LINEAR;
        parameters.wrap.fill(GL_CLAMP_TO_EDGE);
    }
}

const Image& Texture::image(unsigned face, unsigned level) const {
    const size_t index = size_t{level} * describe(target).faces + face;
    return index < images_.size() ? images_[index] : undefined_;
}

Image& Texture::slot(unsigned face, unsigned level) {
    const unsigned faces = describe(target).faces;
    images_.resize(std::max<size_t>(images_.size(), (level + 1) * faces));
    return images_[level * faces + face];
}

Ref<ImageStorage> Texture::allocate(Context& context, const Image& first, unsigned levels,
                                    unsigned faces) const {
    Ref<ImageStorage> storage = ImageStorage::allocate(*context.device, {.dim = describe(target).image_dim,
                                                                         .format = first.format,
                                                                         .extent = first.extent,
                                                                         .levels = levels,
                                                                         .layers = faces});
    storage->is_texture = true;
    return storage;
}

bool Texture::place_in_main_storage(Image& image, unsigned face, unsigned level) const {
    if (!main_storage_)
        return false;
    const hal::Image& main = *main_storage_->image;
    const unsigned main_level = level - main_first_level_;
    if (main_level >= main.desc().levels || main.desc().format != image.format ||
        main.level_extent(main_level) != image.extent)
        return false;
    image.storage = main_storage_;
    image.level = main_level;
    image.layer = face;
    return true;
}

void Texture::describe_image(unsigned face, unsigned level, const Image& image) {
    slot(face, level) = image;
}

const Image& Texture::define(Context& context, unsigned face, unsigned level, Image image) {
    Image& destination = slot(face, level);
    image.storage = nullptr;
    if (!image.is_empty() && !place_in_main_storage(image, face, level)) {
        if (level == static_cast<unsigned>(parameters.base_level)) {
            // The other images are likely to follow, and to agree with this one.
            const bool mipmapped = parameters.uses_mipmaps() || parameters.generate_mipmap;
            main_storage_ = allocate(context, image, mipmapped ? full_level_count(image.extent) : 1,
                                     describe(target).faces);
            main_first_level_ = level;
            place_in_main_storage(image, face, level);
        } else {
            image.storage = allocate(context, image, 1, 1);
            image.level = image.layer = 0;
        }
    }
    destination = std::move(image);
    invalidate(context);
    context.stream.invalidate(Dirty::Framebuffer);
    return destination;
}

bool Texture::has_mipmaps_up_to(unsigned last) const {
    const Image& base = base_image();
    for (unsigned level = parameters.base_level; level <= last; ++level) {
        for (unsigned face = 0; face < describe(target).faces; ++face) {
            if (!is_mipmap_of(base, image(face, level), level - parameters.base_level))
                return false;
        }
    }
    return true;
}

bool Texture::is_base_complete() const {
    return !base_image().is_empty() && has_mipmaps_up_to(parameters.base_level);
}

unsigned Texture::last_mipmap_level() const {
    const unsigned last = parameters.base_level + full_level_count(base_image().extent) - 1;
    return std::min({last, static_cast<unsigned>(parameters.max_level), hal::kMaxMipLevels - 1});
}

bool Texture::is_complete() const {
    if (!is_base_complete())
        return false;
    return !parameters.uses_mipmaps() ||
           (parameters.base_level <= parameters.max_level && has_mipmaps_up_to(last_mipmap_level()));
}

void Texture::gather(Context& context, unsigned last) {
    const unsigned first = parameters.base_level;
    const unsigned faces = describe(target).faces;
    Image probe = base_image();
    if (!place_in_main_storage(probe, 0, first) ||
        last - main_first_level_ >= main_storage_->image->desc().levels) {
        main_storage_ = allocate(context, probe, last > first ? full_level_count(probe.extent) : 1, faces);
        main_first_level_ = first;
    }
    for (unsigned index = first * faces; index < (last + 1) * faces; ++index) {
        Image& image = images_[index];
        if (image.storage == main_storage_)
            continue;
        const Image old = image;
        place_in_main_storage(image, index % faces, index / faces);
        if (old.storage->usage.last_write)
            context.stream.transfer(*image.storage, old.storage.get()).copy_image(image.whole(), old.whole());
        context.stream.invalidate(Dirty::Framebuffer);
    }
}

void Texture::invalidate(Context& context) {
    binding_.reset();
    context.stream.invalidate({Dirty::Textures, Dirty::FixedFunction});
}

void generate_mipmaps(Context& context, Texture& texture) {
    const unsigned first = texture.parameters.base_level;
    const unsigned last = texture.last_mipmap_level();
    if (last <= first)
        return;
    const Image base = texture.base_image();
    for (unsigned level = first + 1; level <= last; ++level) {
        Image image = base;
        image.extent = minify(base.extent, level - first);
        for (unsigned face = 0; face < describe(texture.target).faces; ++face) {
            if (!is_mipmap_of(base, texture.image(face, level), level - first))
                texture.define(context, face, level, image);
        }
    }
    texture.gather(context, last);
    const Image& top = texture.base_image();
    context.stream.generate_mipmaps(*top.storage, top.level, top.level + last - first);
}

void api::GenerateMipmap(Context& context, GLenum target) {
    Texture& texture = bound_texture(context, target);
    if (texture.target == TextureTarget::Rectangle)
        invalid_enum("target for mipmaps", target);
    const Image& base = texture.base_image();
    if (texture.target == TextureTarget::Cube && !texture.is_base_complete())
        invalid_operation("the faces of the cube map differ, or are missing");
    if (context.profile.is_es() && (!base.is_defined() || base.is_compressed || !base.base->is_color()))
        invalid_operation("the base level is missing, compressed, or not of colours");
    if (base.is_defined() && base.base->has_stencil())
        invalid_operation("stencil has no mipmaps");
    if (!base.is_empty())
        generate_mipmaps(context, texture);
}

} // namespace tepui::gl
