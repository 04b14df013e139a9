#pragma once

#include "drivers/amd/compiler/abi.h"
#include "drivers/amd/format_table.h"
#include "drivers/amd/hardware/surface.h"
#include "drivers/vulkan_tier/resources.h"

namespace tepui::amd {

class Image final : public hal::Image {
public:
    explicit Image(const hal::ImageDesc& desc);

    hal::MemoryRequirements requirements() const override;
    void bind(Ref<hal::Memory> memory, uint64_t offset) override;
    hal::LevelLayout layout(uint32_t level) const override;

    uint32_t slices() const { return desc().dim == ir::Dim::D3 ? desc().extent.depth : desc().layers; }
    // Stencil has a surface of its own, after the depth's.
    const Surface& surface(hal::Aspect aspect) const {
        return aspect == hal::Aspect::Stencil ? stencil_ : main_;
    }
    uint64_t address(hal::Aspect aspect) const {
        return address_ + (aspect == hal::Aspect::Stencil ? stencil_offset_ : 0);
    }

private:
    Surface main_, stencil_;
    uint64_t stencil_offset_ = 0;
    Ref<hal::Memory> memory_;
    uint64_t address_ = 0;
};

class View final : public hal::View {
public:
    View(hal::Image* image, const hal::ViewDesc& desc);
    View(const hal::BufferRange& range, Format format, const Swizzle4& swizzle);

    const Image& source() const { return *static_cast<const Image*>(image()); }
    // A cube is stored to as an array.
    const DescriptorBytes& descriptor(ir::ResourceKind kind) const {
        return kind == ir::ResourceKind::Image ? stored_ : sampled_;
    }

    // As the hardware is told of them, which for a view of compressed blocks is one level of one layer.
    SurfaceShape shape;
    uint64_t address = 0;
    uint32_t first_level = 0, first_layer = 0;

private:
    void isolate_level();
    DescriptorBytes describe_as(ImageType type) const;

    DescriptorBytes sampled_{}, stored_{};
};

// For the elements of a buffer, which may lie apart.
std::array<uint32_t, 4> typed_descriptor(const hal::BufferRange& range, Format format, uint32_t stride,
                                         const Swizzle4& swizzle = kIdentitySwizzle);

} // namespace tepui::amd
