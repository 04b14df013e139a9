// The states that the texture unit reads a view by.

#include "drivers/v3d/image.h"
#include "format/convert.h"
#include "util/bits.h"
#include "util/half.h"

#include <algorithm>
#include <cmath>

namespace tepui::v3d {
namespace {

constexpr unsigned kWidthBits = 14;
constexpr uint32_t kAddressAlignment = 64;
constexpr uint32_t kMostTopPadding = 15;
constexpr float kLodSteps = 256, kGreatestLod = 15;

WrapMode wrap_of(const hal::SamplerDesc& sampler, unsigned axis) {
    switch (gpu_base::plain_wrap(sampler, axis)) {
    case hal::Wrap::Repeat: return WrapMode::Repeat;
    case hal::Wrap::MirroredRepeat: return WrapMode::MirroredRepeat;
    case hal::Wrap::ClampToEdge: return WrapMode::ClampToEdge;
    case hal::Wrap::ClampToBorder: return WrapMode::ClampToBorder;
    default: return WrapMode::MirrorClampToEdge;
    }
}

Filters filters_of(const hal::SamplerDesc& sampler) {
    return {sampler.min_filter == hal::Filter::Linear, sampler.mag_filter == hal::Filter::Linear,
            sampler.mip_filter != hal::MipFilter::None, sampler.mip_filter == hal::MipFilter::Linear};
}

} // namespace

Descriptor Descriptor::of(const hal::Descriptor& given) {
    return {static_cast<uint32_t>(vulkan_tier::address_of(given.buffer)),
            given.buffer.memory ? static_cast<uint32_t>(std::min<uint64_t>(given.buffer.size, UINT32_MAX))
                                : 0,
            static_cast<const View*>(given.view), static_cast<const Sampler*>(given.sampler)};
}

ImageKey Descriptor::key(ir::ResourceKind kind) const {
    using enum ir::ResourceKind;
    ImageKey result;
    if (kind == Texture || kind == Image)
        result = view ? view->key(kind == Image) : ImageKey{.is_null = true};
    if (!sampler)
        return result;
    result.has_seams = !sampler->desc.seamless_cube && (!view || view->desc().dim == ir::Dim::Cube);
    result.clamped_axes = gpu_base::clamped_axes(sampler->desc);
    if (kind != Texture || result.is_unfiltered)
        result.filters = filters_of(sampler->desc);
    return result;
}

View::View(hal::Image* image, const hal::ViewDesc& desc)
    : hal::View(image, desc), sampled_(desc.aspect == hal::Aspect::Stencil ? Format::R8_UINT : desc.format) {
    is_packed_stencil_ =
        sampled_ == Format::R8_UINT && storage().plane(desc.aspect).levels[0].surface.texel_bytes > 1;
}

View::View(const hal::BufferRange& range, Format format, const Swizzle4& swizzle)
    : hal::View(nullptr, {.dim = ir::Dim::Buffer, .format = format, .swizzle = swizzle}), buffer_(range),
      sampled_(word_of_three(format).value_or(format)) {}

Slice View::slice(hal::Aspect aspect, uint32_t layer) const {
    return storage().slice(aspect, desc().first_level, desc().first_layer + layer);
}

bool View::is_unfiltered() const {
    const FormatInfo& info = describe(sampled_);
    const Channel& first = info.depth.bits ? info.depth : info.color[0];
    return first.type == ChannelType::Float && first.bits == 32;
}

ImageKey View::key(bool is_storage) const {
    const TexelInfo* texel = sampled_format(sampled_).texel;
    if (!texel || (!image() && !property(ImageProperty::Width)))
        return {.is_null = true};
    return {.is_raster =
                is_raster() && (is_storage || desc().level_count == 1) && !describe(sampled_).is_compressed(),
            .is_half = texel->is_half && !is_storage,
            .is_unaligned = property(ImageProperty::FirstTexel) != 0,
            .has_three_words = word_of_three(desc().format).has_value(),
            .is_unfiltered = is_unfiltered(),
            .stored = is_storage ? sampled_ : Format::Undefined};
}

uint32_t View::property(ImageProperty which) const {
    if (which == ImageProperty::FirstTexel)
        return vulkan_tier::address_of(buffer_) % kAddressAlignment / describe(sampled_).block_bytes;
    if (const uint32_t texel_bytes = describe(desc().format).block_bytes; !image())
        return which != ImageProperty::Width ? 1
               : buffer_.memory ? buffer_.size / texel_bytes * (texel_bytes / describe(sampled_).block_bytes)
                                : 0;
    const hal::Extent3D extent = image()->level_extent(desc().first_level);
    const Slice first = slice(desc().aspect, 0);
    const Size size = describe(sampled_).is_compressed() ? Size{extent.width, extent.height} : first.size;
    switch (which) {
    case ImageProperty::Width: return size.width;
    case ImageProperty::Height: return size.height;
    case ImageProperty::Depth: return extent.depth;
    case ImageProperty::Layers: return desc().layer_count;
    case ImageProperty::Levels: return desc().level_count;
    case ImageProperty::Samples: return image()->desc().samples;
    case ImageProperty::RowPitch: return first.surface.pitch / first.surface.texel_bytes;
    default:
        return storage().plane(desc().aspect).layer_pitches[desc().first_level] / first.surface.texel_bytes;
    }
}

TextureState View::common_state() const {
    const SampledFormat format = sampled_format(sampled_);
    const auto source = [&](unsigned channel) {
        Swizzle chosen = desc().swizzle[channel];
        chosen = chosen <= Swizzle::W ? format.swizzle[static_cast<size_t>(chosen)] : chosen;
        // The hardware numbers the constants first.
        return static_cast<TexelSource>((static_cast<unsigned>(chosen) + 2) % 6);
    };
    return {.is_srgb = describe(sampled_).srgb,
            .depth = 1,
            .type = is_packed_stencil_ ? TexelType::Rgba8Uint : format.texel->type,
            .red = source(0),
            .green = source(1),
            .blue = source(2),
            .alpha = source(3)};
}

TextureState View::row_state() const {
    TextureState state = common_state();
    uint32_t texels = property(ImageProperty::FirstTexel) + property(ImageProperty::Width);
    state.address = vulkan_tier::address_of(buffer_) / kAddressAlignment * kAddressAlignment;
    if (image()) {
        const uint32_t layers =
            desc().dim == ir::Dim::D3 ? property(ImageProperty::Depth) : desc().layer_count;
        texels = layers * property(ImageProperty::LayerPitch);
        state.address = slice(desc().aspect, 0).address;
    }
    state.width = texels & low_bits(kWidthBits);
    state.height = texels >> kWidthBits & low_bits(kWidthBits);
    return state;
}

TextureState View::texture_state(const Image& tiled) const {
    const hal::ViewDesc& view = desc();
    const hal::ImageDesc& whole = tiled.desc();
    // The hardware would infer other levels for this view, so it gets its one level as an image of its own.
    const bool is_detached = describe(sampled_).is_compressed() != describe(whole.format).is_compressed() ||
                             (whole.dim == ir::Dim::D3 && view.dim != ir::Dim::D3);
    const uint32_t top_level = is_detached ? view.first_level : 0;
    const Slice top = tiled.slice(view.aspect, top_level, view.first_layer);
    const Level& level = tiled.plane(view.aspect).levels[top_level];
    Size size = whole.samples > 1 ? level.size : Size{whole.extent.width, whole.extent.height};
    if (is_detached) {
        const bool keeps_layout =
            is_uif(top.surface.tiling)
                ? top.surface.padding_below(top.size.height) <= kMostTopPadding
                : lay_out({top.size, 1, 1, top.surface.texel_bytes})[0].surface == top.surface;
        size = keeps_layout ? top.size : level.size;
    }
    TextureState state = common_state();
    state.address = top.address;
    state.layer_pitch = tiled.plane(view.aspect).layer_pitches[top_level];
    state.width = size.width;
    state.height = size.height;
    state.depth = view.dim == ir::Dim::D3 ? whole.extent.depth : view.layer_count;
    state.first_level = view.first_level - top_level;
    state.last_level = is_detached ? 0 : view.first_level + view.level_count - 1;
    state.is_extended = state.top_is_uif = is_uif(top.surface.tiling);
    state.top_has_xor = top.surface.tiling == Tiling::UifXor;
    state.top_padding =
        state.top_is_uif ? top.surface.padding_below(is_detached ? size.height : level.size.height) : 0;
    return state;
}

// In the hardware's order of channels, and within the format's range.
Color View::border_color(const Color& color) const {
    const FormatInfo& info = describe(sampled_);
    const SampledFormat format = sampled_format(sampled_);
    Color border;
    for (unsigned index = 0; index < border.bits.size(); ++index) {
        if (format.swizzle[index] > Swizzle::W)
            continue;
        const uint32_t bits =
            clamp_to_channel(color.bits[index], info.depth.bits ? info.depth : info.color[index]);
        border.bits[static_cast<size_t>(format.swizzle[index])] =
            format.texel->is_half ? float_to_half(std::bit_cast<float>(bits)) : bits;
    }
    return border;
}

SamplerState View::sampler_state(hal::SamplerDesc given) const {
    // The shader then filters, and chooses the levels.
    if (is_unfiltered() && filters_of(given).any() && !given.compare)
        given = {.mip_filter = hal::MipFilter::Nearest,
                 .wrap = {gpu_base::plain_wrap(given, 0), gpu_base::plain_wrap(given, 1),
                          gpu_base::plain_wrap(given, 2)},
                 .border = given.border};
    // Without mipmaps, the least step above level 0 still tells minification from magnification.
    const auto limit = [&](float lod) {
        const float greatest = given.mip_filter == hal::MipFilter::None ? 1 : kGreatestLod * kLodSteps;
        return static_cast<uint32_t>(std::clamp(std::round(lod * kLodSteps), 0.0f, greatest));
    };
    SamplerState state{
        .magnifies_nearest = given.mag_filter == hal::Filter::Nearest,
        .minifies_nearest = given.min_filter == hal::Filter::Nearest,
        .takes_nearest_level = given.mip_filter != hal::MipFilter::Linear,
        .comparison = static_cast<Comparison>(given.compare.value_or(hal::CompareOp::Never)),
        .min_lod = limit(given.min_lod),
        .max_lod = limit(std::max(given.max_lod, given.min_lod)),
        .lod_bias = static_cast<int32_t>(std::clamp(given.lod_bias, -kGreatestLod, kGreatestLod) * kLodSteps),
        .wrap_s = wrap_of(given, 0),
        .wrap_t = desc().dim == ir::Dim::D1 ? WrapMode::Repeat : wrap_of(given, 1),
        .wrap_r = wrap_of(given, 2)};
    if (const Color border = border_color(given.border); border != Color{}) {
        state.border = BorderColor::Custom;
        std::tie(state.border_red, state.border_green, state.border_blue, state.border_alpha) =
            std::tuple_cat(border.bits);
    }
    return state;
}

} // namespace tepui::v3d
