#include "drivers/freedreno/image.h"

#include "drivers/freedreno/hardware/registers.h"
#include "drivers/vulkan_tier/resources.h"
#include "util/bits.h"

namespace tepui::freedreno {

namespace {

constexpr uint32_t kFaces = 6;
constexpr uint32_t kLargestLeastSlice = 15 * kLayerUnit;
constexpr uint64_t kMostElements = (uint64_t{1} << 2 * kBufferWidthBits) - 1;

// Any format of its size may view an image. The render back end ignores the order of a tiled image's
// channels, which a shader can make up for only between red and blue; and pairs of bytes have tiles of their
// own.
bool is_tiled(const hal::ImageDesc& desc) {
    const FormatInfo& info = describe(desc.format);
    return info.is_depth_stencil() || (!desc.linear && desc.dim != ir::Dim::D1 && info.block_bytes != 2);
}

uint32_t slice_bytes(const ImageDescriptor& shape, const FormatInfo& format, uint32_t level) {
    const LevelPlace place = place_of_level(shape, format, level);
    return align_up(place.pitch * align_up(place.rows, kTransferRows), kLayerUnit);
}

// The hardware quarters a volume's slices at each level, down to a least size.
void size_slices(ImageDescriptor& shape, const FormatInfo& format) {
    uint32_t level = 1;
    shape.layer_pitch = slice_bytes(shape, format, 0);
    for (; level <= shape.last_level && slice_bytes(shape, format, level) > kLargestLeastSlice; ++level)
        shape.layer_pitch = std::max(shape.layer_pitch, slice_bytes(shape, format, level) << 2 * level);
    shape.least_slice_pitch = level <= shape.last_level ? slice_bytes(shape, format, level) : 0;
    for (level = 1; level <= shape.last_level && shape.layer_pitch >> 2 * level > shape.least_slice_pitch;
         ++level)
        shape.layer_pitch = align_up(shape.layer_pitch, kLayerUnit << 2 * level);
}

void set_format(ImageDescriptor& descriptor, Format format, hal::Aspect aspect, const Swizzle4& swizzle) {
    const FormatMatch& found = match(format, aspect);
    const bool has_one_channel = describe(format).is_depth_stencil();
    const auto select = [&](Swizzle channel) {
        if (channel == Swizzle::W && (found.lacks_alpha || has_one_channel))
            return Selector::One;
        return has_one_channel && (channel == Swizzle::Y || channel == Swizzle::Z)
                   ? Selector::Zero
                   : static_cast<Selector>(channel);
    };
    descriptor.format = found.code;
    descriptor.order = found.order;
    descriptor.srgb = describe(format).srgb;
    descriptor.x = select(swizzle[0]);
    descriptor.y = select(swizzle[1]);
    descriptor.z = select(swizzle[2]);
    descriptor.w = select(swizzle[3]);
}

} // namespace

Image::Image(const hal::ImageDesc& desc) : hal::Image(desc) {
    const bool has_two_planes = desc.format == Format::D32_SFLOAT_S8_UINT;
    main_ = lay_out(has_two_planes ? Format::D32_SFLOAT : desc.format);
    if (has_two_planes) {
        stencil_ = lay_out(Format::S8_UINT);
        stencil_.shape.address = main_.size;
    }
}

Image::Plane Image::lay_out(Format format) const {
    const hal::ImageDesc& image = desc();
    const FormatInfo& info = describe(format);
    const uint32_t texel_bytes = info.block_bytes * image.samples;
    const uint32_t row_bytes = divide_up(image.extent.width, info.block_width) * texel_bytes;
    const uint32_t alignment = is_tiled(image)
                                   ? tile_pitch(info, image.samples)
                                   : std::max(std::bit_ceil(texel_bytes) * kTransferColumns, kPitchUnit);
    const bool takes_pitch =
        !is_tiled(image) && image.row_pitch >= row_bytes && image.row_pitch % kPitchUnit == 0;
    ImageDescriptor shape = {.tiling = is_tiled(image) ? Tiling::Tiled : Tiling::Linear,
                             .last_level = image.levels - 1,
                             .samples = static_cast<SampleCount>(std::countr_zero(image.samples)),
                             .width = image.extent.width,
                             .height = image.extent.height,
                             .pitch_alignment =
                                 static_cast<uint32_t>(std::countr_zero(alignment / kPitchUnit)),
                             .pitch = takes_pitch ? image.row_pitch : align_up(row_bytes, alignment),
                             .shape = image.dim == ir::Dim::D3 ? Shape::Volume : Shape::Plane,
                             .tiles_every_level = is_tiled(image),
                             .depth = image.dim == ir::Dim::D3 ? image.extent.depth : image.layers};
    if (shape.shape == Shape::Volume)
        size_slices(shape, info);
    const LevelPlace last = place_of_level(shape, info, shape.last_level);
    if (shape.shape == Shape::Volume)
        return {format, shape, last.offset + last.layer_pitch * level_extent(shape.last_level).depth};
    const uint64_t layer_bytes =
        last.offset + uint64_t{last.pitch} * (takes_pitch ? last.rows : align_up(last.rows, kTransferRows));
    shape.layer_pitch = image.layers > 1 ? align_up(layer_bytes, kLayerUnit) : 0;
    return {format, shape, takes_pitch ? layer_bytes : align_up(layer_bytes, kLayerUnit) * image.layers};
}

hal::MemoryRequirements Image::requirements() const {
    return {main_.size + stencil_.size, main_.shape.tiling == Tiling::Tiled ? kLayerUnit : kPitchUnit};
}

void Image::bind(Ref<hal::Memory> memory, uint64_t offset) {
    address_ = vulkan_tier::address_of({memory.get(), offset});
    memory_ = std::move(memory);
}

hal::LevelLayout Image::layout(uint32_t level) const {
    const LevelPlace place = place_of_level(main_.shape, describe(main_.format), level);
    return {place.offset, place.pitch,
            place.layer_pitch ? place.layer_pitch : uint64_t{place.pitch} * place.rows};
}

Surface Image::surface(hal::Aspect aspect, uint32_t level, uint32_t layer) const {
    const Plane& chosen = plane(aspect);
    const FormatInfo& info = describe(chosen.format);
    const LevelPlace place = place_of_level(chosen.shape, info, level);
    const hal::Extent3D extent = level_extent(level);
    const bool has_spare_rows =
        place.rows % kTransferRows == 0 || (level == chosen.shape.last_level && !desc().row_pitch);
    return {address_ + chosen.shape.address + place.offset + layer * place.layer_pitch,
            place.pitch,
            static_cast<uint32_t>(place.layer_pitch),
            place.tiling,
            info.block_bytes,
            divide_up(extent.width, info.block_width),
            divide_up(extent.height, info.block_height),
            desc().samples,
            has_spare_rows &&
                place.pitch >= align_up(extent.width, kTransferColumns) * info.block_bytes * desc().samples};
}

View::View(hal::Image* image, const hal::ViewDesc& desc) : hal::View(image, desc) {
    const Surface first = surface(desc.aspect);
    const hal::Extent3D extent = image->level_extent(desc.first_level);
    const bool sees_blocks = !describe(desc.format).is_compressed(), is_volume = desc.dim == ir::Dim::D3;
    ImageDescriptor descriptor = static_cast<const Image*>(image)->shape(desc.aspect);
    descriptor.last_level = desc.level_count - 1;
    descriptor.width = sees_blocks ? first.width : extent.width;
    descriptor.height = sees_blocks ? first.height : extent.height;
    descriptor.pitch = first.pitch;
    descriptor.shape = is_volume ? Shape::Volume : Shape::Plane;
    descriptor.layer_pitch = first.layer_pitch;
    descriptor.least_slice_pitch = is_volume ? descriptor.least_slice_pitch : 0;
    descriptor.address = first.address;
    descriptor.depth = is_volume ? extent.depth : desc.layer_count;

    // Storage has no cubes, and sees each sample as a column.
    ImageDescriptor written = descriptor;
    set_format(written, linear_format(desc.format), desc.aspect, kIdentitySwizzle);
    written.last_level = 0;
    written.width = std::min<uint32_t>(written.width * first.samples, low_bits(kBufferWidthBits));
    written.samples = SampleCount::One;
    pack(written, storage.data());

    if (desc.dim == ir::Dim::Cube) {
        descriptor.shape = Shape::Cube;
        descriptor.depth /= kFaces;
    }
    set_format(descriptor, desc.format, desc.aspect, desc.swizzle);
    pack(descriptor, texture.data());
}

View::View(const hal::BufferRange& range, Format format, const Swizzle4& swizzle)
    : hal::View(nullptr, {.dim = ir::Dim::Buffer, .format = format}),
      texture(buffer_descriptor(vulkan_tier::address_of(range), range.size, format, swizzle)),
      storage(texture) {}

Surface View::surface(hal::Aspect aspect) const {
    return static_cast<const Image*>(image())->surface(aspect, desc().first_level, desc().first_layer);
}

DescriptorWords buffer_descriptor(uint64_t address, uint64_t bytes, Format format, const Swizzle4& swizzle) {
    const uint32_t size = describe(format).block_bytes, skipped = address % kPitchUnit;
    const uint64_t elements = address ? std::min(bytes / size, kMostElements) : 0;
    ImageDescriptor descriptor = {.width = static_cast<uint32_t>(elements & low_bits(kBufferWidthBits)),
                                  .height = static_cast<uint32_t>(elements >> kBufferWidthBits),
                                  .is_structured = true,
                                  .pitch = skipped / size << kFirstElementShift,
                                  .shape = Shape::Buffer,
                                  .address = address - skipped};
    set_format(descriptor, format, hal::Aspect::Color, swizzle);
    DescriptorWords words;
    pack(descriptor, words.data());
    return words;
}

} // namespace tepui::freedreno
