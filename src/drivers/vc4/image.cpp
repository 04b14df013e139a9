#include "drivers/vc4/image.h"

#include "drivers/gles2_tier/transfers.h"
#include "format/convert.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::vc4 {

namespace {

bool is_vertex_format(const FormatInfo& info) {
    const Channel& first = info.color[0];
    const auto is_like_first = [&](const Channel& channel) {
        return !channel.bits || channel.bits == first.bits;
    };
    if (info.layout != FormatLayout::Plain || info.srgb || !std::ranges::all_of(info.color, is_like_first))
        return false;
    switch (first.type) {
    case ChannelType::Float:
    case ChannelType::Fixed: return first.bits == 32;
    case ChannelType::Unorm:
    case ChannelType::Snorm:
    case ChannelType::Uscaled:
    case ChannelType::Sscaled: return first.bits == 8 || first.bits == 16;
    default: return false;
    }
}

} // namespace

TexelLayout::TexelLayout(Format format)
    : type(format == Format::R5G6B5_UNORM_PACK16 ? TexelType::Rgb565 : TexelType::Rgba8888),
      swaps_red_and_blue(type == TexelType::Rgba8888 && describe(format).color[0].offset),
      has_alpha(describe(format).color[3].bits) {}

hal::FormatFeatures format_features(Format format) {
    using enum hal::FormatFeature;
    hal::FormatFeatures features;
    switch (format) {
    case Format::R8G8B8A8_UNORM:
    case Format::R8G8B8X8_UNORM:
    case Format::B8G8R8A8_UNORM:
    case Format::B8G8R8X8_UNORM:
    case Format::R5G6B5_UNORM_PACK16: features = {Sampled, Filtered, ColorAttachment, Blended}; break;
    case Format::R8G8B8A8_SRGB:
    case Format::R8G8B8X8_SRGB: features = {Sampled, Filtered, ColorAttachment}; break;
    case Format::D24_UNORM_S8_UINT:
    case Format::X8_D24_UNORM_PACK32: features = {Sampled, DepthStencilAttachment}; break;
    default: break;
    }
    features.set(Vertex, is_vertex_format(describe(format)));
    return features;
}

uint32_t pack_tile_color(Format format, const std::array<float, 4>& color) {
    const Format bytes = describe(format).srgb                    ? Format::R8G8B8A8_SRGB
                         : TexelLayout(format).swaps_red_and_blue ? Format::B8G8R8A8_UNORM
                                                                  : Format::R8G8B8A8_UNORM;
    uint32_t word = 0;
    pack_color(bytes, Color::from_floats(color), &word);
    return word;
}

Image::Image(const hal::ImageDesc& desc) : gles2_tier::Image(desc) {
    const FormatInfo& info = describe(desc.format);
    const hal::Extent3D& extent = desc.extent;
    depth_is_high = info.is_depth_stencil();
    uint32_t smaller_levels = 0;
    for (uint32_t level = 0; level < desc.levels; ++level) {
        surfaces_[level] = desc.linear
                               ? Surface(Tiling::Raster, extent.width, extent.height, info.block_bytes)
                               : Surface::texture_level(extent.width, extent.height, info.block_bytes, level);
        smaller_levels += level ? surfaces_[level].size() : 0;
    }
    offsets_[0] = align_up(smaller_levels, kTextureAlignment);
    for (uint32_t level = 1; level < desc.levels; ++level)
        offsets_[level] = offsets_[level - 1] - surfaces_[level].size();
    layer_stride_ = offsets_[0] + align_up(surfaces_[0].size(), kTextureAlignment);
}

hal::MemoryRequirements Image::requirements() const {
    return {uint64_t{layer_stride_} * desc().layers * desc().extent.depth, kTextureAlignment};
}

hal::LevelLayout Image::layout(uint32_t level) const {
    return {offsets_[level], surfaces_[level].pitch(), layer_stride_};
}

Image::Run Image::locate(uint32_t level, uint32_t layer, uint32_t x, uint32_t y) const {
    const Surface& texels = surfaces_[level];
    return {offsets_[level] + layer * layer_stride_ + texels.offset(x, y),
            texels.run_length() - x % texels.run_length()};
}

Subimage allocate_like(gles2_tier::Device& device, const Subimage& model, hal::Extent3D extent,
                       uint32_t levels, uint32_t layers) {
    const Ref<hal::Image> image = device.allocate_image(
        {.format = model.image->desc().format, .extent = extent, .levels = levels, .layers = layers});
    if (!image)
        throw std::bad_alloc();
    return {static_cast<Image*>(image.get())};
}

void copy_level(gles2_tier::Device& device, const Subimage& to, const Subimage& from, hal::Extent3D extent) {
    const auto region = [&](const Subimage& part) {
        return hal::ImageRegion{part.image.get(),
                                part.level,
                                hal::Aspects::all(),
                                {0, 0, static_cast<int32_t>(part.layer)},
                                extent};
    };
    gles2_tier::transfer(device.jobs, gles2_tier::command::CopyImage{region(to), region(from)});
}

Subimage View::sampled(gles2_tier::Device& device) {
    Subimage original = subimage();
    const hal::ImageDesc& whole = image()->desc();
    const bool is_power_of_two =
        std::has_single_bit(whole.extent.width) && std::has_single_bit(whole.extent.height);
    if (!whole.linear && original.offset() % kTextureAlignment == 0 &&
        (original.level == 0 || is_power_of_two))
        return original;

    const uint32_t layers = desc().dim == ir::Dim::Cube ? desc().layer_count : 1;
    const auto extent_of = [&](uint32_t level) {
        const hal::Extent3D extent = image()->level_extent(original.level + level);
        return hal::Extent3D{extent.width, extent.height, layers};
    };
    if (!copy_.image || copied_version_ != source().version) {
        // A new one, since the job that is being built may use the last.
        copy_ = allocate_like(device, original, {extent_of(0).width, extent_of(0).height}, desc().level_count,
                              layers);
        for (uint32_t level = 0; level < desc().level_count; ++level)
            copy_level(device, {copy_.image, level}, {original.image, original.level + level, original.layer},
                       extent_of(level));
        copied_version_ = source().version;
    }
    return copy_;
}

} // namespace tepui::vc4
