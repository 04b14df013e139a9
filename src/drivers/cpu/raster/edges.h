#pragma once

#include "drivers/cpu/fragment/fragment_routine.h"

#include "drivers/cpu/wide.h"

namespace tepui::cpu {

// A primitive's edge functions in one tile, an edge a lane. Pixel (x, y) of the tile has sample s inside an
// edge if per_x * x + per_y * y + at_corner[s] is not negative. An absent edge is all zeros.
template <unsigned kSamples>
struct Edges {
    wide::I4 per_x;
    wide::I4 per_y;
    std::array<wide::I4, kSamples> at_corner;

    Edges(const Primitive& primitive, int tile_x, int tile_y) {
        using namespace wide;
        const I4 x = load<I4>(&primitive.x);
        const I4 y = load<I4>(&primitive.y);
        per_x = y - __builtin_shufflevector(y, y, 1, 2, 0, 3);
        per_y = __builtin_shufflevector(x, x, 1, 2, 0, 3) - x;
        if (primitive.shape == Shape::Band) {
            per_x = I4{per_x[0], 0, -per_x[0], 0};
            per_y = I4{per_y[0], 0, -per_y[0], 0};
        }
        // The fill rule: -1 for the edges that do not own the samples on them.
        const I4 bias = (per_x < 0) | ((per_x == 0) & (per_y < 0));

        // Steps are whole pixels, so rounding down to pixels keeps every sign. Doubles hold the products
        // exactly, and an edge farther than the limit has one sign in the whole tile.
        constexpr int32_t kLimit = 1 << 30;
        for (unsigned sample = 0; sample < kSamples; ++sample) {
            const SamplePosition position = sample_position(kSamples, sample);
            const D4 along_x = to_double(tile_x * kSubpixels + position.x - x);
            const D4 along_y = to_double(tile_y * kSubpixels + position.y - y);
            const D4 value = exact_multiply_add(
                to_double(per_x), along_x, exact_multiply_add(to_double(per_y), along_y, to_double(bias)));
            at_corner[sample] = floor_within(value * (1.0 / kSubpixels), kLimit);
        }
    }
};

} // namespace tepui::cpu
