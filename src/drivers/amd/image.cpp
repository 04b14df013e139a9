#include "drivers/amd/image.h"

#include "drivers/amd/hardware/words.h"

#include <algorithm>

namespace tepui::amd {

using hal::Aspect;

namespace {

constexpr uint32_t kPitchAlignment = 256;
constexpr uint32_t kUsualTuning = 4;
constexpr uint64_t kMostBytesInSmallBlocks = 16 << 10;

// Compressed images are linear, so that each of their levels can be drawn to as a surface of its own.
SwizzleMode choose_mode(const hal::ImageDesc& desc) {
    const FormatInfo& info = describe(desc.format);
    if (info.is_depth_stencil())
        return SwizzleMode::Depth64kXor;
    if (desc.linear || info.is_compressed())
        return SwizzleMode::Linear;
    const bool is_small =
        uint64_t{desc.extent.width} * desc.extent.height * info.block_bytes <= kMostBytesInSmallBlocks;
    return is_small && desc.samples == 1 && desc.dim != ir::Dim::D3 ? SwizzleMode::Display4kXor
                                                                    : SwizzleMode::Render64kXor;
}

Surface lay_out(const hal::ImageDesc& desc, Aspect aspect) {
    const FormatInfo& info = describe(desc.format);
    const uint32_t bytes = describe(match(desc.format, aspect).element->format).block_bytes;
    return Surface({choose_mode(desc), desc.dim == ir::Dim::D3, bytes,
                    divide_up(desc.extent.width, info.block_width),
                    divide_up(desc.extent.height, info.block_height), desc.levels, desc.samples,
                    desc.row_pitch % kPitchAlignment ? 0 : desc.row_pitch / bytes});
}

ImageType type_of(const hal::ViewDesc& view, const SurfaceShape& shape) {
    if (shape.is_3d)
        return ImageType::D3;
    if (view.dim == ir::Dim::Cube)
        return ImageType::Cube;
    if (shape.samples > 1)
        return ImageType::MultisampledArray;
    return shape.pitch ? ImageType::D2 : ImageType::D2Array;
}

} // namespace

Image::Image(const hal::ImageDesc& desc) : hal::Image(desc), main_(lay_out(desc, Aspect::Depth)) {
    const FormatInfo& info = describe(desc.format);
    if (!info.stencil.bits)
        return;
    stencil_ = lay_out(desc, Aspect::Stencil);
    stencil_offset_ = info.depth.bits ? main_.size(slices()) : 0;
}

hal::MemoryRequirements Image::requirements() const {
    return {std::max(main_.size(slices()), stencil_offset_ + stencil_.size(slices())), main_.block_bytes};
}

void Image::bind(Ref<hal::Memory> memory, uint64_t offset) {
    address_ = vulkan_tier::address_of({memory.get(), offset});
    memory_ = std::move(memory);
}

hal::LevelLayout Image::layout(uint32_t level) const {
    return {main_.levels[level].offset, uint64_t{main_.levels[level].pitch} * main_.shape.element_bytes,
            main_.slab_bytes};
}

View::View(hal::Image* image, const hal::ViewDesc& desc)
    : hal::View(image, desc), shape(source().surface(desc.aspect).shape),
      address(source().address(desc.aspect)), first_level(desc.first_level), first_layer(desc.first_layer) {
    if (describe(image->desc().format).is_compressed() && !describe(desc.format).is_compressed())
        isolate_level();
    const ImageType type = type_of(desc, shape);
    sampled_ = describe_as(type);
    stored_ = type == ImageType::Cube ? describe_as(ImageType::D2Array) : sampled_;
}

void View::isolate_level() {
    const Surface& whole = source().surface(Aspect::Color);
    const Surface::Level& level = whole.levels[first_level];
    const FormatInfo& info = describe(image()->desc().format);
    const hal::Extent3D extent = image()->level_extent(first_level);
    address += level.offset + first_layer * whole.slab_bytes;
    shape = {.element_bytes = shape.element_bytes,
             .width = divide_up(extent.width, info.block_width),
             .height = divide_up(extent.height, info.block_height),
             .pitch = level.pitch};
    first_level = first_layer = 0;
}

DescriptorBytes View::describe_as(ImageType type) const {
    const hal::ViewDesc& view = desc();
    const FormatMatch& format = match(view.format, view.aspect);
    const bool is_compressed = describe(view.format).is_compressed(),
               is_whole_volume = shape.is_3d && view.dim == ir::Dim::D3;
    const uint32_t log_samples = std::countr_zero(shape.samples);
    ImageDescriptor descriptor{
        .address_low = low_word(address >> kAddressShift),
        .address_high = high_word(address >> kAddressShift),
        .width = is_compressed ? image()->desc().extent.width : shape.width,
        .height = is_compressed ? image()->desc().extent.height : shape.height,
        .resource_level = true,
        .first_level = first_level,
        .last_level = log_samples + first_level + view.level_count - 1,
        .swizzle_mode = shape.mode,
        .border_order = format.border_order,
        .type = type,
        .last_slice = (type == ImageType::D2 ? shape.pitch
                       : is_whole_volume     ? source().slices()
                                             : first_layer + view.layer_count) -
                      1,
        .first_slice = is_whole_volume ? 0 : first_layer,
        .slices_are_layers = shape.is_3d && !is_whole_volume,
        .levels = log_samples + shape.levels,
        .tuning = kUsualTuning,
    };
    format.select(descriptor, view.swizzle);
    const auto shrink = [&](uint32_t length) { return std::max(length >> first_level, 1u); };
    return {.resource = words_of(descriptor),
            .width_and_height = (shrink(descriptor.height) - 1) << 16 | (shrink(descriptor.width) - 1),
            .depth = is_whole_volume ? shrink(source().slices()) : view.layer_count,
            .levels = view.level_count,
            .samples = shape.samples};
}

View::View(const hal::BufferRange& range, Format format, const Swizzle4& swizzle)
    : hal::View(nullptr, {.dim = ir::Dim::Buffer, .format = format, .swizzle = swizzle}) {
    std::ranges::copy(typed_descriptor(range, format, describe(format).block_bytes, swizzle),
                      sampled_.resource.begin());
    sampled_.depth = range.size / describe(format).block_bytes;
    stored_ = sampled_;
}

std::array<uint32_t, 4> typed_descriptor(const hal::BufferRange& range, Format format, uint32_t stride,
                                         const Swizzle4& swizzle) {
    const uint64_t address = vulkan_tier::address_of(range), bytes = describe(format).block_bytes;
    const uint64_t records = !range.memory || range.size < bytes ? 0
                             : stride                            ? (range.size - bytes) / stride + 1
                                                                 : bytes;
    BufferDescriptor descriptor{.low = low_word(address),
                                .high = high_word(address),
                                .stride = stride,
                                .records = low_word(records),
                                .log_index_stride = 3,
                                .resource_level = true,
                                .bounds = stride ? Bounds::Index : Bounds::Bytes};
    const FormatMatch& found = match(format);
    (found.buffer_alignment ? found : match(Format::R8_UINT)).select(descriptor, swizzle);
    return words_of(descriptor);
}

} // namespace tepui::amd
