#pragma once

#include "drivers/gles2_tier/device.h"
#include "drivers/vc4/tiling.h"

namespace tepui::vc4 {

// Texels of 32 bits are sampled and rendered as four bytes, in whatever order they have.
struct TexelLayout {
    explicit TexelLayout(Format format);

    TexelType type;
    bool swaps_red_and_blue;
    bool has_alpha;
};

hal::FormatFeatures format_features(Format format);

// A colour in the bytes that a tile, and the texture unit's result, have for the format.
uint32_t pack_tile_color(Format format, const std::array<float, 4>& color);

// Each layer has its levels from the smallest up, with level 0 at the start of a page.
class Image final : public gles2_tier::Image {
public:
    explicit Image(const hal::ImageDesc& desc);

    hal::MemoryRequirements requirements() const override;
    hal::LevelLayout layout(uint32_t level) const override;
    Run locate(uint32_t level, uint32_t layer, uint32_t x, uint32_t y) const override;

    const Surface& surface(uint32_t level) const { return surfaces_[level]; }
    // In the buffer.
    uint32_t offset(uint32_t level, uint32_t layer) const {
        return storage.offset + offsets_[level] + layer * layer_stride_;
    }
    uint32_t layer_stride() const { return layer_stride_; }

private:
    std::array<Surface, hal::kMaxMipLevels> surfaces_;
    std::array<uint32_t, hal::kMaxMipLevels> offsets_{};
    uint32_t layer_stride_ = 0;
};

// Some of an image's levels and layers, from the first of each.
struct Subimage {
    Ref<Image> image;
    uint32_t level = 0, layer = 0;

    const Surface& surface() const { return image->surface(level); }
    uint32_t offset() const { return image->offset(level, layer); }
};

// Throws std::bad_alloc.
Subimage allocate_like(gles2_tier::Device& device, const Subimage& model, hal::Extent3D extent,
                       uint32_t levels, uint32_t layers);
// On the host.
void copy_level(gles2_tier::Device& device, const Subimage& to, const Subimage& from, hal::Extent3D extent);

class View final : public gles2_tier::View {
public:
    using gles2_tier::View::View;

    Subimage subimage() const {
        return {static_cast<Image*>(image()), desc().first_level, desc().first_layer};
    }
    // What the texture unit reads. It cannot read rows, nor start at a level that is not on a page of its
    // own, so for those this is a copy, which it brings up to date.
    Subimage sampled(gles2_tier::Device& device);

private:
    Subimage copy_;
    uint64_t copied_version_ = 0;
};

} // namespace tepui::vc4
