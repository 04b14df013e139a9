#pragma once

#include "virtual_gpu/amd/engine.h"
#include "virtual_gpu/amd/placed_surface.h"
#include "virtual_gpu/core/pixel_tests.h"

namespace tepui::amd {

struct SampleAddress {
    uint32_t x, y, layer, sample;
};

// The level and layers of a surface that are drawn to.
struct TargetView {
    // Null outside them.
    uint8_t* locate(const SampleAddress& at) const;

    PlacedSurface surface;
    SurfaceShape shape;
    uint32_t level, first_layer, last_layer;
};

class DepthTarget {
public:
    explicit DepthTarget(const Engine& engine);

    // Whether the sample passes. It updates the buffers.
    bool test(const SampleAddress& at, bool is_front, float depth, std::optional<uint8_t> reference);

private:
    uint32_t to_units(float depth) const;

    hal::DepthStencilState state_;
    DepthFormat format_;
    std::optional<TargetView> depth_, stencil_;
};

struct ColorTarget {
    // Nothing if it has no format.
    static std::optional<ColorTarget> of(const Engine& engine, unsigned index);
    // Gives this the average of the other's samples.
    void resolve(const ColorTarget& from, SampleAddress at) const;

    TargetView view;
    virtual_gpu::ColorWrite state;
};

} // namespace tepui::amd
