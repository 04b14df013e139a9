#include "gl/context/objects.h"
#include "gl/texture/specification.h"

#include <algorithm>

namespace tepui::gl {
namespace {

bool can_view(const Texture& original, TextureTarget target) {
    const TargetInfo& from = original.info();
    const TargetInfo& to = describe(target);
    if (from.image_dim() != to.image_dim() || from.is_multisampled() != to.is_multisampled() ||
        from.has_mipmaps() != to.has_mipmaps() || to.dimensions == 0)
        return false;
    return !to.is_cube() || from.is_layered();
}

// Gives the first level of the view, whose layers are so far its slices.
Image with_shape(Image image, TextureTarget target, uint32_t layers) {
    const TargetInfo& info = describe(target);
    const bool has_count =
        info.is_array() ? !info.is_cube() || layers % kCubeFaces == 0 : layers == info.faces();
    if (!has_count || layers == 0)
        invalid_value("a %s cannot have %u layers", token_name(info.token).c_str(), layers);
    if (info.is_cube() && image.extent.width != image.extent.height)
        invalid_operation("the layers are not square");
    if (target != TextureTarget::D3)
        image.extent.depth = info.is_array() ? layers : 1;
    image.rows_are_layers = target == TextureTarget::D1Array;
    if (image.rows_are_layers)
        std::swap(image.extent.height, image.extent.depth);
    return image;
}

} // namespace

void api::TextureView(Context& context, GLuint name, GLenum token, GLuint original_name, GLenum format,
                      GLuint first_level, GLuint levels, GLuint first_layer, GLuint layers) {
    NameTable<Texture>& textures = context.shared->textures;
    const Texture* original = textures.find(original_name);
    if (!original || name == 0)
        invalid_value("%u is no texture, or the view's name is zero", original_name);
    if (!textures.is_reserved(name) || textures.find(name))
        invalid_operation("the name %u has not been generated, or already has a target", name);
    if (!original->is_immutable())
        invalid_operation("texture %u is not immutable", original_name);
    const std::optional<TextureTarget> target = find_texture_target(context, token);
    if (!target || !can_view(*original, *target))
        invalid_operation("a %s cannot be viewed as a %s", token_name(original->info().token).c_str(),
                          token_name(token).c_str());
    const StorageRange& range = original->range;
    check_index("the first level", first_level, range.level_count);
    check_index("the first layer", first_layer, range.layer_count);

    Image image = original->image(0, first_level).with_layers_as_slices();
    const bool is_same = format == image.internal_format;
    const InternalFormat* kind = is_same ? image.kind : find_internal_format(context.profile, format);
    if (!kind || !have_one_class(*kind, *image.kind))
        invalid_operation("%s cannot be viewed as %s", token_name(image.internal_format).c_str(),
                          token_name(format).c_str());
    if (levels == 0)
        invalid_value("the view has no levels");
    const Image reformatted = Image::make(*context.device, *kind, {});
    image.internal_format = format;
    image.kind = kind;
    image.base = reformatted.base;
    image.format = is_same ? image.format : reformatted.format;
    image.layer += first_layer;
    const bool is_single = !describe(*target).is_array() && !describe(*target).is_cube();
    image =
        with_shape(image, *target, is_single ? layers : std::min(layers, range.layer_count - first_layer));

    const Ref<Texture> view = make_ref<Texture>(name, *target);
    view->define_immutable(context, image, std::min(levels, range.level_count - first_level));
    view->storage_levels = original->storage_levels;
    textures.insert(view);
}

} // namespace tepui::gl
