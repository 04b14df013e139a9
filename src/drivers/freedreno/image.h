#pragma once

#include "drivers/freedreno/format_table.h"
#include "drivers/freedreno/hardware/layout.h"

namespace tepui::freedreno {

using DescriptorWords = std::array<uint32_t, ImageDescriptor::kBits / 32>;

// One layer of a level, as the blitter and the attachments take it.
struct Surface {
    uint64_t address = 0;
    uint32_t pitch = 0, layer_pitch = 0;
    Tiling tiling = Tiling::Linear;
    uint32_t block_bytes = 0;
    uint32_t width = 0, height = 0; // in blocks
    uint32_t samples = 1;
    // Whether a tile's store may overwrite whole blocks at the right and bottom edges.
    bool is_padded = false;
};

// Stencil has a plane of its own, unless it shares a word with 24 bits of depth.
class Image final : public hal::Image {
public:
    explicit Image(const hal::ImageDesc& desc);

    hal::MemoryRequirements requirements() const override;
    void bind(Ref<hal::Memory> memory, uint64_t offset) override;
    hal::LevelLayout layout(uint32_t level) const override;

    Surface surface(hal::Aspect aspect, uint32_t level, uint32_t layer) const;
    // With the members that say where the levels are, from the first.
    const ImageDescriptor& shape(hal::Aspect aspect) const { return plane(aspect).shape; }

private:
    struct Plane {
        Format format = Format::Undefined;
        ImageDescriptor shape; // its address counts from the image's
        uint64_t size = 0;
    };

    const Plane& plane(hal::Aspect aspect) const {
        return aspect == hal::Aspect::Stencil && stencil_.size ? stencil_ : main_;
    }
    Plane lay_out(Format format) const;

    Plane main_, stencil_;
    Ref<hal::Memory> memory_;
    uint64_t address_ = 0;
};

class View final : public hal::View {
public:
    View(hal::Image* image, const hal::ViewDesc& desc);
    View(const hal::BufferRange& range, Format format, const Swizzle4& swizzle);

    Surface surface(hal::Aspect aspect) const;

    DescriptorWords texture{}, storage{};
};

// A null range has no elements.
DescriptorWords buffer_descriptor(uint64_t address, uint64_t bytes, Format format,
                                  const Swizzle4& swizzle = kIdentitySwizzle);

} // namespace tepui::freedreno
