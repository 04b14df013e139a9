#pragma once

#include "drivers/cpu/sampler/texture.h"

namespace tepui::cpu {

// Where a texture is sampled, at any level.
struct SamplePoint {
    std::array<simd::Value, 3> coords; // floats, one for each of the texture's axes
    simd::Value layer;                 // of an array; the first of a cube's six. May lie past the last.
    simd::Value face;                  // of a cube
    bool linear = false;
    simd::Value nearest_lanes; // a mask, or empty: lanes that a linear filter gives a single texel
};

// A texel's index along one axis.
struct Tap {
    simd::Value index;  // inside the level, whatever the coordinate
    simd::Value inside; // a mask that is off where the border replaces the texel; empty without a border
};

// One axis of one level: turns coordinates into texels.
class Axis {
public:
    Axis(const Texture& texture, const Level& level, const SamplePoint& point, unsigned axis);
    Axis(const Texture& texture, const Level& level, const SamplePoint& point, unsigned axis, hal::Wrap wrap);

    hal::Wrap wrap() const { return wrap_; }
    bool has_border() const;
    // As the rows of a table of colours are: every coordinate gives the same.
    bool is_single_texel() const { return is_single_texel_; }
    simd::Value last() const;

    Tap nearest() const;
    // The texels on both sides of the coordinate, even where one would have no weight.
    std::array<Tap, 2> gathered() const;

    // For linear filters: the first texel's index in fixed point, whose fraction is the weight of the second.
    // It lies in the level, or at most a texel outside where there is a border.
    simd::Value position() const;
    // Whether that position, as if there were no edges, has a texel outside the level.
    simd::Value is_past_edge() const;
    // The lanes whose second texel is the first of a repeating row.
    simd::Value is_at_seam(simd::Value position) const;
    // A second texel without weight is the first again.
    std::array<Tap, 2> taps(simd::Value position) const;
    simd::Value weight(simd::Value position) const;

private:
    simd::Value fold(simd::Value coord) const;
    simd::Value limit(simd::Value position, bool border) const;
    simd::Value fixed_size() const;
    Tap nearest_to(simd::Value coord, bool border) const;
    Tap tap_with_border(simd::Value index) const;

    simd::Builder& b_;
    const SamplePoint& point_;
    hal::Wrap wrap_;
    bool wraps_by_mask_;
    bool is_single_texel_;
    simd::Value size_;
    simd::Value extent_; // the size in fixed point, as a float
    simd::Value coord_;
    simd::Value scale_; // from coordinates to fixed point
};

} // namespace tepui::cpu
