#pragma once

#include "drivers/cpu/resource/descriptors.h"
#include "tepui/hal.h"

// The CPU driver's memory, images, views and samplers.
namespace tepui::cpu {

// Readable bytes after the end of all memory and of each image, so that vector loads need no exact bounds.
constexpr unsigned kMemorySlack = 64;

// Aligned to at least 256 bytes. Null if there is none.
Ref<hal::Memory> allocate_memory(uint64_t size);
Ref<hal::Memory> wrap_memory(void* pages, uint64_t size);
// As hal::Device has them.
Ref<hal::Memory> allocate_shareable(uint64_t size);
Ref<hal::Memory> import_memory(int fd, uint64_t size);

// Null for null memory.
inline uint8_t* address_of(const hal::BufferRange& range) {
    return range.memory ? range.memory->map() + range.offset : nullptr;
}

hal::FormatFeatures format_features(Format format);
Ref<hal::Image> create_image(const hal::ImageDesc& desc);
Ref<hal::View> create_view(hal::Image* image, const hal::ViewDesc& desc);
Ref<hal::View> create_buffer_view(const hal::BufferRange& range, Format format,
                                  const Swizzle4& swizzle = kIdentitySwizzle);
Ref<hal::Sampler> create_sampler(const hal::SamplerDesc& desc);

Descriptor make_descriptor(ir::ResourceKind kind, const hal::Descriptor& descriptor);

// The first level of a view that is an attachment: rows of texels, in a plane for each sample. Depth and
// stencil share a texel, as the format's description has them.
struct Surface {
    uint8_t* data = nullptr;
    ptrdiff_t row_pitch = 0;
    ptrdiff_t sample_pitch = 0;
    ptrdiff_t layer_pitch = 0;
    uint32_t width = 0;
    uint32_t height = 0;
    Format format = Format::Undefined;
};

Surface surface_of(const hal::View& view);

} // namespace tepui::cpu
