#include "gl/texture/image.h"

namespace tepui::gl {
namespace {

// The bits of a channel of an uncompressed format of about the same quality.
uint8_t precision_of_blocks(Format format) {
    if (format <= Format::BC3_SRGB_BLOCK)
        return 4;
    if (format <= Format::BC5_SNORM_BLOCK)
        return 8;
    const FormatInfo& info = describe(format);
    return info.layout == FormatLayout::Etc ? std::min<uint8_t>(info.color[0].bits, 11) : info.color[0].bits;
}

} // namespace

Image Image::make(const hal::Device& device, const InternalFormat& format, const hal::Extent3D& extent) {
    const Format stored = storage_format(device, format);
    return {.internal_format = reported_format(format),
            .kind = &format,
            .base = &base_format(format.base, stored),
            .format = stored,
            .extent = extent};
}

void Image::allocate(hal::Device& device) {
    if (is_empty())
        return;
    storage = ImageStorage::allocate(device, {.format = format,
                                              .extent = {extent.width, extent.height},
                                              .layers = extent.depth,
                                              .samples = samples});
}

Image Image::with_layers_as_slices() const {
    Image image = *this;
    if (std::exchange(image.rows_are_layers, false))
        std::swap(image.extent.height, image.extent.depth);
    return image;
}

Image Image::slice(uint32_t index) const {
    Image image = with_layers_as_slices();
    if (index >= image.extent.depth)
        return {};
    image.extent.depth = 1;
    image.layer += index;
    return image;
}

hal::ImageRegion Image::region(hal::Offset3D offset, const hal::Extent3D& size, hal::Aspects aspects) const {
    if (rows_are_layers)
        return with_layers_as_slices().region({offset.x, 0, offset.y}, {size.width, 1, size.height}, aspects);
    if (flip_y)
        offset.y = static_cast<int32_t>(extent.height - size.height) - offset.y;
    offset.z += static_cast<int32_t>(layer);
    return {storage->image.get(), level, aspects, offset, size};
}

meta::BlitBox Image::blit_box(hal::Offset3D start, hal::Offset3D end) const {
    for (hal::Offset3D* corner : {&start, &end}) {
        if (flip_y)
            corner->y = static_cast<int32_t>(extent.height - corner->y);
        corner->z += static_cast<int32_t>(layer);
    }
    return {storage->image.get(), linear_format(format), level, start, end};
}

Channel Image::channel(GLenum component) const {
    if (!is_defined())
        return {};
    const FormatInfo& info = describe(block_format());
    const auto stored = [&](unsigned index) {
        const auto source = static_cast<unsigned>(base->sampled[index]);
        Channel channel = source < info.color.size() ? info.color[source] : Channel{};
        if (channel.bits && info.is_compressed())
            channel.bits = precision_of_blocks(block_format());
        return channel;
    };
    const bool is_luminance = base->token == GL_LUMINANCE || base->token == GL_LUMINANCE_ALPHA;
    switch (component) {
    case GL_DEPTH: return base->has_depth() ? info.depth : Channel{};
    case GL_STENCIL: return base->has_stencil() ? info.stencil : Channel{};
    case GL_LUMINANCE: return is_luminance ? stored(0) : Channel{};
    case GL_INTENSITY: return base->token == GL_INTENSITY ? stored(0) : Channel{};
    case GL_ALPHA: return base->token != GL_INTENSITY ? stored(3) : Channel{};
    default: return base->is_rgba() ? stored(component - GL_RED) : Channel{};
    }
}

GLenum Image::component_type() const {
    const FormatInfo& info = describe(format);
    return gl::component_type(info.color[0].bits ? info.color[0]
                              : info.depth.bits  ? info.depth
                                                 : info.stencil);
}

GLenum component_type(const Channel& channel) {
    switch (channel.type) {
    case ChannelType::None: return GL_NONE;
    case ChannelType::Unorm: return GL_UNSIGNED_NORMALIZED;
    case ChannelType::Snorm: return GL_SIGNED_NORMALIZED;
    case ChannelType::Uint: return GL_UNSIGNED_INT;
    case ChannelType::Sint: return GL_INT;
    default: return GL_FLOAT;
    }
}

} // namespace tepui::gl
