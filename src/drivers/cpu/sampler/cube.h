#pragma once

#include "drivers/cpu/texel/codec.h"

namespace tepui::cpu {

constexpr unsigned kCubeFaces = 6;

// The face that a direction points at, in each lane.
class CubeFace {
public:
    CubeFace(simd::Builder& b, const Components& direction);

    simd::Value number() const;
    // Where a direction meets the face's plane: from 0 to 1 on the face.
    std::array<simd::Value, 3> project(const Components& direction) const;
    // How that point moves as the direction changes.
    std::array<simd::Value, 3> project_change(const Components& direction, const Components& change) const;

private:
    // The parts of a vector along the face's s, t and normal.
    std::array<simd::Value, 3> rotate(const Components& vector) const;

    simd::Builder& b_;
    simd::Value is_z_;
    simd::Value is_y_; // unless is_z_
    simd::Value sign_; // the major axis's sign bit
};

struct CubeTexel {
    simd::Value x;
    simd::Value y;
    simd::Value face;
};

// Takes a texel that lies just outside its face to the face beside it. One that is outside along both axes
// has no counterpart, and goes to one of the three texels at that corner.
CubeTexel cross_cube_edge(simd::Builder& b, const CubeTexel& texel, simd::Value last);

} // namespace tepui::cpu
