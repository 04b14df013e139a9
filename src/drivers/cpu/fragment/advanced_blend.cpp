#include "drivers/cpu/fragment/advanced_blend.h"

namespace tepui::cpu {
namespace {

using simd::Value;
using enum hal::AdvancedBlend;

constexpr unsigned kAlpha = 3;
constexpr std::array<float, 3> kLuminosity = {0.30f, 0.59f, 0.11f};

using Rgb = std::array<Value, 3>;

// Which parts of a pixel the result keeps: where both colours cover it, the source alone, the destination
// alone.
struct Regions {
    hal::AdvancedBlend equation;
    bool both;
    bool source;
    bool destination;
};

// The other equations keep all three.
constexpr Regions kRegions[] = {
    {Zero, false, false, false},          {Source, true, true, false},
    {Destination, true, false, true},     {SourceIn, true, false, false},
    {DestinationIn, true, false, false},  {SourceOut, false, true, false},
    {DestinationOut, false, false, true}, {SourceAtop, true, false, true},
    {DestinationAtop, true, true, false}, {Xor, false, true, true},
    {Invert, true, false, true},          {InvertRgb, true, false, true},
};

Regions regions_of(hal::AdvancedBlend equation) {
    for (const Regions& regions : kRegions) {
        if (regions.equation == equation)
            return regions;
    }
    return {equation, true, true, true};
}

class AdvancedBlender {
public:
    AdvancedBlender(simd::Builder& builder, const hal::AttachmentBlend& state)
        : b(builder), state_(state), zero_(b.imm(0)), half_(b.imm_float(0.5f)), one_(b.imm_float(1)) {}

    Components blend(const Components& source, const Components& destination) {
        const bool by_regions = state_.advanced < Plus;
        const Components s = convert(source, state_.source_premultiplied, !by_regions);
        const Components d = convert(destination, state_.destination_premultiplied, !by_regions);
        const Components result = by_regions ? blend_regions(s, d) : blend_premultiplied(s, d);
        return convert(result, true, state_.destination_premultiplied);
    }

private:
    Value inverse(Value value) { return b.fsub(one_, value); }
    Value twice(Value value) { return b.fadd(value, value); }
    Value at_least_zero(Value value) { return b.fmax(value, zero_); }
    Value at_most_one(Value value) { return b.fmin(value, one_); }

    Components convert(Components color, bool is_premultiplied, bool wants_premultiplied) {
        const Value alpha = color[kAlpha];
        for (unsigned channel = 0; channel < kAlpha && is_premultiplied != wants_premultiplied; ++channel) {
            color[channel] = wants_premultiplied
                                 ? b.fmul(color[channel], alpha)
                                 : b.select(b.feq(alpha, zero_), zero_, b.fdiv(color[channel], alpha));
        }
        return color;
    }

    // The share of the pixel that each of the three regions has.
    std::array<Value, 3> weights(Value s, Value d) {
        switch (state_.overlap) {
        case hal::BlendOverlap::Conjoint:
            return {b.fmin(s, d), at_least_zero(b.fsub(s, d)), at_least_zero(b.fsub(d, s))};
        case hal::BlendOverlap::Disjoint:
            return {at_least_zero(b.fsub(b.fadd(s, d), one_)), b.fmin(s, inverse(d)), b.fmin(d, inverse(s))};
        default: return {b.fmul(s, d), b.fmul(s, inverse(d)), b.fmul(d, inverse(s))};
        }
    }

    Components blend_regions(const Components& s, const Components& d) {
        const Regions regions = regions_of(state_.advanced);
        const auto [both, source, destination] = weights(s[kAlpha], d[kAlpha]);
        const auto total = [&, both = both, source = source,
                            destination = destination](Value mixed, Value own, Value other) {
            Value sum = regions.both ? b.fmul(mixed, both) : zero_;
            sum = regions.source ? b.fma(own, source, sum) : sum;
            return regions.destination ? b.fma(other, destination, sum) : sum;
        };
        const Rgb mixed = mix({s[0], s[1], s[2]}, {d[0], d[1], d[2]});
        return {total(mixed[0], s[0], d[0]), total(mixed[1], s[1], d[1]), total(mixed[2], s[2], d[2]),
                total(one_, one_, one_)};
    }

    Rgb mix(const Rgb& s, const Rgb& d) {
        switch (state_.advanced) {
        case Hue: return with_luminosity(with_saturation(s, d), d);
        case Saturation: return with_luminosity(with_saturation(d, s), d);
        case hal::AdvancedBlend::Color: return with_luminosity(s, d);
        case Luminosity: return with_luminosity(d, s);
        default: return {mix(s[0], d[0]), mix(s[1], d[1]), mix(s[2], d[2])};
        }
    }

    Value mix(Value s, Value d) {
        switch (state_.advanced) {
        case Destination:
        case DestinationOver:
        case DestinationIn:
        case DestinationAtop: return d;
        case Multiply: return b.fmul(s, d);
        case Screen: return b.fnma(s, d, b.fadd(s, d));
        case Overlay: return hard_light(d, s);
        case Darken: return b.fmin(s, d);
        case Lighten: return b.fmax(s, d);
        case ColorDodge: return b.select(b.fle(d, zero_), zero_, dodge(s, d));
        case ColorBurn: return b.select(b.fle(one_, d), one_, burn(s, d));
        case HardLight: return hard_light(s, d);
        case SoftLight: return soft_light(s, d);
        case Difference: return b.fabs(b.fsub(d, s));
        case Exclusion: return b.fnma(twice(s), d, b.fadd(s, d));
        case Invert: return inverse(d);
        case InvertRgb: return b.fmul(s, inverse(d));
        case LinearDodge: return at_most_one(b.fadd(s, d));
        case LinearBurn: return at_least_zero(b.fsub(b.fadd(s, d), one_));
        case VividLight:
            return b.select(b.flt(s, half_), burn(twice(s), d), dodge(b.fsub(twice(s), one_), d));
        case LinearLight: return b.fclamp(b.fsub(b.fadd(twice(s), d), one_), 0, 1);
        case PinLight: {
            const Value raised = b.fsub(twice(s), one_);
            return b.select(b.flt(d, raised), at_least_zero(raised), b.fmin(twice(s), d));
        }
        case HardMix: return b.select(b.flt(b.fadd(s, d), one_), zero_, one_);
        default: return s;
        }
    }

    Value dodge(Value s, Value d) {
        return b.select(b.flt(s, one_), at_most_one(b.fdiv(d, inverse(s))), one_);
    }

    Value burn(Value s, Value d) {
        return b.select(b.flt(zero_, s), inverse(at_most_one(b.fdiv(inverse(d), s))), zero_);
    }

    Value hard_light(Value s, Value d) {
        return b.select(b.fle(s, half_), b.fmul(twice(s), d), b.fnma(twice(inverse(s)), inverse(d), one_));
    }

    Value soft_light(Value s, Value d) {
        const Value cubic = b.fmul(d, b.fma(b.fms(b.imm_float(16), d, b.imm_float(12)), d, b.imm_float(3)));
        const Value lighter = b.select(b.fle(d, b.imm_float(0.25f)), cubic, b.fsub(b.fsqrt(d), d));
        const Value change = b.select(b.fle(s, half_), b.fmul(d, inverse(d)), lighter);
        return b.fma(b.fsub(twice(s), one_), change, d);
    }

    Value least(const Rgb& color) { return b.fmin(b.fmin(color[0], color[1]), color[2]); }
    Value most(const Rgb& color) { return b.fmax(b.fmax(color[0], color[1]), color[2]); }

    Value luminosity(const Rgb& color) {
        Value sum = zero_;
        for (unsigned channel = 0; channel < color.size(); ++channel)
            sum = b.fma(color[channel], b.imm_float(kLuminosity[channel]), sum);
        return sum;
    }

    Rgb with_saturation(Rgb color, const Rgb& other) {
        const Value low = least(color);
        const Value range = b.fsub(most(color), low);
        const Value scale =
            b.select(b.flt(zero_, range), b.fdiv(b.fsub(most(other), least(other)), range), zero_);
        for (Value& channel : color)
            channel = b.fmul(b.fsub(channel, low), scale);
        return color;
    }

    // A colour that leaves the range from 0 to 1 is drawn towards its grey until it fits.
    Rgb with_luminosity(Rgb color, const Rgb& other) {
        const Value grey = luminosity(other);
        const Value own = luminosity(color);
        for (Value& channel : color)
            channel = b.fsub(channel, own);
        const Value below = b.fneg(least(color));
        const Value above = most(color);
        const Value scale = b.fmul(b.select(b.flt(grey, below), b.fdiv(grey, below), one_),
                                   b.select(b.flt(inverse(grey), above), b.fdiv(inverse(grey), above), one_));
        for (Value& channel : color)
            channel = b.fma(channel, scale, grey);
        return color;
    }

    Components blend_premultiplied(const Components& s, const Components& d) {
        Components result;
        for (unsigned channel = 0; channel < result.size(); ++channel)
            result[channel] = combine(s, d, channel);
        return result;
    }

    Value combine(const Components& source, const Components& destination, unsigned channel) {
        const Value s = source[channel];
        const Value d = destination[channel];
        const Value s_alpha = source[kAlpha];
        const Value d_alpha = destination[kAlpha];
        const Value coverage = at_most_one(b.fadd(s_alpha, d_alpha));
        switch (state_.advanced) {
        case Plus: return b.fadd(s, d);
        case PlusClamped: return at_most_one(b.fadd(s, d));
        case PlusClampedAlpha: return b.fmin(coverage, b.fadd(s, d));
        case PlusDarker:
            return at_least_zero(b.fsub(coverage, b.fadd(b.fsub(s_alpha, s), b.fsub(d_alpha, d))));
        case Minus: return b.fsub(d, s);
        case MinusClamped: return at_least_zero(b.fsub(d, s));
        case Contrast:
            if (channel == kAlpha)
                return d;
            return b.fma(b.fsub(twice(d), d_alpha), b.fnma(s_alpha, half_, s), b.fmul(d_alpha, half_));
        case InvertOvg:
            if (channel == kAlpha)
                return b.fnma(s, d, b.fadd(s, d));
            return b.fma(s_alpha, inverse(d), b.fmul(inverse(s_alpha), d));
        default:
            return channel == static_cast<unsigned>(state_.advanced) - static_cast<unsigned>(Red) ? s : d;
        }
    }

    simd::Builder& b;
    const hal::AttachmentBlend& state_;
    const Value zero_;
    const Value half_;
    const Value one_;
};

} // namespace

Components blend_advanced(simd::Builder& b, const hal::AttachmentBlend& state, const Components& source,
                          const Components& destination) {
    return AdvancedBlender(b, state).blend(source, destination);
}

} // namespace tepui::cpu
