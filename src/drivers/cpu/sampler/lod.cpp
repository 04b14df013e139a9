#include "drivers/cpu/sampler/lod.h"

#include "drivers/cpu/sampler/cube.h"

#include <cstddef>

namespace tepui::cpu {
namespace {

using ir::ImageSource;
using simd::Value;
using Vector = std::array<Value, 3>;

constexpr float kMaxProbes = 16;

constexpr unsigned kLodUnit = 1 << kLodBits;
constexpr float kLodLimit = 256; // beyond any level plus any bias

Value to_fixed(simd::Builder& b, Value lod) {
    return b.f2i_round(b.fmul(b.fclamp(lod, -kLodLimit, kLodLimit), b.imm_float(kLodUnit)));
}

// A float's bits are its logarithm, but linear between powers of two. That is enough to find the nearest
// level. For a precise result a parabola of the mantissa m makes up most of the rest: 0.344 m (1 - m).
Value half_log2(simd::Builder& b, Value squared, bool precise) {
    constexpr unsigned kDropped = 24 - kLodBits;
    constexpr unsigned kBulge = 44; // in 128ths
    Value log = b.isub(squared, b.imm(std::bit_cast<uint32_t>(1.0f) - (1 << (kDropped - 1))));
    if (precise) {
        const Value mantissa = b.shr(squared, 23 - 16);
        log =
            b.iadd(log, b.dot16(b.umul_high16(mantissa, b.ixor(mantissa, b.imm(UINT16_MAX))), b.imm(kBulge)));
    }
    return b.sar(log, kDropped);
}

// The squared length in texels of a pixel's longer side. A quad's lanes hold its four derivatives.
Value quad_footprint(const Texture& texture) {
    const Components& coords = texture.request[ImageSource::Coord];
    simd::Builder& b = texture.b;
    Value steps = b.fsub(b.quad_shuffle(coords[0], coords[1], 1, 2, 1, 2),
                         b.quad_shuffle(coords[0], coords[1], 0, 0, 0, 0));
    if (!texture.is_unnormalized())
        steps = b.fmul(steps, b.load_splat({texture.request.view, offsetof(ViewData, quad_size)},
                                           sizeof(ViewData::quad_size), simd::Load::Invariant));
    const Value squares = b.fmul(steps, steps);
    const Value lengths = b.fadd(squares, b.quad_swizzle(squares, 2, 3, 0, 1));
    // Unlike fmax, this gives the whole quad one answer even for NaN.
    return b.umax(lengths, b.quad_swizzle(lengths, 1, 0, 3, 2));
}

// How the coordinates change along the screen's x (side 0) or y. A cube's change on each lane's own face.
Vector gradient(const Texture& texture, unsigned side) {
    simd::Builder& b = texture.b;
    const Components& coord = texture.request[ImageSource::Coord];
    Components change = texture.request[side ? ImageSource::Ddy : ImageSource::Ddx];
    const unsigned lane = side + 1;
    for (unsigned i = 0; i < texture.shape.dimensions(); ++i) {
        if (!change[i])
            change[i] = b.fsub(b.quad_swizzle(coord[i], lane, lane, lane, lane),
                               b.quad_swizzle(coord[i], 0, 0, 0, 0));
    }
    if (texture.shape.dim == ir::Dim::Cube)
        return CubeFace(b, coord).project_change(coord, change);
    return {change[0], change[1], change[2]};
}

Value squared_texels(const Texture& texture, const Vector& side) {
    simd::Builder& b = texture.b;
    const Level base = texture.first_level();
    Value sum = b.imm(0);
    for (unsigned i = 0; i < texture.axes; ++i) {
        const Value step = texture.is_unnormalized() ? side[i] : b.fmul(side[i], b.i2f(base.size[i]));
        sum = b.fma(step, step, sum);
    }
    return sum;
}

// Shares the longer side among as many probes as it is times the shorter, or a texel if that is longer.
Value spread_probes(const Texture& texture, const std::array<Vector, 2>& sides, Lod& lod) {
    simd::Builder& b = texture.b;
    const Value one = b.imm_float(1);
    const Value x = squared_texels(texture, sides[0]);
    const Value y = squared_texels(texture, sides[1]);
    const Value limit = b.fclamp(texture.sampler_field(offsetof(SamplerData, max_anisotropy)), 1, kMaxProbes);
    const Value ratio = b.fmin(b.fmax(b.fsqrt(b.fdiv(b.fmax(x, y), b.fmax(b.fmin(x, y), one))), one), limit);
    lod.probes = b.fround(ratio);
    for (unsigned i = 0; i < 2; ++i)
        lod.major_axis[i] = b.select(b.flt(x, y), sides[1][i], sides[0][i]);
    return b.fdiv(b.fmax(x, y), b.fmul(ratio, ratio));
}

Value footprint(const Texture& texture, Lod& lod) {
    const bool is_anisotropic =
        texture.sampler.anisotropic && texture.shape.dim == ir::Dim::D2 && !texture.is_integer();
    if (!is_anisotropic && texture.shape.dimensions() == 2 && !texture.source(ImageSource::Ddx))
        return quad_footprint(texture);
    const std::array sides{gradient(texture, 0), gradient(texture, 1)};
    if (is_anisotropic)
        return spread_probes(texture, sides, lod);
    return texture.b.umax(squared_texels(texture, sides[0]), squared_texels(texture, sides[1]));
}

Value sampler_lod(const Texture& texture, size_t offset) {
    return to_fixed(texture.b, texture.sampler_field(offset));
}

// A constant for most samplers, so that a constant LOD of 0 needs no code for other levels.
Value lod_shift(const Texture& texture, size_t offset) {
    return texture.sampler.shifts_lod ? sampler_lod(texture, offset) : texture.b.imm(0);
}

Value lowest_lod(const Texture& texture) {
    const Value lowest = lod_shift(texture, offsetof(SamplerData, min_lod));
    const Value shader_limit = texture.source(ImageSource::MinLod);
    return shader_limit ? texture.b.imax(to_fixed(texture.b, shader_limit), lowest) : lowest;
}

} // namespace

Lod compute_lod(const Texture& texture) {
    simd::Builder& b = texture.b;
    Lod lod{.value = lod_shift(texture, offsetof(SamplerData, lod_bias))};
    if (const Value bias = texture.source(ImageSource::Bias))
        lod.value = b.iadd(lod.value, to_fixed(b, bias));
    if (const Value given = texture.source(ImageSource::Lod))
        lod.value = b.iadd(lod.value, to_fixed(b, given));
    else if (texture.source(ImageSource::Ddx) || texture.request.has_quads)
        lod.value = b.iadd(
            lod.value, half_log2(b, footprint(texture, lod), texture.request.op == ir::Op::tex_query_lod));
    return lod;
}

Value is_magnified(const Texture& texture, const Lod& lod) {
    simd::Builder& b = texture.b;
    const Value highest = sampler_lod(texture, offsetof(SamplerData, max_lod));
    const unsigned threshold = texture.sampler.minifies_late ? kLodUnit / 2 : 0;
    return b.ilt(b.imin(b.imax(lod.value, lowest_lod(texture)), highest), b.imm(threshold + 1));
}

Value level_of(const Texture& texture, const Lod& lod) {
    simd::Builder& b = texture.b;
    const Value zero = b.imm(0);
    if (!texture.view.has_mipmaps || texture.sampler.mip_filter == hal::MipFilter::None)
        return zero;
    const Value max_lod = sampler_lod(texture, offsetof(SamplerData, max_lod));
    const Value highest = b.imin(b.imax(max_lod, zero), b.shl(texture.last_level(), kLodBits));
    const Value level = b.umin(b.imax(lod.value, b.imax(lowest_lod(texture), zero)), highest);
    if (texture.sampler.mip_filter == hal::MipFilter::Linear)
        return texture.sampler.minifies_late ? b.select(is_magnified(texture, lod), zero, level) : level;
    return b.and_not(b.iadd(level, b.imm(kLodUnit / 2 - 1)), b.imm(kLodUnit - 1));
}

Value lod_to_float(simd::Builder& b, Value lod) {
    return b.fmul(b.i2f(lod), b.imm_float(1.0f / kLodUnit));
}

} // namespace tepui::cpu
