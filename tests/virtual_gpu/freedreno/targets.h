#pragma once

#include "virtual_gpu/freedreno/surface.h"

namespace tepui::virtual_gpu::adreno {

struct SamplePlace {
    uint32_t x, y, layer, sample;
};

// The attachments of a draw, in memory or in the current tile, with their tests and blending.
class Targets {
public:
    explicit Targets(Engine& engine);

    // Tests and updates depth and stencil, and counts the sample if it passes.
    bool test(const SamplePlace& place, hal::Face face, float depth, std::optional<uint8_t> reference);
    void write(unsigned target, const SamplePlace& place, const Rgba& color, const Rgba& second);
    // A bit for each that takes a channel.
    uint32_t color_mask() const { return color_mask_; }
    // What one unit of depth bias is, for a primitive that reaches this depth.
    double depth_unit(double deepest) const;

    const uint32_t samples;

private:
    struct PlaneRegisters {
        Register<Address> address;
        Register<Pitch> pitch, layer_pitch;
        Register<Word> in_gmem;
    };
    // The last layer that was used.
    struct Plane {
        PlaneRegisters registers{};
        const FormatInfo* format = nullptr;
        Tiling tiling = Tiling::Tiled;
        Cache cache = Cache::Depth;
        std::optional<uint32_t> layer;
        Surface surface;
    };

    void read_color(uint32_t target);
    void read_tests();
    uint8_t* find(Plane& plane, const SamplePlace& place, bool writes);

    Engine& engine_;
    const TileControl tile_;
    uint32_t color_mask_ = 0;
    std::array<ColorWrite, hal::kMaxColorAttachments> writes_;
    std::array<Plane, hal::kMaxColorAttachments> colors_;
    Plane depth_, stencil_;
    DepthType depth_type_ = DepthType::None;
    hal::DepthStencilState tests_;
    std::optional<std::array<float, 2>> depth_clamp_;
};

} // namespace tepui::virtual_gpu::adreno
