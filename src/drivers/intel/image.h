#pragma once

#include "drivers/intel/compiler/compile.h"
#include "drivers/intel/hardware/layout.h"
#include "drivers/intel/packing.h"
#include "tepui/hal.h"

namespace tepui::intel {

hal::FormatFeatures features_of(Format format);

// Stencil has a plane of its own. One dimension is stored as two, and slices as layers.
class Image final : public hal::Image {
public:
    struct Plane : Layout {
        uint64_t start = 0, size = 0; // no size, if the format lacks it
    };

    explicit Image(const hal::ImageDesc& desc);

    hal::MemoryRequirements requirements() const override;
    void bind(Ref<hal::Memory> memory, uint64_t offset) override;
    hal::LevelLayout layout(uint32_t level) const override;
    uint64_t address(const Plane& plane) const { return address_ + plane.start; }

    Plane main, stencil;

private:
    Ref<hal::Memory> memory_;
    uint64_t address_ = 0;
};

class View final : public hal::View {
public:
    View(hal::Image* image, const hal::ViewDesc& desc);
    View(const hal::BufferRange& range, Format format, const Swizzle4& swizzle);

    const Image& source() const { return *static_cast<Image*>(image()); }

    Packed<SurfaceState> sampled{}, stored{}, rendered{};
};

class Sampler final : public hal::Sampler {
public:
    explicit Sampler(const hal::SamplerDesc& desc);

    Packed<SamplerState> state;
    Color border;
    bool has_border; // its wrapping can reach it
};

// What a set holds for each resource. A draw copies the parts that it uses to where the hardware reads them.
struct Descriptor {
    Packed<SurfaceState> surface; // zeros for none
    Packed<SamplerState> sampler;
    Color border;
    bool has_border;
    Format format; // of the view
    uint32_t buffer_size;
    uint64_t buffer_address;
    std::array<uint32_t, 4> unused; // so that sets need no padding between them
};

// As far as a surface can reach; 0 for a null range.
inline uint32_t size_of(const hal::BufferRange& range) {
    return range.memory ? std::min<uint64_t>(range.size, INT32_MAX) : 0;
}

Descriptor describe_resource(ir::ResourceKind kind, const hal::Descriptor& resource);
// Of a storage image: for Binding::StoredImage or LoadedImage.
Packed<SurfaceState> typed_surface(const Descriptor& image, bool loads);
// How a shader unpacks what it loads from that surface.
std::array<ChannelLayout, 4> channel_layouts(const Descriptor& image);
// Of bytes that untyped messages reach.
Packed<SurfaceState> raw_surface(uint64_t address, uint64_t size);
Packed<SurfaceState> null_surface(uint32_t width = 1, uint32_t height = 1, uint32_t layers = 1);

} // namespace tepui::intel
