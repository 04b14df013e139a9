#include "drivers/cpu/resource/descriptors.h"

#include "drivers/cpu/resource/image.h"
#include "format/blocks.h"
#include "format/convert.h"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace tepui::cpu {
namespace {

constexpr uint64_t kMaxBufferRange = INT32_MAX;
// Where the accesses of an empty texel buffer go. Nothing stores there.
uint8_t no_texels[kMemorySlack];

// The decoded copy follows only what copies write, and is decoded as the image's own format.
bool decodes_late(const hal::View& view) {
    const FormatInfo& format = describe(view.desc().format);
    if (!format.is_compressed())
        return false;
    const hal::ImageDesc& image = view.image()->desc();
    return image.linear || image.usage.has_any({hal::ImageUsage::Storage, hal::ImageUsage::Attachment}) ||
           format.color[0].type != describe(image.format).color[0].type;
}

ViewClass classify(const hal::View& view, bool is_power_of_two, bool is_one_row) {
    const hal::ViewDesc& desc = view.desc();
    ViewClass result{.format = decoded_format(desc.format),
                     .reads_stencil = desc.aspect == hal::Aspect::Stencil,
                     .is_buffer = desc.dim == ir::Dim::Buffer,
                     .decodes_late = decodes_late(view),
                     .has_decoded_copy = describe(desc.format).is_compressed() && !decodes_late(view),
                     .has_mipmaps = desc.level_count > 1,
                     .is_power_of_two = is_power_of_two,
                     .is_one_row = is_one_row};
    for (unsigned i = 0; i < 4; ++i)
        result.swizzles |= static_cast<unsigned>(desc.swizzle[i]) << ViewClass::kSwizzleBits * i;
    return result;
}

SamplerClass classify(const hal::SamplerDesc& desc) {
    SamplerClass result{.min_filter = desc.min_filter,
                        .mag_filter = desc.mag_filter,
                        .mip_filter = desc.mip_filter,
                        .compare_op = desc.compare.value_or(hal::CompareOp::Never),
                        .compares = desc.compare.has_value(),
                        .unnormalized = desc.unnormalized,
                        .seamless_cube = desc.seamless_cube,
                        .anisotropic = desc.max_anisotropy > 1,
                        .minifies_late = desc.minifies_late,
                        .reduction = desc.reduction,
                        .shifts_lod = desc.lod_bias != 0 || desc.min_lod > 0,
                        .exists = 1};
    for (unsigned i = 0; i < desc.wrap.size(); ++i)
        result.wraps |= static_cast<unsigned>(desc.wrap[i]) << SamplerClass::kWrapBits * i;
    return result;
}

class View final : public hal::View {
public:
    View(Image& image, const hal::ViewDesc& desc) : hal::View(&image, desc) {
        const Image::Copy copy =
            describe(desc.format).is_compressed() ? Image::Copy::Decoded : Image::Copy::Stored;
        for (uint32_t i = 0; i < desc.level_count; ++i) {
            Surface surface = image.surface(desc.first_level + i, copy);
            surface.data += desc.first_layer * surface.layer_pitch;
            set_level(i, surface);
        }
        const bool has_slices = desc.dim == ir::Dim::D3;
        data.depth_shrinks = has_slices ? ~0u : 0;
        finish(has_slices ? image.level_extent(desc.first_level).depth : desc.layer_count,
               image.desc().samples);
    }

    View(const hal::BufferRange& range, Format format, const Swizzle4& swizzle)
        : hal::View(nullptr, {.dim = ir::Dim::Buffer, .format = format, .swizzle = swizzle}) {
        const uint32_t count =
            range.memory ? std::min(range.size, kMaxBufferRange) / describe(format).block_bytes : 0;
        set_level(0, {.data = count ? address_of(range) : no_texels, .width = count, .height = 1});
        finish(1, 1);
    }

    ViewData data{};
    Surface first_level;

private:
    void set_level(uint32_t level, const Surface& surface) {
        if (level == 0)
            first_level = surface;
        data.offsets[level] = surface.data - first_level.data;
        data.row_pitches[level] = surface.row_pitch;
        data.layer_pitches[level] = surface.layer_pitch;
    }

    void finish(uint32_t depth, uint32_t samples) {
        const auto width = static_cast<float>(first_level.width);
        const auto height = static_cast<float>(first_level.height);
        const bool is_power_of_two = image() && std::has_single_bit(first_level.width) &&
                                     std::has_single_bit(first_level.height) &&
                                     (!data.depth_shrinks || std::has_single_bit(depth));
        first_level.format = desc().format;
        data.class_number =
            std::bit_cast<uint32_t>(classify(*this, is_power_of_two, first_level.height == 1));
        data.level_count = desc().level_count;
        data.samples = samples;
        data.sample_pitch = first_level.sample_pitch;
        data.size = {first_level.width, first_level.height, depth};
        data.quad_size = {width, width, height, height};
        data.texels = first_level.data;
        data.owner = this;
        data.decoded_offsets.fill(kNotDecoded);
    }
};

class Sampler final : public hal::Sampler {
public:
    explicit Sampler(const hal::SamplerDesc& desc)
        : data{.class_number = std::bit_cast<uint32_t>(classify(desc)),
               .lod_bias = desc.lod_bias,
               .min_lod = desc.min_lod,
               .max_lod = desc.max_lod,
               .max_anisotropy = desc.max_anisotropy,
               .border = desc.border} {}

    const SamplerData data;
};

} // namespace

Ref<hal::View> create_view(hal::Image* image, const hal::ViewDesc& desc) {
    return make_ref<View>(*static_cast<Image*>(image), desc);
}

Ref<hal::View> create_buffer_view(const hal::BufferRange& range, Format format, const Swizzle4& swizzle) {
    return make_ref<View>(range, format, swizzle);
}

Ref<hal::Sampler> create_sampler(const hal::SamplerDesc& desc) {
    return make_ref<Sampler>(desc);
}

void decode_level(const ViewData& view, uint32_t level) {
    static_cast<const Image*>(view.owner->image())->decode_once(view.owner->desc().first_level + level);
    std::atomic_ref(view.decoded_offsets[level]).store(view.offsets[level], std::memory_order_release);
}

void decode_texel(const ViewData& view, uint32_t offset, void* texel) {
    const hal::ViewDesc& desc = view.owner->desc();
    const FormatInfo& format = describe(desc.format);
    const Format decoded = decoded_format(desc.format);
    const unsigned bytes = describe(decoded).block_bytes;
    uint32_t level = desc.level_count - 1;
    while (view.offsets[level] > offset)
        --level;
    offset -= view.offsets[level];
    const uint32_t layer = desc.first_layer + offset / view.layer_pitches[level];
    const uint32_t y = offset % view.layer_pitches[level] / view.row_pitches[level];
    const uint32_t x = offset % view.row_pitches[level] / bytes;

    const Surface blocks = static_cast<const Image*>(view.owner->image())->surface(desc.first_level + level);
    const uint8_t* block = blocks.data + layer * blocks.layer_pitch +
                           y / format.block_height * blocks.row_pitch +
                           x / format.block_width * format.block_bytes;
    DecodedBlock texels;
    decode_block(desc.format, block, texels);
    std::memcpy(texel,
                reinterpret_cast<const uint8_t*>(&texels) +
                    (y % format.block_height * format.block_width + x % format.block_width) * bytes,
                bytes);
}

Surface surface_of(const hal::View& view) {
    return static_cast<const View&>(view).first_level;
}

Descriptor make_descriptor(ir::ResourceKind kind, const hal::Descriptor& descriptor) {
    if (kind == ir::ResourceKind::UniformBuffer || kind == ir::ResourceKind::StorageBuffer) {
        const hal::BufferRange& range = descriptor.buffer;
        return {.buffer = {address_of(range), range.memory ? std::min(range.size, kMaxBufferRange) : 0}};
    }
    return {.image = {descriptor.view ? &static_cast<View*>(descriptor.view)->data : nullptr,
                      descriptor.sampler ? &static_cast<Sampler*>(descriptor.sampler)->data : nullptr}};
}

} // namespace tepui::cpu
