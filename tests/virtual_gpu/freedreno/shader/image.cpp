#include "virtual_gpu/freedreno/shader/image.h"

#include "drivers/freedreno/hardware/layout.h"
#include "format/convert.h"
#include "util/bits.h"
#include "util/half.h"

#include <algorithm>

namespace tepui::virtual_gpu::adreno {

namespace {

constexpr float kLodUnit = 256;
constexpr uint32_t kFaces = 6;

template <typename Record>
Record read_descriptor(Engine& engine, uint64_t address) {
    return engine.chip.usage.decode<Record>(
        engine.memory.readable(address, Record::kBytes, "a descriptor").data());
}

hal::Wrap wrap_of(Wrapping wrapping) {
    using enum hal::Wrap;
    constexpr hal::Wrap kWraps[] = {Repeat, ClampToEdge, MirroredRepeat, ClampToBorder, MirrorClampToEdge};
    return kWraps[static_cast<size_t>(wrapping)];
}

hal::Filter filter_of(TexelFilter filter) {
    return filter == TexelFilter::Nearest ? hal::Filter::Nearest : hal::Filter::Linear;
}

uint32_t shrink(uint32_t size, uint32_t level) {
    return std::max(size >> level, 1u);
}

} // namespace

Image::Image(Engine& engine, uint64_t descriptor_address, bool writes)
    : descriptor(read_descriptor<ImageDescriptor>(engine, descriptor_address)), engine_(engine),
      writes_(writes), last_surfaces_(descriptor.last_level + 1) {
    if (is_null())
        return;
    if (descriptor.address % kPitchUnit)
        fault("an image's address 0x%lx is misaligned", descriptor.address);
    is_partly_cached_ = engine.holds_any_of(descriptor.address);
    format = {engine.chip.usage, FormatUse::Read, descriptor.format, descriptor.order, descriptor.srgb};
    dim = descriptor.shape == Shape::Volume ? ir::Dim::D3
          : descriptor.shape == Shape::Cube ? ir::Dim::Cube
                                            : ir::Dim::D2;
    extent = {descriptor.width, descriptor.height, dim == ir::Dim::D3 ? descriptor.depth : 1};
    levels = descriptor.last_level + 1;
}

uint32_t Image::elements() const {
    return descriptor.shape == Shape::Buffer ? descriptor.width + (descriptor.height << kBufferWidthBits)
                                             : descriptor.width * descriptor.height;
}

uint32_t Image::slices(uint32_t level) const {
    return shrink(descriptor.depth, dim == ir::Dim::D3 ? level : 0) * (dim == ir::Dim::Cube ? kFaces : 1);
}

void Image::take_sampler(uint64_t address, Register<Address> borders) {
    const auto state = read_descriptor<SamplerDescriptor>(engine_, address);
    const float view_lod = static_cast<float>(descriptor.least_lod) / kLodUnit;
    sampler = {.min_filter = filter_of(state.minify),
               .mag_filter = filter_of(state.magnify),
               .mip_filter = state.blends_levels ? hal::MipFilter::Linear : hal::MipFilter::Nearest,
               .wrap = {wrap_of(state.wrap_s), wrap_of(state.wrap_t), wrap_of(state.wrap_r)},
               .reduction = static_cast<hal::Reduction>(state.combination),
               .unnormalized = state.unnormalized,
               .seamless_cube = !state.has_cube_seams,
               .lod_bias = static_cast<float>(state.lod_bias) / kLodUnit,
               .min_lod = std::max(static_cast<float>(state.least_lod) / kLodUnit, view_lod),
               .max_lod = std::max(static_cast<float>(state.most_lod) / kLodUnit, view_lod)};
    if (state.stays_at_base_level)
        sampler.mip_filter = hal::MipFilter::None;
    comparison = static_cast<hal::CompareOp>(state.comparison);
    if (!is_null() && std::ranges::count(sampler.wrap, hal::Wrap::ClampToBorder))
        sampler.border = Color::from_floats(read_border(engine_.value(borders) + state.border_offset));
}

Rgba Image::read_border(uint64_t address) const {
    if (address % kBorderBytes)
        fault("a border at 0x%lx is misaligned", address);
    const auto forms = engine_.memory.read<BorderColors>(address, "a border");
    const FormatInfo& info = describe(decoded_format(format.format));
    const auto as = [](Format form, const auto& bits) { return unpack_color(form, &bits).floats(); };
    const auto [type, bits, offset] = info.color[0];
    Rgba color;
    if (info.depth.bits)
        return {unpack_depth(Format::X8_D24_UNORM_PACK32, &forms.depth24), 0, 0, 1};
    if (bits == 32)
        color = std::bit_cast<Rgba>(forms.words);
    else if (info.is_integer())
        color = as(type == ChannelType::Sint ? Format::R16G16B16A16_SINT : Format::R16G16B16A16_UINT,
                   forms.halves);
    else if (format.info->srgb || (type != ChannelType::Unorm && type != ChannelType::Snorm))
        color = as(Format::R16G16B16A16_SFLOAT, format.info->srgb ? forms.srgb : forms.halves);
    else if (type == ChannelType::Snorm)
        color = bits == 8 ? as(Format::R8G8B8A8_SNORM, forms.snorm8)
                          : as(Format::R16G16B16A16_SNORM, forms.snorm16);
    else if (bits == 4 || bits == 10)
        color = bits == 4 ? as(Format::A4B4G4R4_UNORM_PACK16, forms.rgba4)
                          : as(Format::A2B10G10R10_UNORM_PACK32, forms.rgb10a2);
    else if (bits == 5 && !info.color[3].bits)
        color = as(Format::B5G6R5_UNORM_PACK16, forms.rgb565);
    else if (bits == 5)
        color = TexelFormat(engine_.chip.usage, FormatUse::Read, kRgb5A1Code)
                    .read(reinterpret_cast<const uint8_t*>(&forms.rgb5a1));
    else
        color = bits == 8 ? as(Format::R8G8B8A8_UNORM, forms.unorm8)
                          : as(Format::R16G16B16A16_UNORM, forms.unorm16);
    for (size_t index = 0; index < color.size(); ++index) {
        const auto channel = static_cast<size_t>(format.stored[index]);
        if (!format.info->color[index].bits && !(format.info->is_compressed() && info.color[index].bits))
            color[channel] = channel == 3 ? format.one() : 0;
    }
    return color;
}

const Surface& Image::surface(uint32_t level, uint32_t z) const {
    auto& [slice, known] = last_surfaces_[level];
    if (slice != z + 1) {
        const LevelPlace place = place_of_level(descriptor, *format.info, level);
        const uint64_t address = descriptor.address + place.offset + z * place.layer_pitch;
        known = {engine_.bytes_from(address, writes_, "an image"),
                 *format.info,
                 sample_count(descriptor.samples),
                 place.pitch,
                 place.tiling,
                 place.tiling == Tiling::Gmem ? engine_.get(reg::kTextureOrigin) : Position{}};
        slice = z + 1;
    }
    return known;
}

Rgba Image::fetch(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const {
    if (!format.info->is_compressed())
        return format.read(surface(level, z).at(x, y));
    const uint32_t width = format.info->block_width, height = format.info->block_height;
    return format.read(surface(level, z).at(x / width, y / height), x % width, y % height);
}

std::span<uint8_t> Image::bytes() const {
    if (is_null())
        return {};
    if (descriptor.shape != Shape::Buffer)
        fault("an access without a type has the descriptor of an image");
    const size_t unit = format.info->block_bytes, size = elements() * unit;
    const size_t first = (descriptor.pitch >> kFirstElementShift) * unit;
    const std::span<uint8_t> rest = engine_.bytes_from(descriptor.address, writes_, "a buffer");
    if (first + size > rest.size())
        fault("a buffer's descriptor reaches past its object");
    return rest.subspan(first, size);
}

uint8_t* Image::find(uint32_t level, uint32_t x, uint32_t y, uint32_t z, uint32_t sample) const {
    if (is_null())
        return nullptr;
    if (descriptor.shape == Shape::Buffer)
        return x < elements() ? &bytes()[size_t{x} * format.info->block_bytes] : nullptr;
    if (level >= levels || x >= shrink(extent.width, level) || y >= shrink(extent.height, level) ||
        z >= slices(level) || sample >= sample_count(descriptor.samples))
        return nullptr;
    if (is_partly_cached_ && level == 0)
        engine_.require_in_memory(descriptor.address,
                                  {static_cast<int32_t>(x), static_cast<int32_t>(y), 1, 1});
    return surface(level, z).at(x / format.info->block_width, y / format.info->block_height, sample);
}

Rgba Image::swizzled(const Rgba& texel) const {
    const float choices[] = {texel[0], texel[1], texel[2], texel[3], 0, format.one()};
    const auto pick = [&](Selector selector) { return choices[static_cast<size_t>(selector)]; };
    return {pick(descriptor.x), pick(descriptor.y), pick(descriptor.z), pick(descriptor.w)};
}

} // namespace tepui::virtual_gpu::adreno
