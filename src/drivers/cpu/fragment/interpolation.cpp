#include "drivers/cpu/fragment/interpolation.h"

namespace tepui::cpu {

using simd::Value;

Value Interpolator::plane(PlaneLane lane, const PixelOffset& at) const {
    const auto coefficient = [&](size_t offset) {
        return quads_.primitive_word(offset + lane * sizeof(float));
    };
    // Both are exact: origins and sample positions lie on the subpixel grid.
    const Value dx = b.fadd(quads_.x(), b.fsub(at.x, quads_.primitive_word(offsetof(Primitive, origin.x))));
    const Value dy = b.fadd(quads_.y(), b.fsub(at.y, quads_.primitive_word(offsetof(Primitive, origin.y))));
    const Value in_row =
        b.fma(dy, coefficient(offsetof(Primitive, per_y)), coefficient(offsetof(Primitive, at_origin)));
    return b.fma(dx, coefficient(offsetof(Primitive, per_x)), in_row);
}

Value Interpolator::weight(unsigned vertex, ir::Interpolation interpolation, const PixelOffset& at) const {
    const Value over_w = plane(vertex == 0 ? kPlaneWeight1 : kPlaneWeight2, at);
    if (interpolation == ir::Interpolation::NoPerspective)
        return b.fmul(over_w, quads_.primitive_word(offsetof(Primitive, origin.w1) + vertex * sizeof(float)));
    return b.fmul(over_w, b.fdiv(b.imm_float(1), plane(kPlaneInverseW, at)));
}

Value Interpolator::varying(unsigned slot, unsigned component, ir::Interpolation interpolation,
                            const PixelOffset& at) const {
    const size_t start = sizeof(Primitive) + slot * sizeof(Varying) + component * sizeof(float);
    if (interpolation == ir::Interpolation::Flat)
        return quads_.primitive_word(start + offsetof(Varying, first));
    const Value weight1 = weight(0, interpolation, at);
    const Value weight2 = weight(1, interpolation, at);
    const Value first = quads_.primitive_word(start + offsetof(Varying, first));
    const Value partial = b.fma(weight1, quads_.primitive_word(start + offsetof(Varying, to_second)), first);
    return b.fma(weight2, quads_.primitive_word(start + offsetof(Varying, to_third)), partial);
}

} // namespace tepui::cpu
