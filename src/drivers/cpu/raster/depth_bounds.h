#pragma once

#include "drivers/cpu/command/commands.h"

#include <cmath>

#include "drivers/cpu/wide.h"

namespace tepui::cpu {

// Coarse rasterisation works on blocks of this size, a row of them in a vector.
constexpr int kBlockSize = 8;
constexpr wide::I8 kBlockCorners{0, 8, 16, 24, 32, 40, 48, 56};
static_assert(kTileWidth == 8 * kBlockSize);

// A bit for each block that holds any of these columns.
inline unsigned blocks_touching(int begin, int end) {
    return (2u << (end - 1) / kBlockSize) - (1u << begin / kBlockSize);
}

// Hierarchical Z: for each block of a tile, a depth that nothing stored there is farther than. It starts
// unknown, and learns from the primitives that cover whole blocks.
class DepthBounds {
public:
    // The depths that a primitive has in a row of blocks.
    struct Range {
        wide::F8 nearest;
        wide::F8 farthest;
    };

    bool is_known() const { return known_; }
    void forget() { known_ = false; }

    static Range range_of(const Primitive& primitive, const FragmentConstants& constants, int x, int y) {
        using namespace wide;
        constexpr float kHalfBlock = kBlockSize / 2.0f;
        constexpr float kRoundingError = 0x1p-20f;
        const float per_x = primitive.per_x[kPlaneZ];
        const float per_y = primitive.per_y[kPlaneZ];
        const F8 along_x = (to_float(kBlockCorners + x) + (kHalfBlock - primitive.origin.x)) * per_x;
        const float along_y = (static_cast<float>(y) + kHalfBlock - primitive.origin.y) * per_y;
        const F8 centre = along_x + (along_y + primitive.at_origin[kPlaneZ]);
        const F8 error = (max(along_x, -along_x) + std::fabs(along_y)) * kRoundingError;
        const F8 reach = error + (std::fabs(per_x) + std::fabs(per_y)) * kHalfBlock;
        return {min(centre - reach, splat(constants.max_depth)),
                max(centre + reach, splat(constants.min_depth))};
    }

    // A bit for each block of the row in which all that is stored is nearer than this.
    unsigned hides(int row, wide::F8 nearest) const {
        return known_ ? wide::signs(farthest_[row] < nearest) : 0;
    }

    bool hides(const Box& box, float nearest) const {
        const unsigned columns = blocks_touching(box.x0, box.x1);
        unsigned hidden = columns;
        for (int row = box.y0 / kBlockSize; row <= (box.y1 - 1) / kBlockSize; ++row)
            hidden &= hides(row, wide::splat(nearest));
        return hidden == columns;
    }

    // After this, the blocks in `covered` hold nothing farther than `farthest`.
    void occlude(int row, unsigned covered, wide::F8 farthest) {
        using namespace wide;
        if (!std::exchange(known_, true))
            farthest_.fill(splat(INFINITY));
        const I8 is_covered = (splat(static_cast<int32_t>(covered)) & I8{1, 2, 4, 8, 16, 32, 64, 128}) != 0;
        farthest_[row] = is_covered ? min(farthest + kMargin, farthest_[row]) : farthest_[row];
    }

private:
    // Two steps of the coarsest depth format, within which different depths may be stored as equal.
    static constexpr float kMargin = 2.0f / 65535;

    std::array<wide::F8, kMaxTileHeight / kBlockSize> farthest_;
    bool known_ = false;
};

} // namespace tepui::cpu
