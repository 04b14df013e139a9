#include "gl/texture/specification.h"

#include "gl/command/stream.h"
#include "gl/context/context.h"

#include <algorithm>

namespace tepui::gl {
namespace {

void check_depth_target(const Context& context, TextureTarget target) {
    const bool allowed =
        target != TextureTarget::D3 && (target != TextureTarget::Cube || !context.profile.is_es());
    if (!allowed)
        invalid_operation("a %s cannot hold depth", token_name(describe(target).token).c_str());
}

void check_inside(const char* axis, int64_t offset, int64_t size, int64_t image_size, int64_t border) {
    if (offset < -border || offset + size > image_size + border)
        invalid_value("%jd texels from %s = %jd do not fit the image's %jd", size, axis, offset, image_size);
}

} // namespace

hal::Extent3D Size::checked() const {
    check_not_negative("the width", width);
    check_not_negative("the height", height);
    check_not_negative("the depth", depth);
    return {static_cast<uint32_t>(width), static_cast<uint32_t>(height), static_cast<uint32_t>(depth)};
}

const InternalFormat& texture_format(const Context& context, GLenum token) {
    const InternalFormat* format = find_internal_format(context.profile, token);
    if (!format || format->base == GL_STENCIL_INDEX)
        invalid_value("%s is not an internal format of textures", token_name(token).c_str());
    return *format;
}

hal::Offset3D border_origin(const ImageTarget& target, const Image& image) {
    const unsigned dimensions = describe(target.texture.target).dimensions;
    const auto start = -static_cast<int32_t>(image.border);
    return {start, dimensions > 1 ? start : 0, dimensions > 2 ? start : 0};
}

Image checked_image(const Context& context, const ImageTarget& target, GLint level,
                    const InternalFormat& format, const Size& size, GLint border) {
    const TextureTarget kind = target.texture.target;
    check_level(context, kind, level);
    const bool may_have_border = context.profile.is_compatibility() && kind != TextureTarget::Rectangle;
    if (border != 0 && !(border == 1 && may_have_border))
        invalid_value("the border is %d", border);
    Image image = Image::make(*context.device, format, size.checked());
    image.border = border;
    const hal::Offset3D origin = border_origin(target, image);
    image.extent =
        Size{size.width + 2 * origin.x, size.height + 2 * origin.y, size.depth + 2 * origin.z}.checked();
    if (kind == TextureTarget::Cube && size.width != size.height)
        invalid_value("a face of %d x %d is not square", size.width, size.height);
    if (!image.base->is_color())
        check_depth_target(context, kind);

    const auto [width, height, depth] = image.extent;
    const uint32_t limit = max_texture_size(context, kind) >> level;
    const bool within_limit = std::max({width, height, depth}) <= limit;
    if (!within_limit && !target.is_proxy)
        invalid_value("%u x %u x %u is past the limit of %u for level %d", width, height, depth, limit,
                      level);
    const uint64_t bytes = uint64_t{width} * height * depth * describe(image.format).block_bytes;
    if (within_limit && bytes * describe(kind).faces <= context.capabilities.memory_size / 2)
        return image;
    if (!target.is_proxy)
        fail(GL_OUT_OF_MEMORY, "an image of %ju bytes is too large for the device's memory", bytes);
    return {};
}

const Image& checked_subimage(const Context& context, const ImageTarget& target, GLint level,
                              const hal::Offset3D& offset, const Size& size) {
    check_level(context, target.texture.target, level);
    size.checked();
    const Image& image = target.texture.image(target.face, level);
    if (!image.is_defined() && std::min({offset.x, offset.y, offset.z}) >= 0)
        invalid_operation("level %d has no image", level);
    const hal::Offset3D origin = border_origin(target, image);
    check_inside("x", offset.x, size.width, image.extent.width, -origin.x);
    check_inside("y", offset.y, size.height, image.extent.height, -origin.y);
    check_inside("z", offset.z, size.depth, image.extent.depth, -origin.z);
    return image;
}

InnerBox clip_to_image(const Image& image, const hal::Offset3D& offset, const hal::Extent3D& extent) {
    const auto inner_size = [](int64_t start, int64_t size, int64_t limit) {
        return static_cast<uint32_t>(std::clamp<int64_t>(start + size, 0, limit) -
                                     std::clamp<int64_t>(start, 0, limit));
    };
    InnerBox box{{std::max(offset.x, 0), std::max(offset.y, 0), std::max(offset.z, 0)},
                 {inner_size(offset.x, extent.width, image.extent.width),
                  inner_size(offset.y, extent.height, image.extent.height),
                  inner_size(offset.z, extent.depth, image.extent.depth)}};
    if (!box.is_empty())
        box.skipped = {box.offset.x - offset.x, box.offset.y - offset.y, box.offset.z - offset.z};
    return box;
}

void image_changed(Context& context, const ImageTarget& target, GLint level) {
    Texture& texture = target.texture;
    if (texture.parameters.generate_mipmap && level == texture.parameters.base_level &&
        texture.target != TextureTarget::Rectangle && texture.is_base_complete())
        generate_mipmaps(context, texture);
    context.stream.submit_if_full();
}

} // namespace tepui::gl
