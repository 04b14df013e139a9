#include "compiler/ir/type.h"
#include "gl/draw/prepare.h"
#include "gl/draw/slots.h"
#include "gl/texture/buffer_texture.h"
#include "gl/texture/image_unit.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

// What an incomplete texture samples as: (0, 0, 0, 1).
Texture& black_texture(Context& context, const TextureSlot& slot) {
    const bool is_integer = static_cast<ir::Scalar>(slot.scalar) != ir::Scalar::Float;
    Ref<Texture>& black = context.black_textures[is_integer][static_cast<unsigned>(slot.target)];
    if (black)
        return *black;
    const Ref<Texture> texture = make_ref<Texture>(0, slot.target);
    texture->parameters.swizzle = {GL_ZERO, GL_ZERO, GL_ZERO, GL_ONE};
    texture->parameters.min_filter = texture->parameters.mag_filter = GL_NEAREST;
    const hal::Extent3D extent{1, 1, slot.target == TextureTarget::CubeArray ? kCubeFaces : 1};
    texture->define_immutable(
        context, Image::make(*context.device, internal_format(is_integer ? GL_RGBA8UI : GL_RGBA8), extent),
        1);
    black = texture;
    return *black;
}

void note_access(Stream& stream, Resource& resource, const TextureSlot& slot) {
    if (slot.written)
        return stream.store(resource, slot.stages);
    for (const unsigned stage : SetBits(slot.stages.bits))
        stream.read(resource, static_cast<hal::PipelineStage>(stage));
}

// `describe` gives the format and the count of the texels.
template <typename Describe>
hal::View* use_texels(Context& context, Texture& texture, GLenum format, const TextureSlot& slot,
                      Describe describe) {
    Buffer* buffer = texture.texels.buffer.get();
    if (!buffer)
        return nullptr;
    const uint64_t offset = texture.texels.offset;
    const Texture::UnitView::Key key{.format = format, .texels = buffer->range(offset, texture.texels.size)};
    if (!texture.unit_view || texture.unit_view->key != key) {
        Texture::UnitView made{key, key.texels.memory};
        if (const Image image = describe(); image.is_defined() && !image.is_empty()) {
            const uint64_t size = uint64_t{image.extent.width} * tepui::describe(image.format).block_bytes;
            made.view = context.device->create_buffer_view(buffer->range(offset, size), image.format,
                                                           image.base->sampled);
        }
        texture.unit_view = std::move(made);
    }
    Texture::UnitView& shown = *texture.unit_view;
    if (!shown.view)
        return nullptr;
    buffer->storage()->is_texture = true;
    if (slot.written)
        buffer->store(context.stream, offset, key.texels.size, slot.stages);
    else
        note_access(context.stream, *buffer->storage(), slot);
    context.stream.keep(*shown.view, shown.last_use);
    return shown.view.get();
}

hal::Descriptor use_texture(Context& context, const TextureSlot& slot) {
    const unsigned unit = slot.unit();
    Texture& texture = *context.texture_units[unit][static_cast<unsigned>(slot.target)];
    if (slot.target == TextureTarget::Buffer)
        return {.view = use_texels(context, texture, GL_NONE, slot,
                                   [&] { return describe_texels(context, texture.texels); })};
    Texture::Binding* binding =
        &texture.binding(context, context.samplers[unit].get(), context.state.texture.lod_bias[unit],
                         slot.shadow, slot.is_fetched);
    if (!binding->storage && slot.shadow)
        return {};
    if (!binding->storage)
        binding = &black_texture(context, slot).binding(context, nullptr, 0, false);
    note_access(context.stream, *binding->storage, slot);
    context.stream.keep(*binding->sampler, binding->last_use);
    return {.view = binding->view, .sampler = binding->sampler.get()};
}

hal::View* view_of_image(Context& context, const ImageUnit& unit, const Image& image) {
    const TargetInfo& info = unit.texture->info();
    const bool is_layered = unit.layered && info.is_layered();
    const bool is_3d = is_layered && info.view_dim == ir::Dim::D3;
    return image.storage->view(
        *context.device, {.dim = is_layered || info.view_dim == ir::Dim::D1 ? info.view_dim : ir::Dim::D2,
                          .arrayed = is_layered && info.is_array(),
                          .format = image.format,
                          .first_level = image.level,
                          .first_layer = image.layer,
                          .layer_count = is_3d ? 1 : image.extent.depth});
}

hal::View* use_image(Context& context, const TextureSlot& slot) {
    const ImageUnit& unit = context.image_units[slot.unit()];
    if (!unit.texture)
        return nullptr;
    Texture& texture = *unit.texture;
    if (texture.target == TextureTarget::Buffer)
        return use_texels(context, texture, unit.format, slot, [&] { return unit_image(context, unit); });
    const Texture::UnitView::Key key{unit.format, unit.level, unit.layer, unit.layered};
    if (!texture.unit_view || texture.unit_view->key != key) {
        const Image image = unit_image(context, unit);
        texture.unit_view = {
            key, {}, image.storage.get(), image.storage ? view_of_image(context, unit, image) : nullptr};
    }
    if (texture.unit_view->view)
        note_access(context.stream, *texture.unit_view->storage, slot);
    return texture.unit_view->view.get();
}

} // namespace

void set_textures(Context& context, const Executable& executable, hal::BindPoint point) {
    if (const std::optional<unsigned> unit = find_contested_unit(executable.samplers))
        invalid_operation("samplers of two types use texture unit %u", *unit);
    set_slots(context.stream, point, ir::ResourceKind::Texture, executable.samplers,
              [&](const TextureSlot& slot) { return use_texture(context, slot); });
    set_slots(context.stream, point, ir::ResourceKind::Image, executable.images,
              [&](const TextureSlot& slot) { return hal::Descriptor{.view = use_image(context, slot)}; });
}

} // namespace tepui::gl
