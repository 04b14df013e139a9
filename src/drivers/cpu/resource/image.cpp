#include "drivers/cpu/resource/image.h"

#include "format/convert.h"
#include "util/bits.h"

#include <algorithm>
#include <cassert>
#include <new>

namespace tepui::cpu {
namespace {

constexpr uint64_t kCacheLine = 64;
// Rows a multiple of this apart fall into too few of the cache's sets.
constexpr uint64_t kAliasingPitch = 512;
// Generated code addresses texels by 32-bit offsets. A larger image asks for more memory than there can be.
constexpr uint64_t kMaxImageBytes = UINT32_MAX;
constexpr uint64_t kImpossibleSize = uint64_t{1} << 60;

// Short rows take a whole line too, as on other devices: replayed captures write those bytes to small images.
// Compressed blocks are decoded a row at a time, so their columns may alias.
uint64_t row_pitch(const FormatInfo& format, hal::Extent3D blocks) {
    const uint64_t pitch = align_up(uint64_t{blocks.width} * format.block_bytes, kCacheLine);
    const bool is_read_in_columns = blocks.height > 1 && !format.is_compressed();
    return is_read_in_columns && pitch % kAliasingPitch == 0 ? pitch + kCacheLine : pitch;
}

bool has_given_pitch(const hal::ImageDesc& desc) {
    const uint32_t bytes = describe(desc.format).block_bytes;
    return desc.row_pitch >= uint64_t{desc.extent.width} * bytes && desc.row_pitch % bytes == 0;
}

uint64_t alignment_of(const hal::ImageDesc& desc) {
    const unsigned bytes = describe(desc.format).block_bytes;
    return has_given_pitch(desc) ? uint64_t{1} << std::countr_zero(bytes) : kCacheLine;
}

// Stops just above the limit, so that no product overflows.
uint64_t limited_product(uint64_t bytes, uint32_t count) {
    return std::min(std::min(bytes, kMaxImageBytes + 1) * count, kMaxImageBytes + 1);
}

} // namespace

Image::Image(const hal::ImageDesc& desc) : hal::Image(desc) {
    assert(desc.levels <= hal::kMaxMipLevels);
    lay_out(stored_, Copy::Stored);
    if (describe(desc.format).is_compressed()) {
        decoded_ = std::make_unique<Storage>();
        lay_out(*decoded_, Copy::Decoded);
    }
}

Format Image::format_of(Copy copy) const {
    return copy == Copy::Stored ? desc().format : decoded_format(desc().format);
}

hal::Extent3D Image::blocks_of(uint32_t level, Copy copy) const {
    const FormatInfo& format = describe(format_of(copy));
    const hal::Extent3D texels = level_extent(level);
    return {divide_up(texels.width, format.block_width), divide_up(texels.height, format.block_height),
            texels.depth * desc().layers};
}

void Image::lay_out(Storage& storage, Copy copy) const {
    for (uint32_t level = 0; level < desc().levels; ++level) {
        const hal::Extent3D blocks = blocks_of(level, copy);
        hal::LevelLayout& layout = storage.levels[level];
        layout.offset = storage.size;
        layout.row_pitch =
            has_given_pitch(desc()) ? desc().row_pitch : row_pitch(describe(format_of(copy)), blocks);
        layout.layer_pitch =
            limited_product(limited_product(layout.row_pitch, blocks.height), desc().samples);
        storage.size += align_up(limited_product(layout.layer_pitch, blocks.depth), alignment_of(desc()));
    }
    // Whoever chose the pitch left no room for it, so there the memory provides the slack.
    if (!has_given_pitch(desc()))
        storage.size += kMemorySlack;
}

hal::MemoryRequirements Image::requirements() const {
    const uint64_t largest = decoded_ ? decoded_->size : stored_.size;
    return {largest > kMaxImageBytes ? kImpossibleSize : stored_.size, alignment_of(desc())};
}

void Image::bind(Ref<hal::Memory> memory, uint64_t offset) {
    if (decoded_) {
        decoded_->memory = allocate_memory(decoded_->size);
        if (!decoded_->memory)
            throw std::bad_alloc();
        decoded_->data = decoded_->memory->map();
    }
    stored_.memory = std::move(memory);
    stored_.data = stored_.memory->map() + offset;
}

void Image::decode_once(uint32_t level) const {
    const std::lock_guard lock(decoding_);
    if (decoded_levels_ >> level & 1)
        return;
    const Surface from = surface(level, Copy::Stored);
    const Surface to = surface(level, Copy::Decoded);
    for (uint32_t layer = 0; layer < blocks_of(level, Copy::Stored).depth; ++layer) {
        convert({to.format, to.data + layer * to.layer_pitch, to.row_pitch},
                {from.format, from.data + layer * from.layer_pitch, from.row_pitch}, to.width, to.height);
    }
    decoded_levels_ |= 1 << level;
}

// The lock waits for a decoder that may have read the blocks before they were written.
bool Image::is_decoded(uint32_t level) const {
    const std::lock_guard lock(decoding_);
    return decoded_levels_ >> level & 1;
}

Surface Image::surface(uint32_t level, Copy copy) const {
    const Storage& storage = copy == Copy::Decoded && decoded_ ? *decoded_ : stored_;
    const hal::LevelLayout& layout = storage.levels[level];
    const hal::Extent3D blocks = blocks_of(level, copy);
    return {.data = storage.data + layout.offset,
            .row_pitch = static_cast<ptrdiff_t>(layout.row_pitch),
            .sample_pitch = static_cast<ptrdiff_t>(layout.row_pitch * blocks.height),
            .layer_pitch = static_cast<ptrdiff_t>(layout.layer_pitch),
            .width = blocks.width,
            .height = blocks.height,
            .format = format_of(copy)};
}

Ref<hal::Image> create_image(const hal::ImageDesc& desc) {
    return make_ref<Image>(desc);
}

} // namespace tepui::cpu
