#include "drivers/cpu/sampler/wrap.h"

namespace tepui::cpu {
namespace {

using hal::Wrap;
using simd::Value;

constexpr float kTexel = kTexelUnit;
constexpr float kHalfTexel = kTexel / 2;
constexpr float kBelowOne = 0x1.fffffep-1f;

Wrap wrap_of(const Texture& texture, unsigned axis) {
    const Wrap wrap = texture.sampler.wrap(axis);
    if (texture.shape.dim == ir::Dim::Cube && texture.sampler.seamless_cube)
        return Wrap::ClampToEdge;
    // Coordinates in texels have no period.
    if (texture.is_unnormalized() && wrap != Wrap::ClampToBorder && wrap != Wrap::Clamp)
        return Wrap::ClampToEdge;
    return wrap;
}

// What a mode that mirrors once and has a border does after the mirroring.
Wrap unmirrored(Wrap wrap) {
    return wrap == Wrap::MirrorClamp           ? Wrap::Clamp
           : wrap == Wrap::MirrorClampToBorder ? Wrap::ClampToBorder
                                               : wrap;
}

} // namespace

Axis::Axis(const Texture& texture, const Level& level, const SamplePoint& point, unsigned axis)
    : Axis(texture, level, point, axis, wrap_of(texture, axis)) {}

Axis::Axis(const Texture& texture, const Level& level, const SamplePoint& point, unsigned axis, Wrap wrap)
    : b_(texture.b), point_(point), wrap_(unmirrored(wrap)),
      // The third size counts layers if the view is not what the shader expects; a mask bounds any size.
      wraps_by_mask_(wrap == Wrap::Repeat && texture.view.is_power_of_two), size_(level.size[axis]),
      extent_(b_.i2f(fixed_size())), coord_(point.coords[axis]),
      scale_(texture.is_unnormalized() ? b_.imm_float(kTexel) : extent_) {
    is_single_texel_ = axis == 1 && texture.view.is_one_row && !has_border();
    const Value texel = b_.fdiv(b_.imm_float(kTexel), scale_);
    if (const Value offset = texture.source(ir::ImageSource::Offset, axis))
        coord_ = b_.fma(b_.i2f(offset), texel, coord_);
    // The first texel's neighbour in the mirror is itself.
    if (wrap != wrap_)
        coord_ = b_.fmax(b_.fabs(coord_), b_.fmul(texel, b_.imm_float(0.5f)));
    if (wrap_ == Wrap::Clamp)
        coord_ = b_.fmin(b_.fmax(coord_, b_.imm(0)), b_.fdiv(extent_, scale_));
}

bool Axis::has_border() const {
    return wrap_ == Wrap::ClampToBorder || (wrap_ == Wrap::Clamp && point_.linear);
}

Value Axis::last() const {
    return b_.isub(size_, b_.imm(1));
}

Value Axis::fixed_size() const {
    return b_.shl(size_, kSubtexelBits);
}

// Brings a periodic coordinate between 0 and 1. A mirrored texture then filters as a clamped one does.
Value Axis::fold(Value coord) const {
    switch (wrap_) {
    case Wrap::Repeat:
        return wraps_by_mask_ ? coord : b_.fmin(b_.fsub(coord, b_.ffloor(coord)), b_.imm_float(kBelowOne));
    case Wrap::MirroredRepeat:
        return b_.fabs(b_.fnma(b_.fround(b_.fmul(coord, b_.imm_float(0.5f))), b_.imm_float(2), coord));
    case Wrap::MirrorClampToEdge: return b_.fabs(coord);
    default: return coord;
    }
}

// NaN gives the lower limit.
Value Axis::limit(Value position, bool border) const {
    if (border)
        return b_.fmin(b_.fmax(position, b_.imm_float(-kTexel)), extent_);
    return b_.fmin(b_.fmax(position, b_.imm(0)), b_.fsub(extent_, b_.imm_float(kTexel)));
}

Tap Axis::tap_with_border(Value index) const {
    const Value bounded = b_.umin(b_.imax(index, b_.imm(0)), last());
    return {bounded, b_.ieq(bounded, index)};
}

Tap Axis::nearest_to(Value coord, bool border) const {
    const Value position = b_.fmul(fold(coord), scale_);
    if (border)
        return tap_with_border(b_.sar(b_.f2i(b_.ffloor(limit(position, true))), kSubtexelBits));
    if (wraps_by_mask_)
        return {b_.iand(b_.shr(b_.f2i(b_.ffloor(position)), kSubtexelBits), last())};
    return {b_.shr(b_.f2i(wrap_ == Wrap::Repeat ? position : limit(position, false)), kSubtexelBits)};
}

Tap Axis::nearest() const {
    if (is_single_texel_)
        return {b_.imm(0)};
    return nearest_to(coord_, has_border());
}

// The half step rounds as position() does.
std::array<Tap, 2> Axis::gathered() const {
    const auto beside = [&](float distance) {
        return nearest_to(b_.fadd(coord_, b_.fdiv(b_.imm_float(distance + 0.5f), scale_)), has_border());
    };
    return {beside(-kHalfTexel), beside(kHalfTexel)};
}

Value Axis::position() const {
    if (is_single_texel_)
        return b_.imm(0);
    const Value coord = fold(coord_);
    Value position = b_.fma(coord, scale_, b_.imm_float(-kHalfTexel));
    if (point_.nearest_lanes) {
        const Value texel = b_.ffloor(b_.fmul(coord, b_.fmul(scale_, b_.imm_float(1 / kTexel))));
        const Value start = b_.fmul(texel, b_.imm_float(kTexel));
        position =
            b_.select(point_.nearest_lanes, wrap_ == Wrap::Clamp ? limit(start, false) : start, position);
    }
    if (wrap_ != Wrap::Repeat)
        return b_.f2i_round(limit(position, has_border()));
    const Value fixed = b_.f2i_round(position);
    if (wraps_by_mask_)
        return b_.iand(fixed, b_.isub(fixed_size(), b_.imm(1)));
    return b_.umin(fixed, b_.iadd(fixed, fixed_size()));
}

Value Axis::is_past_edge() const {
    const Value position = b_.f2i_round(b_.fma(coord_, scale_, b_.imm_float(-kHalfTexel)));
    return b_.ult(b_.shl(last(), kSubtexelBits), position);
}

Value Axis::is_at_seam(Value position) const {
    return wrap_ == Wrap::Repeat ? b_.ilt(b_.shl(last(), kSubtexelBits), position) : b_.mask(false);
}

std::array<Tap, 2> Axis::taps(Value position) const {
    const Value first = b_.sar(position, kSubtexelBits);
    const Value second = b_.sar(b_.iadd(position, b_.imm(kTexelUnit - 1)), kSubtexelBits);
    if (has_border())
        return {tap_with_border(first), tap_with_border(second)};
    if (wraps_by_mask_)
        return {Tap{first}, Tap{b_.iand(second, last())}};
    return {Tap{first}, Tap{wrap_ == Wrap::Repeat ? b_.umin(second, b_.isub(second, size_)) : second}};
}

Value Axis::weight(Value position) const {
    return b_.fmul(b_.i2f(b_.iand(position, b_.imm(kTexelUnit - 1))), b_.imm_float(1 / kTexel));
}

} // namespace tepui::cpu
