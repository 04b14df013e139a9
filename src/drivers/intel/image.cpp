#include "drivers/intel/image.h"

#include "drivers/intel/hardware/codes.h"
#include "drivers/intel/hardware/formats.h"
#include "drivers/vulkan_tier/resources.h"
#include "util/bits.h"

#include <algorithm>
#include <cmath>

namespace tepui::intel {

namespace {

constexpr uint32_t kLinearAlignment = 64, kCubeFaces = 6, kNoMipTail = 15, kAllFaces = 0x3f;
constexpr float kLargestLod = 14, kLargestBias = 15.996f, kLargestAnisotropy = 16;
constexpr uint32_t kRoundsMinified = 0b010101, kRoundsMagnified = 0b101010;

// The hardware has two formats only with red and blue exchanged. Undefined for the others.
Format exchanged_format(Format format) {
    return format == Format::B4G4R4A4_UNORM_PACK16   ? Format::R4G4B4A4_UNORM_PACK16
           : format == Format::A4B4G4R4_UNORM_PACK16 ? Format::A4R4G4B4_UNORM_PACK16
                                                     : Format::Undefined;
}

bool is_exchanged(Format format) {
    return exchanged_format(format) != Format::Undefined;
}

// What the sampler reads that aspect as.
Format plane_format(Format format, bool is_stencil) {
    const FormatInfo& info = describe(format);
    if (!info.is_depth_stencil())
        return format;
    return is_stencil              ? Format::R8_UINT
           : info.depth.bits == 16 ? Format::R16_UNORM
           : info.depth.bits == 24 ? Format::X8_D24_UNORM_PACK32
                                   : Format::R32_SFLOAT;
}

Image::Plane lay_out(const hal::ImageDesc& desc, bool is_stencil, uint64_t start) {
    const bool is_tested = describe(desc.format).is_depth_stencil();
    const Format format = plane_format(desc.format, is_stencil);
    const uint32_t bytes = describe(format).block_bytes;
    Image::Plane plane{{format,
                        is_stencil                  ? Tiling::W
                        : desc.linear && !is_tested ? Tiling::Linear
                                                    : Tiling::Y,
                        false,
                        desc.extent.width,
                        desc.extent.height,
                        static_cast<uint32_t>(std::countr_zero(desc.samples)),
                        is_tested,
                        {is_tested && bytes < 4 ? 8u : 4u, is_stencil ? 8u : 4u}},
                       start};
    uint32_t width = 0;
    for (uint32_t level = 0; level < desc.levels; ++level) {
        width = std::max(width, plane.level_origin(level).x + plane.level_size(level).x);
        plane.layer_rows =
            std::max(plane.layer_rows, plane.level_origin(level).y + plane.level_size(level).y);
    }
    const Position tile = tile_size(plane.tiling);
    const uint32_t layers = desc.layers * desc.extent.depth * (is_tested ? 1 : desc.samples);
    uint64_t rows = align_up(uint64_t{plane.layer_rows} * layers, tile.y);
    plane.pitch = align_up(width * bytes << is_stencil, std::max(tile.x, kLinearAlignment));
    if (desc.row_pitch >= desc.extent.width * bytes && desc.row_pitch % bytes == 0)
        std::tie(plane.pitch, rows) = std::pair(desc.row_pitch, desc.extent.height);
    plane.size = rows * plane.pitch >> is_stencil;
    return plane;
}

[[gnu::always_inline]] inline SurfaceState with_swizzle(SurfaceState state, const Swizzle4& swizzle) {
    state.red = to_hardware(kChannelSources, swizzle[0]);
    state.green = to_hardware(kChannelSources, swizzle[1]);
    state.blue = to_hardware(kChannelSources, swizzle[2]);
    state.alpha = to_hardware(kChannelSources, swizzle[3]);
    return state;
}

// Inlined, most of its fields are packed by the compiler.
[[gnu::always_inline]] inline SurfaceState plain_surface(SurfaceKind kind, uint32_t format) {
    return {.align_x = 1,
            .align_y = 1,
            .format = format,
            .kind = kind,
            .caching = kWriteBack,
            .width = 1,
            .height = 1,
            .pitch = 1,
            .depth = 1,
            .layer_count = 1,
            .alpha = ChannelSource::Alpha,
            .blue = ChannelSource::Blue,
            .green = ChannelSource::Green,
            .red = ChannelSource::Red};
}

Packed<SurfaceState> buffer_surface(uint64_t address, uint64_t count, uint32_t stride, uint32_t format,
                                    const Swizzle4& swizzle) {
    if (!count)
        return {};
    SurfaceState state = plain_surface(SurfaceKind::Buffer, format);
    state.address = address;
    state.pitch = stride;
    state.width += (count - 1) & low_bits(kBufferWidthBits);
    state.height += (count - 1) >> kBufferWidthBits & low_bits(kBufferHeightBits);
    state.depth += (count - 1) >> (kBufferWidthBits + kBufferHeightBits);
    return packed(with_swizzle(state, swizzle));
}

// A level's blocks are not half as many as the last one's, so it becomes a surface of its own.
void view_blocks(SurfaceState& state, const Image::Plane& plane) {
    const FormatInfo& info = describe(plane.format);
    state.width = divide_up(std::max(plane.width >> state.first_level, 1u), info.block_width);
    state.height = divide_up(std::max(plane.height >> state.first_level, 1u), info.block_height);
    if (state.first_level == 0)
        return;
    Position origin = plane.locate(plane.level_origin(std::exchange(state.first_level, 0)),
                                   std::exchange(state.first_layer, 0), 0);
    if (plane.tiling == Tiling::Y) {
        state.offset_x = origin.x % (tile_size(Tiling::Y).x / info.block_bytes);
        state.offset_y = origin.y % tile_size(Tiling::Y).y;
    }
    state.address += plane.offset({origin.x - state.offset_x, origin.y - state.offset_y}, info.block_bytes);
    state.arrayed = state.depth > 1;
}

SurfaceState image_surface(const Image& image, const hal::ViewDesc& desc) {
    const bool is_stencil = desc.aspect == hal::Aspect::Stencil || !image.main.size,
               is_3d = desc.dim == ir::Dim::D3;
    const Image::Plane& plane = is_stencil ? image.stencil : image.main;
    const HardwareFormat* format =
        hardware_format(describe(image.desc().format).is_depth_stencil() ? plane.format
                        : is_exchanged(desc.format)                      ? exchanged_format(desc.format)
                                                                         : desc.format);
    SurfaceState state = plain_surface(is_3d ? SurfaceKind::D3 : SurfaceKind::D2, format ? format->code : 0);
    state.tiling = plane.tiling;
    state.align_x = std::countr_zero(plane.alignment.x) - 1;
    state.align_y = std::countr_zero(plane.alignment.y) - 1;
    state.arrayed = !is_3d;
    state.layer_rows = plane.layer_rows >> (is_3d && is_stencil);
    state.caching = plane.tiling == Tiling::Linear ? kAsMapped : kWriteBack;
    // Some compressed formats go wrong when they bypass it.
    state.keeps_sampler_cache = true;
    state.width = plane.width;
    state.height = plane.height;
    state.pitch = plane.pitch;
    state.depth = is_3d ? image.desc().extent.depth : desc.layer_count;
    state.layer_count = is_3d ? image.level_extent(desc.first_level).depth : desc.layer_count;
    state.first_layer = is_3d ? 0 : desc.first_layer;
    state.log2_samples = plane.log2_samples;
    state.interleaves_samples = plane.interleaves_samples && plane.log2_samples;
    state.levels = desc.level_count - 1;
    state.first_level = desc.first_level;
    state.mip_tail = kNoMipTail;
    state.address = image.address(plane);
    if (describe(plane.format).is_compressed() && !describe(desc.format).is_compressed())
        view_blocks(state, plane);
    return state;
}

bool reaches_border(hal::Wrap wrap) {
    return wrap == hal::Wrap::ClampToBorder || wrap == hal::Wrap::Clamp;
}

bool loads_as_words(Format format) {
    const HardwareFormat* hardware = hardware_format(format);
    return hardware && (hardware->uses & (Writes | Loads)) == Writes;
}

uint32_t fixed_lod(float lod) {
    return std::lround(std::fmin(std::fmax(lod, 0), kLargestLod) * kLodUnits);
}

} // namespace

hal::FormatFeatures features_of(Format format) {
    using enum hal::FormatFeature;
    const FormatInfo& info = describe(format);
    if (info.is_depth_stencil())
        return info.depth.bits ? hal::FormatFeatures{Sampled, Filtered, DepthStencilAttachment}
                               : hal::FormatFeatures{Sampled, DepthStencilAttachment};
    if (is_exchanged(format))
        return {Sampled, Filtered};
    const HardwareFormat* hardware = hardware_format(format);
    // Images are tiled, which takes texels whose size is a power of two.
    const unsigned uses = hardware ? hardware->uses : 0,
                   image_uses = std::has_single_bit(info.block_bytes) ? uses : 0;
    const bool is_word = format == Format::R32_UINT || format == Format::R32_SINT;
    const std::pair<hal::FormatFeature, bool> rules[] = {
        {Sampled, image_uses & Samples},
        {Filtered, image_uses & Filters},
        // GL blends to whatever it can draw to.
        {ColorAttachment, image_uses & (info.is_integer() ? Renders : Blends)},
        {Blended, image_uses & Blends},
        {Storage, image_uses & Writes},
        {StorageAtomic, is_word},
        {Vertex, uses & Fetches},
        {TexelBuffer, uses & Samples && !info.is_compressed() && !info.srgb},
        {StorageTexelBuffer, image_uses & Writes}};
    hal::FormatFeatures features;
    for (const auto& [feature, holds] : rules) {
        if (holds)
            features.set(feature);
    }
    return features;
}

Image::Image(const hal::ImageDesc& desc) : hal::Image(desc) {
    const FormatInfo& info = describe(desc.format);
    if (info.depth.bits || !info.stencil.bits)
        main = lay_out(desc, false, 0);
    if (info.stencil.bits)
        stencil = lay_out(desc, true, main.size);
}

hal::MemoryRequirements Image::requirements() const {
    return {main.size + stencil.size,
            main.tiling == Tiling::Linear && !stencil.size ? kLinearAlignment : kTileBytes};
}

void Image::bind(Ref<hal::Memory> memory, uint64_t offset) {
    address_ = vulkan_tier::address_of({memory.get(), offset});
    memory_ = std::move(memory);
}

hal::LevelLayout Image::layout(uint32_t level) const {
    return {main.offset(main.level_origin(level), describe(main.format).block_bytes), main.pitch,
            uint64_t{main.layer_rows} * main.pitch};
}

View::View(hal::Image* image, const hal::ViewDesc& desc) : hal::View(image, desc) {
    SurfaceState state = image_surface(source(), desc), target = state;
    stored = packed(state);
    target.levels = std::exchange(target.first_level, 0);
    rendered = packed(target);
    if (desc.dim == ir::Dim::Cube) {
        state.kind = SurfaceKind::Cube;
        state.cube_faces = kAllFaces;
        state.depth = state.layer_count = std::max(desc.layer_count / kCubeFaces, 1u);
    }
    Swizzle4 swizzle = desc.swizzle;
    for (Swizzle& channel : swizzle) {
        if (is_exchanged(desc.format) && (channel == Swizzle::X || channel == Swizzle::Z))
            channel = channel == Swizzle::X ? Swizzle::Z : Swizzle::X;
    }
    sampled = packed(with_swizzle(state, swizzle));
}

View::View(const hal::BufferRange& range, Format format, const Swizzle4& swizzle)
    : hal::View(nullptr, {.dim = ir::Dim::Buffer, .format = format}) {
    const uint32_t bytes = describe(format).block_bytes;
    if (const HardwareFormat* hardware = hardware_format(format))
        sampled = stored = buffer_surface(vulkan_tier::address_of(range), range.size / bytes, bytes,
                                          hardware->code, swizzle);
}

Sampler::Sampler(const hal::SamplerDesc& desc)
    : border(desc.border), has_border(std::ranges::any_of(desc.wrap, reaches_border)) {
    const bool is_anisotropic = desc.max_anisotropy >= 2;
    const auto filter = [&](hal::Filter which) {
        return which == hal::Filter::Nearest ? TexelFilter::Nearest
               : is_anisotropic              ? TexelFilter::Anisotropic
                                             : TexelFilter::Linear;
    };
    state = packed(SamplerState{
        .elliptical = is_anisotropic,
        .bias = static_cast<int32_t>(
            std::lround(std::fmin(std::fmax(desc.lod_bias, -kLargestBias), kLargestBias) * kLodUnits)),
        .min_filter = filter(desc.min_filter),
        .mag_filter = filter(desc.mag_filter),
        .mip_filter = to_hardware(kLevelFilters, desc.mip_filter),
        .clamps_lod_first = true,
        .seamless_cube = desc.seamless_cube,
        .rejects = to_hardware(kRejections, desc.compare.value_or(hal::CompareOp::Never)),
        .max_lod = fixed_lod(desc.max_lod),
        .min_lod = fixed_lod(desc.min_lod),
        .wrap_z = to_hardware(kAddressings, desc.wrap[2]),
        .wrap_y = to_hardware(kAddressings, desc.wrap[1]),
        .wrap_x = to_hardware(kAddressings, desc.wrap[0]),
        .unnormalized = desc.unnormalized,
        .rounds_addresses = (desc.min_filter == hal::Filter::Linear ? kRoundsMinified : 0) |
                            (desc.mag_filter == hal::Filter::Linear ? kRoundsMagnified : 0),
        .anisotropy =
            static_cast<uint32_t>(std::fmin(std::fmax(desc.max_anisotropy, 2), kLargestAnisotropy)) & ~1u});
}

Descriptor describe_resource(ir::ResourceKind kind, const hal::Descriptor& resource) {
    Descriptor descriptor{};
    if (is_buffer(kind)) {
        descriptor.buffer_address = vulkan_tier::address_of(resource.buffer);
        descriptor.buffer_size = size_of(resource.buffer);
        descriptor.surface = raw_surface(descriptor.buffer_address, descriptor.buffer_size);
    } else if (const View* view = static_cast<View*>(resource.view)) {
        descriptor.surface = kind == ir::ResourceKind::Image ? view->stored : view->sampled;
        descriptor.format = view->desc().format;
    }
    if (const Sampler* sampler = static_cast<Sampler*>(resource.sampler)) {
        descriptor.sampler = sampler->state;
        descriptor.border = sampler->border;
        descriptor.has_border = sampler->has_border;
        if (is_exchanged(descriptor.format))
            std::swap(descriptor.border.bits[0], descriptor.border.bits[2]);
    }
    return descriptor;
}

Packed<SurfaceState> typed_surface(const Descriptor& image, bool loads) {
    constexpr Format kByLog2Size[] = {Format::R8_UINT, Format::R16_UINT, Format::R32_UINT,
                                      Format::R32G32_UINT};
    auto state = unpack<SurfaceState>(image.surface.data());
    if (const uint32_t log2_samples = std::exchange(state.log2_samples, 0)) {
        state.first_layer = std::min(state.first_layer << log2_samples, kMostLayers - 1);
        state.depth = state.layer_count =
            std::min(state.depth << log2_samples, kMostLayers - state.first_layer);
    }
    if (loads && loads_as_words(image.format))
        state.format =
            hardware_format(kByLog2Size[std::countr_zero(describe(image.format).block_bytes)])->code;
    return packed(state);
}

std::array<ChannelLayout, 4> channel_layouts(const Descriptor& image) {
    std::array<ChannelLayout, 4> layouts{};
    if (loads_as_words(image.format))
        std::ranges::transform(describe(image.format).color, layouts.begin(), [](const Channel& channel) {
            return ChannelLayout{channel.offset, channel.bits, channel.type};
        });
    layouts.back().is_absent = image.surface[0] && !describe(image.format).color.back().bits;
    return layouts;
}

Packed<SurfaceState> raw_surface(uint64_t address, uint64_t size) {
    return buffer_surface(address, align_up(size, sizeof(uint32_t)), 1, kRawFormat, kIdentitySwizzle);
}

Packed<SurfaceState> null_surface(uint32_t width, uint32_t height, uint32_t layers) {
    SurfaceState state = plain_surface(SurfaceKind::Null, hardware_format(Format::R32_UINT)->code);
    state.tiling = Tiling::Y;
    state.width = width;
    state.height = height;
    state.depth = state.layer_count = layers;
    return packed(state);
}

} // namespace tepui::intel
