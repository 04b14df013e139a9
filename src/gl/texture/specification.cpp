#include "gl/texture/specification.h"

#include "format/convert.h"
#include "gl/command/stream.h"
#include "gl/context/context.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::gl {
namespace {

bool has_textures_of(const Profile& profile, const BaseFormat& base) {
    if (base.token == GL_STENCIL_INDEX)
        return profile.has(Ext::ARB_texture_stencil8) || profile.has(Ext::OES_texture_stencil8);
    return base.is_color() || profile.flavor() != Flavor::Es1;
}

bool target_takes_blocks(TextureTarget target, Format format) {
    const bool has_slices =
        format >= Format::BC6H_UFLOAT_BLOCK && describe(format).layout != FormatLayout::Etc;
    const TargetInfo& info = describe(target);
    return info.has_mipmaps() && (info.texel_axes() == 2 || (target == TextureTarget::D3 && has_slices));
}

bool is_within_limits(const Context& context, const ImageTarget& target, const Image& image, unsigned level) {
    const auto [width, height, depth] = image.extent;
    const hal::Extent3D limit =
        target.texture.info().minify(max_texture_extent(context, target.texture.target), level);
    const bool has_size = width <= limit.width && height <= limit.height && depth <= limit.depth;
    if (!has_size && !target.is_proxy)
        invalid_value("%u x %u x %u is past the limit of %u x %u x %u for level %u", width, height, depth,
                      limit.width, limit.height, limit.depth, level);
    const uint64_t bytes = uint64_t{width} * height * depth * image.samples * target.texture.info().faces() *
                           describe(decoded_format(image.format)).block_bytes;
    const bool has_memory = bytes <= context.capabilities.memory_size / 2;
    if (!has_memory && !target.is_proxy)
        fail(GL_OUT_OF_MEMORY, "an image of %ju bytes is too large for the device's memory", bytes);
    return has_size && has_memory;
}

} // namespace

ImageTarget bound_image_target(Context& context, const TargetName& name) {
    const auto index = static_cast<unsigned>(name.target);
    if (name.is_proxy)
        return {*context.proxy_textures[index], 0, true};
    return {*context.texture_units[context.state.texture.active_unit][index], name.face};
}

ImageTarget bound_image_target(Context& context, GLenum token, unsigned dimensions, bool allow_proxy) {
    const std::optional<TargetName> name = find_target_name(context, token);
    if (!name || token == GL_TEXTURE_CUBE_MAP || (name->is_proxy && !allow_proxy) ||
        !describe(name->target).takes_pixels() ||
        (dimensions && dimensions != describe(name->target).dimensions))
        invalid_enum("image target", token);
    return bound_image_target(context, {name->target, name->face.value_or(0), name->is_proxy});
}

ImageTarget named_image_target(const Context& context, GLuint name, unsigned dimensions) {
    Texture& texture = named_texture(context, name);
    const TargetInfo& info = texture.info();
    if (!info.takes_pixels() || (dimensions && dimensions != (info.is_cube() ? 3 : info.dimensions)))
        invalid_operation("texture %u is a %s", name, token_name(info.token).c_str());
    return {texture};
}

hal::Extent3D Size::checked() const {
    check_not_negative("the width", width);
    check_not_negative("the height", height);
    check_not_negative("the depth", depth);
    return {static_cast<uint32_t>(width), static_cast<uint32_t>(height), static_cast<uint32_t>(depth)};
}

const InternalFormat& texture_format(const Context& context, GLenum token) {
    const InternalFormat* format = find_internal_format(context.profile, token);
    if (!format || !has_textures_of(context.profile, base_format(format->base)))
        invalid_value("%s is not an internal format of textures", token_name(token).c_str());
    return *format;
}

bool target_takes(const Profile& profile, TextureTarget target, const InternalFormat& format) {
    if (describe(target).is_multisampled())
        return suits_renderbuffers(profile, format);
    if (format.is_compressed())
        return target_takes_blocks(target, format.storage);
    if (!describe(format.storage).is_depth_stencil())
        return true;
    return target != TextureTarget::D3 && (target != TextureTarget::Cube || profile.is_at_least(0, 30));
}

bool can_encode(const InternalFormat& format) {
    return !format.is_compressed() || describe(format.storage).layout == FormatLayout::Bc;
}

uint64_t compressed_bytes(const InternalFormat& format, const hal::Extent3D& extent) {
    const FormatInfo& blocks = describe(format.storage);
    return uint64_t{divide_up(extent.width, blocks.block_width)} *
           divide_up(extent.height, blocks.block_height) * extent.depth * blocks.block_bytes;
}

hal::Offset3D border_origin(const ImageTarget& target, const Image& image) {
    const unsigned axes = target.texture.info().texel_axes();
    const auto start = -static_cast<int32_t>(image.border);
    return {start, axes > 1 ? start : 0, axes > 2 ? start : 0};
}

Size size_with_border(const ImageTarget& target, const Image& image) {
    const hal::Offset3D origin = border_origin(target, image);
    return {static_cast<GLsizei>(image.extent.width) - 2 * origin.x,
            static_cast<GLsizei>(image.extent.height) - 2 * origin.y,
            static_cast<GLsizei>(image.extent.depth) - 2 * origin.z};
}

Image checked_image(const Context& context, const ImageTarget& target, GLint level,
                    const InternalFormat& format, const Size& size, GLint border, uint32_t samples) {
    const TargetInfo& info = target.texture.info();
    check_level(context, target.texture.target, level);
    if (border != 0 && !(border == 1 && context.profile.is_compatibility() && info.has_mipmaps()))
        invalid_value("the border is %d", border);
    Image image = Image::make(*context.device, format, size.checked());
    image.border = border;
    image.samples = samples;
    image.rows_are_layers = target.texture.target == TextureTarget::D1Array;
    const hal::Offset3D origin = border_origin(target, image);
    image.extent =
        Size{size.width + 2 * origin.x, size.height + 2 * origin.y, size.depth + 2 * origin.z}.checked();
    if (info.is_cube() && (size.width != size.height || (info.is_array() && size.depth % kCubeFaces)))
        invalid_value("%d x %d x %d texels are not whole cubes", size.width, size.height, size.depth);
    if (!target_takes(context.profile, target.texture.target, format) || (border && format.is_compressed()))
        invalid_operation("this %s cannot hold %s", token_name(info.token).c_str(),
                          token_name(format.token).c_str());
    return is_within_limits(context, target, image, level) ? image : Image{};
}

void check_mutable(const Texture& texture) {
    if (texture.is_immutable())
        invalid_operation("texture %u is immutable", texture.name);
}

Image checked_subimage(const Context& context, const ImageTarget& target, GLint level,
                       const hal::Offset3D& offset, const Size& size) {
    check_level(context, target.texture.target, level);
    size.checked();
    Image image = target.image(level);
    if (!image.is_defined() && std::min({offset.x, offset.y, offset.z}) >= 0)
        invalid_operation("level %d has no image, or faces that differ", level);
    check_inside(image, border_origin(target, image), offset, size);
    check_whole_blocks(image, offset, size);
    return image;
}

void check_inside(const Image& image, const hal::Offset3D& border, const hal::Offset3D& offset,
                  const Size& size, GLenum error) {
    const auto check = [&](const char* axis, int64_t start, int64_t count, int64_t first, int64_t limit) {
        if (start < first || start + count > limit - first)
            fail(error, "%jd texels from %s = %jd do not fit the image's %jd", count, axis, start, limit);
    };
    check("x", offset.x, size.width, border.x, image.extent.width);
    check("y", offset.y, size.height, border.y, image.extent.height);
    check("z", offset.z, size.depth, border.z, image.extent.depth);
}

void check_whole_blocks(const Image& image, const hal::Offset3D& offset, const Size& size, GLenum error) {
    if (!image.is_compressed())
        return;
    const auto is_whole = [](int64_t start, int64_t count, int64_t limit, int64_t block) {
        return start % block == 0 && (count % block == 0 || start + count == limit);
    };
    const FormatInfo& blocks = describe(image.kind->storage);
    if (!is_whole(offset.x, size.width, image.extent.width, blocks.block_width) ||
        !is_whole(offset.y, size.height, image.extent.height, blocks.block_height))
        fail(error, "the box cuts through blocks of %u x %u texels", blocks.block_width, blocks.block_height);
}

void check_same_kind(const InternalFormat& format, const ClientFormat& client) {
    const auto leading_aspect = [](hal::Aspects aspects) { return *SetBits(aspects.bits); };
    if (leading_aspect(base_format(format.base).aspects()) != leading_aspect(client.aspects()) ||
        format.is_integer() != client.is_integer) {
        invalid_operation("%s does not go with the image's %s", token_name(client.format).c_str(),
                          token_name(format.token).c_str());
    }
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
    if (texture.parameters.generate_mipmap && level == texture.parameters.base_level)
        generate_mipmaps(context, texture);
    context.stream.submit_if_full();
}

} // namespace tepui::gl
