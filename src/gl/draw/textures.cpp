#include "compiler/ir/type.h"
#include "gl/draw/prepare.h"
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

// The buffer's storage may change at any time, so the view is not kept beyond the batch.
hal::View* use_texels(Context& context, const TexelBuffer& texels, const Image& image,
                      const TextureSlot& slot) {
    if (image.is_empty())
        return nullptr;
    const uint64_t size = uint64_t{image.extent.width} * describe(image.format).block_bytes;
    texels.buffer->storage()->is_texture = true;
    if (slot.written)
        texels.buffer->store(context.stream, texels.offset, size, slot.stages);
    else
        note_access(context.stream, *texels.buffer->storage(), slot);
    const Ref<hal::View> view = context.device->create_buffer_view(texels.buffer->range(texels.offset, size),
                                                                   image.format, image.base->sampled);
    context.stream.keep(view);
    return view.get();
}

hal::Descriptor use_texture(Context& context, const TextureSlot& slot) {
    const unsigned unit = slot.unit();
    Texture& texture = *context.texture_units[unit][static_cast<unsigned>(slot.target)];
    if (slot.target == TextureTarget::Buffer)
        return {.view = use_texels(context, texture.texels, describe_texels(context, texture.texels), slot)};
    const Texture::Binding* binding = &texture.binding(context, context.samplers[unit].get(),
                                                       context.state.texture.lod_bias[unit], slot.shadow);
    if (!binding->storage && slot.shadow)
        return {};
    if (!binding->storage)
        binding = &black_texture(context, slot).binding(context, nullptr, 0, false);
    note_access(context.stream, *binding->storage, slot);
    context.stream.keep(binding->sampler);
    return {.view = binding->view, .sampler = binding->sampler.get()};
}

hal::View* use_image(Context& context, const TextureSlot& slot) {
    const ImageUnit& unit = context.image_units[slot.unit()];
    const Image image = unit_image(context, unit);
    if (!image.is_defined())
        return nullptr;
    if (unit.texture->target == TextureTarget::Buffer)
        return use_texels(context, unit.texture->texels, image, slot);
    note_access(context.stream, *image.storage, slot);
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

} // namespace

void set_textures(Context& context, const Executable& executable, hal::BindPoint point) {
    if (const std::optional<unsigned> unit = find_contested_unit(executable.samplers))
        invalid_operation("samplers of two types use texture unit %u", *unit);
    for (const TextureSlot& slot : executable.samplers) {
        const hal::Descriptor descriptor = use_texture(context, slot);
        context.stream.encoder().set_slots(point, ir::ResourceKind::Texture, slot.index, {&descriptor, 1});
    }
    for (const TextureSlot& slot : executable.images) {
        const hal::Descriptor descriptor{.view = use_image(context, slot)};
        context.stream.encoder().set_slots(point, ir::ResourceKind::Image, slot.index, {&descriptor, 1});
    }
}

} // namespace tepui::gl
