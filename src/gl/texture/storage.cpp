#include "gl/command/stream.h"
#include "gl/context/context.h"
#include "gl/pixel/kept_blocks.h"
#include "gl/texture/texture.h"

#include <algorithm>

namespace tepui::gl {
namespace {

uint32_t layers_of(const TargetInfo& info, const Image& image) {
    return info.is_array() ? image.with_layers_as_slices().extent.depth : info.faces();
}

hal::Extent3D texels_of(const TargetInfo& info, const Image& image) {
    hal::Extent3D extent = image.with_layers_as_slices().extent;
    if (info.is_array())
        extent.depth = 1;
    return extent;
}

} // namespace

Texture::Texture(GLuint texture_name, TextureTarget texture_target)
    : Object(texture_name), target(texture_target) {
    if (!info().has_mipmaps()) {
        parameters.min_filter = parameters.mag_filter = info().is_multisampled() ? GL_NEAREST : GL_LINEAR;
        parameters.wrap.fill(GL_CLAMP_TO_EDGE);
    }
}

unsigned Texture::base_level() const {
    return std::min<unsigned>(parameters.base_level, range.level_count - 1);
}

unsigned Texture::max_level() const {
    if (!is_immutable())
        return parameters.max_level;
    return std::clamp<unsigned>(parameters.max_level, base_level(), range.level_count - 1);
}

const Image& Texture::image(unsigned face, unsigned level) const {
    const size_t index = size_t{level} * info().faces() + face;
    return index < images_.size() ? images_[index] : undefined_;
}

Image Texture::whole_level(unsigned level) const {
    Image whole = image(0, level);
    for (unsigned face = 1; face < info().faces(); ++face) {
        if (!is_mipmap_of(image(0, level), image(face, level), 0))
            return {};
        ++whole.extent.depth;
    }
    return whole;
}

Image& Texture::slot(unsigned face, unsigned level) {
    const unsigned faces = info().faces();
    images_.resize(std::max<size_t>(images_.size(), (level + 1) * faces));
    return images_[level * faces + face];
}

Ref<ImageStorage> Texture::allocate(Context& context, const Image& first, unsigned levels) const {
    Ref<ImageStorage> storage = ImageStorage::allocate(*context.device, {.dim = info().image_dim(),
                                                                         .format = first.format,
                                                                         .extent = texels_of(info(), first),
                                                                         .levels = levels,
                                                                         .layers = layers_of(info(), first),
                                                                         .samples = first.samples});
    storage->is_texture = true;
    return storage;
}

bool Texture::place_in_main_storage(Image& image, unsigned face, unsigned level) const {
    if (!main_storage_)
        return false;
    const hal::Image& main = *main_storage_->image;
    const hal::ImageDesc& desc = main.desc();
    const unsigned main_level = level - main_first_level_;
    if (main_level >= desc.levels || desc.format != image.format || desc.samples != image.samples ||
        main.level_extent(main_level) != texels_of(info(), image) || desc.layers != layers_of(info(), image))
        return false;
    image.storage = main_storage_;
    image.level = main_level;
    image.layer = face;
    return true;
}

bool Texture::place_beside_other_faces(Image& placed, unsigned face, unsigned level) const {
    for (unsigned other = 0; other < info().faces(); ++other) {
        const Image& sibling = image(other, level);
        if (other != face && sibling.format == placed.format && sibling.extent == placed.extent) {
            placed.storage = sibling.storage;
            placed.level = sibling.level;
            placed.layer = face;
            return true;
        }
    }
    return false;
}

void Texture::describe_image(unsigned face, unsigned level, const Image& image) {
    slot(face, level) = image;
}

const Image& Texture::define(Context& context, unsigned face, unsigned level, Image image) {
    orphan(context);
    Image& destination = slot(face, level);
    image.storage = nullptr;
    image.level = 0;
    image.layer = face;
    if (!image.is_empty() && !place_beside_other_faces(image, face, level) &&
        !place_in_main_storage(image, face, level)) {
        if (level == base_level()) {
            // The other images are likely to follow, and to agree with this one.
            const bool mipmapped = parameters.uses_mipmaps() || parameters.generate_mipmap;
            main_storage_ = allocate(context, image, mipmapped ? info().full_level_count(image.extent) : 1);
            main_first_level_ = level;
            image.storage = main_storage_;
        } else {
            image.storage = allocate(context, image, 1);
        }
    }
    destination = std::move(image);
    invalidate(context);
    context.stream.invalidate(Dirty::Framebuffer);
    return destination;
}

void Texture::define_immutable(Context& context, Image first, unsigned levels, bool is_proxy) {
    if (!is_proxy && !first.storage)
        first.storage = allocate(context, first, levels);
    std::vector<Image> images(first.is_defined() ? levels * info().faces() : 0, first);
    for (unsigned index = 0; index < images.size(); ++index) {
        images[index].extent = info().minify(first.extent, index / info().faces());
        images[index].level += index / info().faces();
        images[index].layer += index % info().faces();
    }
    images_ = std::move(images);
    if (is_proxy)
        return;
    range = {first.level, levels, first.layer, layers_of(info(), first)};
    storage_levels = levels;
    main_storage_ = nullptr;
    invalidate(context);
    context.stream.invalidate(Dirty::Framebuffer);
}

void Texture::define_external(Context& context, const Image& image) {
    images_.assign(image.is_defined() ? 1 : 0, image);
    main_storage_ = nullptr;
    invalidate(context);
    context.stream.invalidate(Dirty::Framebuffer);
}

void Texture::orphan(Context& context) {
    Ref<ImageStorage> shared;
    Ref<ImageStorage> own;
    for (Image& image : images_) {
        if (!image.storage || !image.storage->is_external)
            continue;
        const Image old = image;
        if (old.storage != shared) {
            shared = old.storage;
            hal::ImageDesc desc = shared->image->desc();
            desc.linear = false;
            desc.row_pitch = 0;
            own = ImageStorage::allocate(*context.device, desc);
            own->is_texture = true;
        }
        image.storage = own;
        context.stream.transfer(*own, shared.get()).copy_image(image.whole(), old.whole());
    }
    if (shared && main_storage_ == shared)
        main_storage_ = own;
}

bool Texture::is_mipmap_of(const Image& base, const Image& image, unsigned levels_below) const {
    return image.extent == info().minify(base.extent, levels_below) &&
           image.internal_format == base.internal_format && image.format == base.format &&
           image.border == base.border;
}

bool Texture::has_mipmaps_up_to(unsigned last) const {
    const Image& base = base_image();
    for (unsigned level = base_level(); level <= last; ++level) {
        for (unsigned face = 0; face < info().faces(); ++face) {
            if (!is_mipmap_of(base, image(face, level), level - base_level()))
                return false;
        }
    }
    return true;
}

bool Texture::is_base_complete() const {
    return !base_image().is_empty() && has_mipmaps_up_to(base_level());
}

unsigned Texture::last_mipmap_level() const {
    const unsigned last = base_level() + info().full_level_count(base_image().extent) - 1;
    return std::min({last, max_level(), hal::kMaxMipLevels - 1});
}

hal::Aspect Texture::sampled_aspect() const {
    const BaseFormat& base = *base_image().base;
    if (base.has_stencil() && (!base.has_depth() || parameters.sampled_aspect == GL_STENCIL_INDEX))
        return hal::Aspect::Stencil;
    return base.has_depth() ? hal::Aspect::Depth : hal::Aspect::Color;
}

bool Texture::is_complete(const SamplerParameters& sampler) const {
    if (binding_ && binding_->storage && binding_->use.sampler_version == 0 && &sampler == &parameters)
        return true;
    if (!is_base_complete())
        return false;
    if (info().is_multisampled())
        return true;
    if (sampler.blends_texels() && (base_image().is_integer() || sampled_aspect() == hal::Aspect::Stencil))
        return false;
    return !sampler.uses_mipmaps() || is_immutable() ||
           (base_level() <= max_level() && has_mipmaps_up_to(last_mipmap_level()));
}

void Texture::gather(Context& context, unsigned last) {
    if (is_immutable() || (base_image().storage->is_external && last == base_level()))
        return;
    const unsigned first = base_level();
    const unsigned faces = info().faces();
    Image probe = base_image();
    if (!place_in_main_storage(probe, 0, first) ||
        last - main_first_level_ >= main_storage_->image->desc().levels) {
        main_storage_ = allocate(context, probe, last > first ? info().full_level_count(probe.extent) : 1);
        main_first_level_ = first;
    }
    for (unsigned index = first * faces; index < (last + 1) * faces; ++index) {
        Image& image = images_[index];
        if (image.storage == main_storage_)
            continue;
        const Image old = image;
        place_in_main_storage(image, index % faces, index / faces);
        if (old.storage->usage.last_write) {
            context.stream.transfer(*image.storage, old.storage.get()).copy_image(image.whole(), old.whole());
            move_kept_blocks(context, image, old);
        }
        invalidate(context);
        context.stream.invalidate(Dirty::Framebuffer);
    }
}

void Texture::invalidate(Context& context) {
    binding_.reset();
    unit_view.reset();
    context.stream.invalidate({Dirty::Textures, Dirty::FixedFunction});
}

} // namespace tepui::gl
