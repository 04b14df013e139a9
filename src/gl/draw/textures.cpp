#include "gl/command/stream.h"
#include "gl/draw/prepare.h"
#include "gl/texture/texture.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

// What an incomplete texture samples as: (0, 0, 0, 1).
Texture& black_texture(Context& context, TextureTarget target) {
    Ref<Texture>& black = context.black_textures[static_cast<unsigned>(target)];
    if (black)
        return *black;
    const Ref<Texture> texture = make_ref<Texture>(0, target);
    texture->parameters.swizzle = {GL_ZERO, GL_ZERO, GL_ZERO, GL_ONE};
    const Image texel = Image::make(*context.device, *find_internal_format(context.profile, GL_RGBA), {});
    for (unsigned face = 0; face < describe(target).faces; ++face)
        texture->define(context, face, 0, texel);
    black = texture;
    return *black;
}

hal::Descriptor use_texture(Context& context, const TextureSlot& slot) {
    Texture& texture = *context.texture_units[slot.unit()][static_cast<unsigned>(slot.target)];
    const Texture::Binding* binding =
        &texture.binding(context, context.state.texture.lod_bias[slot.unit()], slot.shadow);
    if (!binding->storage && slot.shadow)
        return {};
    if (!binding->storage)
        binding = &black_texture(context, slot.target).binding(context, 0, false);
    for (const unsigned stage : SetBits(slot.stages.bits))
        context.stream.read(*binding->storage, static_cast<hal::PipelineStage>(stage));
    context.stream.keep(binding->sampler);
    return {.view = binding->view, .sampler = binding->sampler.get()};
}

} // namespace

void set_textures(Context& context, const Executable& executable, hal::BindPoint point) {
    if (const std::optional<unsigned> unit = find_contested_unit(executable.samplers))
        invalid_operation("samplers of two types use texture unit %u", *unit);
    for (const TextureSlot& slot : executable.samplers) {
        const hal::Descriptor descriptor = use_texture(context, slot);
        context.stream.encoder().set_slots(point, ir::ResourceKind::Texture, slot.index, {&descriptor, 1});
    }
}

} // namespace tepui::gl
