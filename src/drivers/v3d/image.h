#pragma once

#include "drivers/gpu_base/sampler.h"
#include "drivers/v3d/compiler/compile.h"
#include "drivers/v3d/formats.h"
#include "drivers/vulkan_tier/resources.h"

#include <mutex>

namespace tepui::v3d {

// One slice of one level in memory, or texels in a buffer.
struct Slice {
    Surface surface;
    uint32_t address = 0;
    uint32_t handle = 0; // of its buffer object
    Size size;           // in blocks; of a multisampled image, in pixels
};

// Each layer has its levels, the smallest first. A depth of 24 bits has its stencil in the low byte of its
// word, and any other stencil is a plane of its own.
class Image final : public hal::Image {
public:
    struct Plane {
        std::array<Level, kMostLevels> levels;
        std::array<uint64_t, kMostLevels> offsets{};
        std::array<uint64_t, kMostLevels> layer_pitches{};
    };

    explicit Image(const hal::ImageDesc& desc);

    hal::MemoryRequirements requirements() const override;
    void bind(Ref<hal::Memory> memory, uint64_t offset) override;
    hal::LevelLayout layout(uint32_t level) const override;

    const Plane& plane(hal::Aspect aspect) const {
        return planes_[aspect == hal::Aspect::Stencil && has_stencil_plane()];
    }
    bool has_stencil_plane() const { return desc().format == Format::D32_SFLOAT_S8_UINT; }
    Slice slice(hal::Aspect aspect, uint32_t level, uint32_t layer) const;
    // Its stencil as an R8_UINT image, since shaders cannot write stencil.
    Ref<Image> stencil_as_color() const;
    // The texture unit cannot filter an image in rows, so that has a tiled copy. Throws std::bad_alloc.
    const Image& tiled_copy(hal::Device& device) const;

private:
    Image(const hal::ImageDesc& desc, const Image& original);
    void lay_out_rows(Plane& plane, uint32_t texel_bytes);
    void lay_out_tiles(Plane& plane, uint32_t texel_bytes);
    Size blocks_at(uint32_t level) const;

    std::array<Plane, 2> planes_;
    uint64_t size_ = 0;
    hal::BufferRange storage_;
    Ref<hal::Memory> memory_;
    mutable std::mutex mutex_;
    mutable Ref<hal::Image> tiled_copy_;
};

using gpu_base::Sampler;

class View final : public hal::View {
public:
    View(hal::Image* image, const hal::ViewDesc& desc);
    View(const hal::BufferRange& range, Format format, const Swizzle4& swizzle);

    const Image& storage() const { return *static_cast<const Image*>(image()); }
    // From its first level and layer.
    Slice slice(hal::Aspect aspect, uint32_t layer) const;
    // Whether it is the low byte of each word.
    bool is_packed_stencil() const { return is_packed_stencil_; }
    bool is_raster() const { return image() && image()->desc().linear; }

    // The texture unit filters no floats of 32 bits, unless it compares them.
    bool is_unfiltered() const;
    ImageKey key(bool is_storage) const;
    uint32_t property(ImageProperty which) const;
    // The tiled image is its own, or that one's copy.
    TextureState texture_state(const Image& tiled) const;
    // Of a buffer, or of an image in rows as if it were one.
    TextureState row_state() const;
    SamplerState sampler_state(hal::SamplerDesc given) const;

private:
    TextureState common_state() const;
    Color border_color(const Color& color) const;

    hal::BufferRange buffer_;
    bool is_packed_stencil_ = false;
    Format sampled_; // the format that shaders read
};

// Only the host reads a descriptor: the GPU gets what it names in the shaders' uniforms.
struct alignas(16) Descriptor {
    uint32_t address = 0, size = 0;
    const View* view = nullptr;
    const Sampler* sampler = nullptr;

    static Descriptor of(const hal::Descriptor& given);
    ImageKey key(ir::ResourceKind kind) const;
};

} // namespace tepui::v3d
