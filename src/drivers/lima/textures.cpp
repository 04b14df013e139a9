#include "drivers/lima/textures.h"

#include "drivers/lima/image.h"
#include "util/bits.h"

#include <algorithm>
#include <cmath>

namespace tepui::lima {

namespace {

constexpr int kLargestBias = 255;

// With nearest filtering the hardware's Clamp lets the border in, where GL's does not.
WrapMode wrap_mode(hal::Wrap wrap, bool is_nearest) {
    switch (wrap) {
    case hal::Wrap::Repeat: break;
    case hal::Wrap::MirroredRepeat: return WrapMode::MirroredRepeat;
    case hal::Wrap::ClampToEdge: return WrapMode::ClampToEdge;
    case hal::Wrap::ClampToBorder: return WrapMode::ClampToBorder;
    case hal::Wrap::MirrorClampToEdge: return WrapMode::MirrorClampToEdge;
    case hal::Wrap::MirrorClampToBorder: return WrapMode::MirrorClampToBorder;
    case hal::Wrap::Clamp: return is_nearest ? WrapMode::ClampToEdge : WrapMode::Clamp;
    case hal::Wrap::MirrorClamp: return is_nearest ? WrapMode::MirrorClampToEdge : WrapMode::MirrorClamp;
    }
    return WrapMode::Repeat;
}

TextureDescriptor describe_view(const gles2_tier::View& view) {
    const ImageFormat& format = *find_image_format(view.desc().format);
    const hal::Extent3D extent = extent_of(view);
    const ir::Dim dim = view.desc().dim;
    const bool is_linear = view.image()->desc().linear;
    return {.format = format.texel,
            .swap_red_blue = format.swap_red_blue && describe(format.format).color[2].bits,
            .pitch = is_linear ? static_cast<uint32_t>(view.image()->layout(0).row_pitch) : 0,
            .cube = dim == ir::Dim::Cube,
            .dimensions = dim == ir::Dim::D1                           ? Dimensions::One
                          : dim == ir::Dim::D3 || dim == ir::Dim::Cube ? Dimensions::Three
                                                                       : Dimensions::Two,
            .has_pitch = is_linear,
            .width = extent.width,
            .height = extent.height,
            .depth = dim == ir::Dim::D3 ? extent.depth : 1,
            .layout = is_linear ? TexelLayout::Linear : TexelLayout::Tiled};
}

void add_levels_of_detail(TextureDescriptor& out, const hal::SamplerDesc& sampler, uint32_t levels) {
    const auto steps = [](float lod, int low, int high) {
        return static_cast<int>(
            std::fmin(std::fmax(lod * kLodSteps, static_cast<float>(low)), static_cast<float>(high)));
    };
    const int last =
        sampler.mip_filter == hal::MipFilter::None ? 0 : static_cast<int>(levels - 1) * kLodSteps;
    out.max_lod = steps(sampler.max_lod, 0, last);
    out.min_lod = steps(sampler.min_lod, 0, static_cast<int>(out.max_lod));
    out.mip_mode = sampler.mip_filter == hal::MipFilter::Linear ? MipMode::Linear : MipMode::Nearest;
    const int own_bias = nearest_lod_bias(
        out.min_nearest, out.mag_nearest && out.mip_mode == MipMode::Nearest && out.min_lod != out.max_lod);
    out.lod_bias = std::clamp(steps(sampler.lod_bias, -kLargestBias, kLargestBias) + own_bias, -kLargestBias,
                              kLargestBias);
}

void add_sampler(TextureDescriptor& out, const hal::SamplerDesc& sampler) {
    out.unnormalized = sampler.unnormalized;
    out.min_nearest = sampler.min_filter == hal::Filter::Nearest;
    out.mag_nearest = sampler.mag_filter == hal::Filter::Nearest;
    out.wrap_s = wrap_mode(sampler.wrap[0], out.min_nearest);
    out.wrap_t = wrap_mode(sampler.wrap[1], out.min_nearest);
    out.wrap_r = wrap_mode(sampler.wrap[2], out.min_nearest);
    const std::array<float, 4> border = sampler.border.floats();
    out.border_red = to_unorm(border[0], UINT16_MAX);
    out.border_green = to_unorm(border[1], UINT16_MAX);
    out.border_blue = to_unorm(border[2], UINT16_MAX);
    out.border_alpha = to_unorm(border[3], UINT16_MAX);
}

uint32_t upload(JobMemory& memory, const gles2_tier::View& view, const TextureDescriptor& descriptor) {
    const uint32_t levels = divide_up(descriptor.max_lod, kLodSteps) + 1;
    Stream stream;
    stream << descriptor;
    stream.bytes.resize(divide_up(TextureDescriptor::kBits + levels * LevelAddress::kBits, 8));
    for (uint32_t level = 0; level < levels; ++level)
        pack(LevelAddress{address_of(view, level)}, stream.bytes.data(),
             TextureDescriptor::kBits + level * LevelAddress::kBits);
    memory.use(view.source().storage);
    return memory.upload(stream.bytes);
}

} // namespace

compiler::TextureState shader_state(const gles2_tier::Texture& texture) {
    using enum Swizzle;
    if (!texture.view)
        return {{Zero, Zero, Zero, Zero}};
    const FormatInfo& format = describe(texture.view->desc().format);
    Swizzle4 swizzle = texture.view->desc().swizzle;
    // The hardware gives one channel as luminance.
    for (Swizzle& from : swizzle) {
        if ((from == Y || from == Z) && !format.color[1].bits)
            from = Zero;
    }
    return {swizzle, static_cast<uint8_t>(texture.sampler->desc.compare.value_or(hal::CompareOp::LessEqual)),
            format.srgb};
}

uint32_t upload_texture(JobMemory& memory, const gles2_tier::Texture& texture, bool is_rectangle) {
    TextureDescriptor descriptor = describe_view(*texture.view);
    add_sampler(descriptor, texture.sampler->desc);
    add_levels_of_detail(descriptor, texture.sampler->desc, texture.view->desc().level_count);
    descriptor.unnormalized |= is_rectangle;
    return upload(memory, *texture.view, descriptor);
}

uint32_t upload_attachment(JobMemory& memory, const gles2_tier::View& view) {
    constexpr hal::Wrap kEdge = hal::Wrap::ClampToEdge;
    TextureDescriptor descriptor = describe_view(view);
    add_sampler(descriptor, {.wrap = {kEdge, kEdge, kEdge}, .unnormalized = true});
    descriptor.dimensions = Dimensions::Two;
    descriptor.cube = false;
    if (descriptor.format == TexelFormat::Depth24)
        descriptor.format = TexelFormat::DepthStencilBytes;
    return upload(memory, view, descriptor);
}

} // namespace tepui::lima
