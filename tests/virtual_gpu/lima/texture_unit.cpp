#include "virtual_gpu/lima/texture_unit.h"

#include "format/convert.h"
#include "util/bits.h"
#include "virtual_gpu/host/fault.h"

#include <algorithm>

namespace tepui::virtual_gpu::mali {
namespace {

using enum Swizzle;

constexpr Swizzle4 kLuminance{X, X, X, One}, kAlpha{Zero, Zero, Zero, X}, kIntensity{X, X, X, X};
constexpr Swizzle4 kLuminanceAlpha{X, X, X, Y}, kBlueFirst{Z, Y, X, W};

struct TexelForm {
    TexelFormat code;
    Format format;
    Swizzle4 swizzle = kIdentitySwizzle;
};

constexpr TexelForm kTexelForms[] = {
    {TexelFormat::L8, Format::R8_UNORM, kLuminance},
    {TexelFormat::A8, Format::R8_UNORM, kAlpha},
    {TexelFormat::I8, Format::R8_UNORM, kIntensity},
    {TexelFormat::Al88, Format::R8G8_UNORM, kLuminanceAlpha},
    {TexelFormat::L16, Format::R16_UNORM, kLuminance},
    {TexelFormat::A16, Format::R16_UNORM, kAlpha},
    {TexelFormat::I16, Format::R16_UNORM, kIntensity},
    {TexelFormat::LHalf, Format::R16_SFLOAT, kLuminance},
    {TexelFormat::AHalf, Format::R16_SFLOAT, kAlpha},
    {TexelFormat::IHalf, Format::R16_SFLOAT, kIntensity},
    {TexelFormat::AlHalf, Format::R16G16_SFLOAT, kLuminanceAlpha},
    {TexelFormat::RgbHalf, Format::R16G16B16_SFLOAT, kBlueFirst},
    {TexelFormat::ArgbHalf, Format::R16G16B16A16_SFLOAT, kBlueFirst},
    {TexelFormat::Rgb565, Format::R5G6B5_UNORM_PACK16},
    {TexelFormat::Argb1555, Format::A1R5G5B5_UNORM_PACK16},
    {TexelFormat::Argb4444, Format::A4R4G4B4_UNORM_PACK16},
    {TexelFormat::Argb8888, Format::B8G8R8A8_UNORM},
    {TexelFormat::Xrgb8888, Format::B8G8R8X8_UNORM},
    {TexelFormat::Depth24, Format::X8_D24_UNORM_PACK32, kLuminance},
    {TexelFormat::DepthStencilBytes, Format::R8G8B8A8_UNORM},
};

// By WrapMode.
constexpr hal::Wrap kWraps[] = {
    hal::Wrap::Repeat,        hal::Wrap::ClampToEdge,         hal::Wrap::Clamp,
    hal::Wrap::ClampToBorder, hal::Wrap::MirroredRepeat,      hal::Wrap::MirrorClampToEdge,
    hal::Wrap::MirrorClamp,   hal::Wrap::MirrorClampToBorder,
};

} // namespace

uint32_t tiled_position(uint32_t x, uint32_t y, uint32_t tiles_across) {
    uint32_t within = 0;
    for (unsigned bit = 0; 1u << bit < kTileSize; ++bit)
        within |= ((x ^ y) >> bit & 1) << 2 * bit | (y >> bit & 1) << (2 * bit + 1);
    return (y / kTileSize * tiles_across + x / kTileSize) * kTileSize * kTileSize + within;
}

BoundTexture::BoundTexture(const JobContext& job, uint32_t descriptor_address)
    : memory_(job.memory), descriptor_(job.decode<TextureDescriptor>(descriptor_address)) {
    const TextureDescriptor& in = descriptor_;
    if (descriptor_address % kAlignment)
        fault("a texture descriptor is not aligned");
    if (!in.width || !in.height || !in.depth || std::max({in.width, in.height, in.depth}) > kMaxImageSize)
        fault("a texture measures %u by %u by %u", in.width, in.height, in.depth);
    if (in.has_pitch != (in.layout == TexelLayout::Linear))
        fault("a texture has a pitch only if it is linear, and then needs one");
    const TexelForm& form = *std::ranges::find(kTexelForms, in.format, &TexelForm::code);
    format_ = form.format;
    swizzle_ = form.swizzle;
    if (in.swap_red_blue)
        std::swap(swizzle_[0], swizzle_[2]);

    dim = in.cube ? ir::Dim::Cube : static_cast<ir::Dim>(in.dimensions);
    extent = {in.width, in.height, in.depth};
    levels = std::min(divide_up(in.max_lod, kLodSteps) + 1, kMaxLevels);
    const auto bytes = memory_.rest(descriptor_address, "a texture descriptor");
    for (size_t bit = TextureDescriptor::kBits;
         level_addresses_.size() < levels && bit + LevelAddress::kBits <= 8 * bytes.size();
         bit += LevelAddress::kBits)
        level_addresses_.push_back(unpack<LevelAddress>(bytes.data(), bit).address);
    level_addresses_.resize(levels);
    decode_sampler();
}

void BoundTexture::decode_sampler() {
    const TextureDescriptor& in = descriptor_;
    sampler.min_filter = in.min_nearest ? hal::Filter::Nearest : hal::Filter::Linear;
    sampler.mag_filter = in.mag_nearest ? hal::Filter::Nearest : hal::Filter::Linear;
    sampler.mip_filter = in.mip_mode == MipMode::Linear ? hal::MipFilter::Linear : hal::MipFilter::Nearest;
    sampler.wrap = {kWraps[static_cast<unsigned>(in.wrap_s)], kWraps[static_cast<unsigned>(in.wrap_t)],
                    kWraps[static_cast<unsigned>(in.wrap_r)]};
    sampler.unnormalized = in.unnormalized;
    const auto unit = [](uint32_t bits) { return static_cast<float>(bits) / UINT16_MAX; };
    sampler.border = Color::from_floats(
        {unit(in.border_red), unit(in.border_green), unit(in.border_blue), unit(in.border_alpha)});

    const bool is_all_nearest = in.mag_nearest && in.mip_mode == MipMode::Nearest && in.min_lod != in.max_lod;
    const int own_bias = nearest_lod_bias(in.min_nearest, is_all_nearest);
    sampler.lod_bias = static_cast<float>(in.lod_bias - own_bias) / kLodSteps;
    sampler.min_lod = static_cast<float>(in.min_lod) / kLodSteps;
    // The upper limit picks the level, and not the filter.
    if (in.max_lod)
        sampler.max_lod = static_cast<float>(in.max_lod) / kLodSteps;
}

Rgba BoundTexture::fetch(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const {
    const FormatInfo& info = describe(format_);
    const uint32_t width = align_up(std::max(extent.width >> level, 1u), kTileSize);
    const uint32_t height = align_up(std::max(extent.height >> level, 1u), kTileSize);
    const uint32_t offset = descriptor_.has_pitch
                                ? y * descriptor_.pitch + x * info.block_bytes
                                : tiled_position(x, y, width / kTileSize) * info.block_bytes;
    const uint32_t address = level_addresses_[level] + z * width * height * info.block_bytes + offset;
    const uint8_t* texel = memory_.readable(address, info.block_bytes, "a texel").data();
    const Rgba stored =
        info.depth.bits ? Rgba{unpack_depth(format_, texel)} : unpack_color(format_, texel).floats();
    Rgba color;
    for (unsigned channel = 0; channel < 4; ++channel)
        color[channel] = swizzle_[channel] < Zero ? stored[static_cast<unsigned>(swizzle_[channel])]
                                                  : swizzle_[channel] == One;
    return color;
}

} // namespace tepui::virtual_gpu::mali
