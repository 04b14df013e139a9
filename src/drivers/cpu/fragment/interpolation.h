#pragma once

#include "drivers/cpu/fragment/quads.h"

namespace tepui::cpu {

// A position in the pixel, for each lane.
struct PixelOffset {
    simd::Value x;
    simd::Value y;
};

// Evaluates the planes and varyings of a vector's primitives. Equal terms merge in the builder, so each
// method simply emits all that it needs.
class Interpolator {
public:
    Interpolator(simd::Builder& builder, const Quads& quads) : b(builder), quads_(quads) {}

    simd::Value plane(PlaneLane lane, const PixelOffset& at) const;
    // Of the second (0) or third (1) vertex.
    simd::Value weight(unsigned vertex, ir::Interpolation interpolation, const PixelOffset& at) const;
    simd::Value varying(unsigned slot, unsigned component, ir::Interpolation interpolation,
                        const PixelOffset& at) const;

private:
    simd::Builder& b;
    const Quads& quads_;
};

} // namespace tepui::cpu
