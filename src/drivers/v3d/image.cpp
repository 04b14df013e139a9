#include "drivers/v3d/image.h"

#include "util/bits.h"

namespace tepui::v3d {
namespace {

// A UIF block; and what a texture's address and pitch must be multiples of.
constexpr uint64_t kSmallAlignment = 256, kRowAlignment = 64;

uint64_t alignment_for(uint64_t bytes) {
    return bytes < 4 * kPageBytes ? kSmallAlignment : kPageBytes;
}

} // namespace

Image::Image(const hal::ImageDesc& desc) : hal::Image(desc) {
    const uint32_t texel_bytes[] = {
        has_stencil_plane() ? uint32_t{sizeof(float)} : describe(desc.format).block_bytes, 1};
    for (unsigned index = 0; index <= has_stencil_plane(); ++index) {
        if (desc.linear)
            lay_out_rows(planes_[index], texel_bytes[index]);
        else
            lay_out_tiles(planes_[index], texel_bytes[index]);
    }
}

Image::Image(const hal::ImageDesc& desc, const Image& original)
    : hal::Image(desc), planes_{original.plane(hal::Aspect::Stencil)}, storage_(original.storage_),
      memory_(original.memory_) {}

Size Image::blocks_at(uint32_t level) const {
    const FormatInfo& info = describe(desc().format);
    const hal::Extent3D extent = level_extent(level);
    return {divide_up(extent.width, info.block_width), divide_up(extent.height, info.block_height)};
}

void Image::lay_out_rows(Plane& plane, uint32_t texel_bytes) {
    const uint32_t scale = desc().samples > 1 ? 2 : 1;
    for (uint32_t level = 0; level < desc().levels; ++level) {
        const Size size{blocks_at(level).width * scale, blocks_at(level).height * scale};
        const uint32_t row = size.width * texel_bytes;
        const bool takes_given = desc().row_pitch >= row && desc().row_pitch % texel_bytes == 0;
        const uint32_t pitch = takes_given ? desc().row_pitch : align_up(row, kRowAlignment);
        plane.levels[level] = {{Tiling::Raster, texel_bytes, pitch}, size};
        plane.offsets[level] = size_;
        plane.layer_pitches[level] = uint64_t{pitch} * size.height;
        size_ += plane.layer_pitches[level] * desc().layers * level_extent(level).depth;
    }
}

void Image::lay_out_tiles(Plane& plane, uint32_t texel_bytes) {
    const hal::ImageDesc& image = desc();
    const FormatInfo& info = describe(image.format);
    MipChain chain{{image.extent.width, image.extent.height},
                   image.extent.depth,
                   image.levels,
                   texel_bytes,
                   {info.block_width, info.block_height}};
    if (image.samples > 1) {
        chain.size = {2 * chain.size.width, 2 * chain.size.height};
        chain.top = MipChain::Top{};
    }
    plane.levels = lay_out(chain);
    const uint64_t before = align_up(uint64_t{plane.levels[image.levels - 1].before}, kSmallAlignment);
    const uint64_t top_bytes = plane.levels[0].slice_bytes * image.extent.depth;
    const uint64_t top = align_up(size_ + before, alignment_for(top_bytes));
    for (uint32_t level = 0; level < image.levels; ++level) {
        plane.offsets[level] = top - plane.levels[level].before;
        plane.layer_pitches[level] =
            image.dim == ir::Dim::D3 ? plane.levels[level].slice_bytes : before + top_bytes;
    }
    size_ = top + top_bytes + (image.layers - 1) * (before + top_bytes);
}

hal::MemoryRequirements Image::requirements() const {
    return {size_, desc().linear ? kRowAlignment : alignment_for(size_)};
}

void Image::bind(Ref<hal::Memory> memory, uint64_t offset) {
    memory_ = std::move(memory);
    storage_ = {memory_.get(), offset, size_};
}

hal::LevelLayout Image::layout(uint32_t level) const {
    return {planes_[0].offsets[level], planes_[0].levels[level].surface.pitch,
            planes_[0].layer_pitches[level]};
}

Slice Image::slice(hal::Aspect aspect, uint32_t level, uint32_t layer) const {
    const Plane& chosen = plane(aspect);
    const uint64_t address =
        vulkan_tier::address_of(storage_) + chosen.offsets[level] + layer * chosen.layer_pitches[level];
    return {chosen.levels[level].surface, static_cast<uint32_t>(address),
            memory_ ? gpu_base::slice_of(memory_.get(), 0).buffer->handle() : 0, blocks_at(level)};
}

Ref<Image> Image::stencil_as_color() const {
    hal::ImageDesc color = desc();
    color.format = Format::R8_UINT;
    return new Image(color, *this);
}

const Image& Image::tiled_copy(hal::Device& device) const {
    const std::lock_guard lock(mutex_);
    hal::ImageDesc tiled = desc();
    tiled.linear = false;
    if (!tiled_copy_ && !(tiled_copy_ = device.allocate_image(tiled)))
        throw std::bad_alloc();
    return static_cast<const Image&>(*tiled_copy_);
}

} // namespace tepui::v3d
