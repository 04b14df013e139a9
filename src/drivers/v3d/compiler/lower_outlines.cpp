// The hardware outlines every edge of a triangle. To hide the diagonals of a polygon and its flagged edges,
// each edge gets one of five varyings, which is 1 at both of its ends. No other two corners of a triangle
// share one, so a fragment lies on an edge that is shown only if one of them is 1.

#include "drivers/v3d/compiler/lowering.h"

namespace tepui::v3d {

using namespace ir;

std::array<Value, kEdgeVaryings> edge_weights(Variant& variant) {
    Builder& b = variant.b;
    const auto rule = [&](OutlineRule which) {
        return variant.uniform({UniformKind::OutlineRule, static_cast<uint32_t>(which)});
    };
    const auto load = [&](Builtin builtin) {
        return b.intrinsic(Op::load_system_value, {}, {.builtin = builtin}, 1);
    };
    const Value corners = rule(OutlineRule::Corners), zero = b.imm(0), one = b.imm(1),
                last = b.isub(corners, one);
    const Value vertex = load(Builtin::VertexIndex);
    Value corner = b.umod(b.isub(vertex, load(Builtin::BaseVertex)), corners);
    corner = b.ixor(corner, b.iand(b.ushr(corner, one), rule(OutlineRule::Zigzags)));
    // The first corner is in every triangle, so its two edges have varyings of their own.
    const auto varying_of = [&](Value edge) {
        return b.bcsel(b.ieq(edge, zero), b.imm(3),
                       b.bcsel(b.ieq(edge, last), b.imm(4), b.umod(edge, b.imm(3))));
    };
    const Value starting = varying_of(corner), ending = varying_of(b.umin(b.isub(corner, one), last));
    const Value is_flagged = b.fne(variant.output_or_zero(kEdgeLocation), b.imm_float(0));
    const Value shown = b.b2f(b.ior(is_flagged, b.ieq(rule(OutlineRule::TakesFlags), zero)));
    const Value is_whole = b.ieq(rule(OutlineRule::HidesEdges), zero);
    std::array<Value, kEdgeVaryings> weights;
    for (uint32_t index = 0; index < weights.size(); ++index)
        weights[index] = b.bcsel(b.ior(is_whole, b.ieq(starting, b.imm(index))), shown,
                                 b.b2f(b.ieq(ending, b.imm(index))));
    return weights;
}

Value distance_from_hidden_edge(Variant& variant, uint32_t first_input) {
    constexpr double kNearlyOne = 1 - 0x1p-12;
    Value greatest = variant.load_input(first_input);
    for (uint32_t index = 1; index < kEdgeVaryings; ++index)
        greatest = variant.b.fmax(greatest, variant.load_input(first_input + index));
    return variant.b.fsub(greatest, variant.b.imm_float(kNearlyOne));
}

} // namespace tepui::v3d
