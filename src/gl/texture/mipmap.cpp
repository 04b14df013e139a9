#include "format/convert.h"
#include "gl/command/stream.h"
#include "gl/context/context.h"
#include "gl/pixel/kept_blocks.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/texture.h"

namespace tepui::gl {
namespace {

void shrink(Context& context, const Image& to, const Image& from, bool converts_srgb) {
    const auto whole = [&](const Image& image) {
        const auto [width, height, depth] = image.extent;
        meta::BlitBox box = image.blit_box(
            {}, {static_cast<int32_t>(width), static_cast<int32_t>(height), static_cast<int32_t>(depth)});
        if (converts_srgb)
            box.format = image.format;
        return box;
    };
    outdate_kept_blocks(to);
    context.stream.blit(
        *to.storage, *from.storage,
        {.to = whole(to), .from = whole(from), .aspects = to.base->aspects(), .filter = hal::Filter::Linear});
}

// A format that cannot be drawn to is drawn in another, and encoded by the host. Gives the level's best
// copy to filter the next one from, since the encoder's errors would add up.
Image fill_level(Context& context, const Image& to, const Image& from, bool converts_srgb) {
    const FormatInfo& format = describe(to.format);
    if (format.layout == FormatLayout::Plain) {
        shrink(context, to, from, converts_srgb);
        return to;
    }
    Image drawn{.base = to.base,
                .format = format.is_compressed() ? drawable_format(*context.device, to.format)
                                                 : Format::R16G16B16A16_SFLOAT,
                .extent = to.extent};
    drawn.allocate(*context.device);
    shrink(context, drawn, from, converts_srgb);
    convert_image(context, to, drawn);
    return to.storage->image->desc().dim == ir::Dim::D3 ? to : drawn;
}

bool can_have_mipmaps(const Profile& profile, const Image& base) {
    if (base.is_integer() || base.base->has_stencil())
        return false;
    const FormatLayout layout = describe(base.kind->storage).layout;
    if (!profile.is_es())
        return layout != FormatLayout::Etc && layout != FormatLayout::Astc;
    return base.base->is_color() && !base.is_compressed() &&
           (base.is_unsized() || base.base->is_legacy() || is_renderable(profile, *base.kind));
}

void generate_checked(Context& context, Texture& texture) {
    const Image& base = texture.base_image();
    if (texture.info().is_cube() && !texture.is_base_complete())
        invalid_operation("the faces of the cube map differ, or are missing");
    if (base.is_defined() && !can_have_mipmaps(context.profile, base))
        invalid_operation("mipmaps of %s cannot be generated", token_name(base.internal_format).c_str());
    if (!base.is_defined() && context.profile.is_es())
        invalid_operation("the base level has no image");
    generate_mipmaps(context, texture);
    context.stream.submit_if_full();
}

} // namespace

void generate_mipmaps(Context& context, Texture& texture) {
    if (!texture.is_base_complete() || !can_have_mipmaps(context.profile, texture.base_image()))
        return;
    const unsigned first = texture.base_level();
    const unsigned last = texture.last_mipmap_level();
    if (last <= first)
        return;
    Image image = texture.base_image();
    for (unsigned level = first + 1; level <= last && !texture.is_immutable(); ++level) {
        image.extent = texture.info().minify(image.extent, 1);
        for (unsigned face = 0; face < texture.info().faces(); ++face)
            texture.define(context, face, level, image);
    }
    texture.gather(context, last);
    Image above = texture.whole_level(first).with_layers_as_slices();
    for (unsigned level = first + 1; level <= last; ++level) {
        above = fill_level(context, texture.whole_level(level).with_layers_as_slices(), above,
                           texture.parameters.srgb_decode == GL_DECODE_EXT);
    }
}

void api::GenerateMipmap(Context& context, GLenum target) {
    Texture& texture = bound_texture(context, target);
    if (!texture.info().has_mipmaps())
        invalid_enum("target for mipmaps", target);
    generate_checked(context, texture);
}

void api::GenerateTextureMipmap(Context& context, GLuint name) {
    Texture& texture = named_texture(context, name);
    if (!texture.info().has_mipmaps())
        invalid_operation("a %s has no mipmaps", token_name(texture.info().token).c_str());
    generate_checked(context, texture);
}

} // namespace tepui::gl
