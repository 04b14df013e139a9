#include "drivers/cpu/sampler/filter.h"

#include "drivers/cpu/sampler/byte_filter.h"
#include "drivers/cpu/sampler/cube.h"
#include "util/bits.h"

#include <cstddef>

namespace tepui::cpu {
namespace {

using simd::Value;
using Square = std::array<Components, 4>;

Value compare(simd::Builder& b, hal::CompareOp op, Value reference, Value depth) {
    switch (op) {
    case hal::CompareOp::Less: return b.flt(reference, depth);
    case hal::CompareOp::Equal: return b.feq(reference, depth);
    case hal::CompareOp::LessEqual: return b.fle(reference, depth);
    case hal::CompareOp::Greater: return b.flt(depth, reference);
    case hal::CompareOp::NotEqual: return b.fne(reference, depth);
    case hal::CompareOp::GreaterEqual: return b.fle(depth, reference);
    default: return b.mask(op == hal::CompareOp::Always);
    }
}

Value clamp_to_channel(simd::Builder& b, Channel channel, Value value) {
    if (channel.type == ChannelType::Unorm || channel.type == ChannelType::Snorm)
        return b.fclamp(value, channel.type == ChannelType::Unorm ? 0 : -1, 1);
    return value;
}

class LevelReader {
public:
    LevelReader(const Texture& texture, const Level& level, const SamplePoint& point)
        : b_(texture.b), texture_(texture), level_(level), point_(point) {}

    Components nearest() const {
        const Tap y = texture_.axes > 1 ? axis(1).nearest() : Tap{};
        const Tap z = texture_.axes > 2 ? axis(2).nearest() : layer(point_.face);
        if (is_like_a_screen() && !texture_.view.has_mipmaps)
            return read_centre(axis(0).nearest(), y, z);
        return read(axis(0).nearest(), y, z);
    }

    Components linear() const {
        if (is_seamless())
            return filter_cube();
        if (texture_.axes < 3)
            return filter_plane(layer(point_.face));
        const Axis z = axis(2);
        const Value w = z.position();
        const Components front = filter_plane(z.taps(w)[0]);
        return blend(texture_, front, filter_plane(z.taps(w)[1]), z.weight(w));
    }

    Square gather() const {
        if (is_seamless())
            return read_seamless_square();
        return read_square(axis(0).gathered(), axis(1).gathered(), layer(point_.face));
    }

private:
    Axis axis(unsigned index) const { return {texture_, level_, point_, index}; }
    // Its positions go past the face's edges.
    Axis open_axis(unsigned index) const {
        return {texture_, level_, point_, index, hal::Wrap::ClampToBorder};
    }
    bool is_seamless() const { return point_.face && texture_.sampler.seamless_cube; }

    Tap layer(Value face) const {
        if (!point_.layer && !face)
            return {};
        const Value index = point_.layer && face ? b_.iadd(point_.layer, face) : face ? face : point_.layer;
        return {b_.umin(index, b_.isub(level_.size[2], b_.imm(1)))};
    }

    Value row_start(const Tap& y, const Tap& z) const {
        return b_.iadd(texture_.row_offset(level_, y.index), texture_.plane_offset(level_, z.index));
    }

    Value offset_of(const Tap& x, const Tap& y, const Tap& z) const {
        return b_.iadd(row_start(y, z), texture_.column_offset(x.index));
    }

    Components read(const Tap& x, const Tap& y, const Tap& z) const {
        return decode(texture_.load(offset_of(x, y, z)), x, y, z);
    }

    // Whether it is likely to be drawn texel for pixel, as windows, text and screen effects are.
    bool is_like_a_screen() const {
        return texture_.shape.dim != ir::Dim::Cube && texture_.axes == 2 && !texture_.view.is_one_row &&
               (axis(0).wrap() == hal::Wrap::ClampToEdge ||
                (texture_.may_be_infinite() && !texture_.view.has_mipmaps));
    }

    Components read_centre(const Tap& x, const Tap& y, const Tap& z) const {
        return decode(texture_.load_coherent(offset_of(x, y, z)), x, y, z);
    }

    // Applies the border and the comparison.
    Components decode(const Words& words, const Tap& x, const Tap& y, const Tap& z) const {
        const Components texel = texture_.unpack(words);
        Value inside = b_.mask(true);
        for (const Value mask : {x.inside, y.inside, z.inside})
            inside = mask ? b_.mask_and(inside, mask) : inside;

        Components color;
        for (const unsigned i : SetBits(texture_.needed_channels())) {
            const Value border = texture_.sampler_field(offsetof(SamplerData, border) + 4 * i);
            color[i] = b_.select(inside, texel[i], clamp_to_channel(b_, texture_.channels[i], border));
        }
        if (texture_.compares()) {
            const Value comparator = texture_.source(ir::ImageSource::Comparator);
            const Value reference = clamp_to_channel(b_, texture_.channels[0], comparator);
            const Value passes = compare(b_, texture_.sampler.compare_op, reference, color[0]);
            color[0] = b_.select(passes, b_.imm_float(1), b_.imm(0));
        }
        return color;
    }

    Square read_square(const std::array<Tap, 2>& x, const std::array<Tap, 2>& y, const Tap& z) const {
        return {read(x[0], y[0], z), read(x[1], y[0], z), read(x[0], y[1], z), read(x[1], y[1], z)};
    }

    // One load for each lane brings both texels. Past a clamped edge the second has no weight.
    std::array<Words, 2> load_neighbours(const Tap& y, const Tap& z) const {
        const Axis x = axis(0);
        const Value u = x.position();
        const std::array taps = x.taps(u);
        const Value offsets = offset_of(taps[0], y, z);
        if (texture_.view.decodes_late)
            return {texture_.load(offsets), texture_.load(offset_of(taps[1], y, z))};
        const std::array pair = texture_.load_pairs(offsets);
        if (x.has_border())
            return {pair[0], select(b_, b_.ieq(taps[0].index, taps[1].index), pair[0], pair[1])};
        if (x.wrap() != hal::Wrap::Repeat)
            return pair;
        const ComponentVariables second(b_, pair[1]);
        const Value seam = x.is_at_seam(u);
        b_.if_rarely(b_.any(seam), [&] {
            const Words first_of_row = texture_.load(row_start(y, z));
            second.set(select(b_, seam, first_of_row, pair[1]));
        });
        return {pair[0], second.get()};
    }

    Components filter_row(const Tap& y, const Tap& z) const {
        const Axis x = axis(0);
        const Value u = x.position();
        const auto [left, right] = load_neighbours(y, z);
        const Components from = decode(left, x.taps(u)[0], y, z);
        return blend(texture_, from, decode(right, x.taps(u)[1], y, z), x.weight(u));
    }

    Components filter_square(const Tap& z) const {
        const Axis y = axis(1);
        if (!z.inside && can_filter_bytes(texture_, axis(0), y))
            return filter_bytes(texture_, level_, axis(0), y, texture_.plane_offset(level_, z.index));
        const Value v = y.position();
        const Components top = filter_row(y.taps(v)[0], z);
        return y.is_single_texel() ? top : blend(texture_, top, filter_row(y.taps(v)[1], z), y.weight(v));
    }

    Components filter_plane(const Tap& z) const {
        if (texture_.axes == 1)
            return filter_row({}, z);
        // Filters decode sRGB in another way than single reads.
        if (!is_like_a_screen() || texture_.format.srgb)
            return filter_square(z);
        const Value u = axis(0).position();
        const Value v = axis(1).position();
        const ComponentVariables color(b_, texture_.zeros());
        const Value fractions = b_.iand(b_.ior(u, v), b_.imm(kTexelUnit - 1));
        b_.if_else(
            b_.any(b_.ilt(b_.imm(0), fractions)), [&] { color.set(filter_square(z)); },
            [&] { color.set(read_centre(axis(0).taps(u)[0], axis(1).taps(v)[0], z)); });
        return color.get();
    }

    // The texel that is missing at a corner of the cube is the mean of the other three.
    Square read_seamless_square() const {
        const Value first_x = b_.sar(open_axis(0).position(), kSubtexelBits);
        const Value first_y = b_.sar(open_axis(1).position(), kSubtexelBits);
        const Value last = b_.umin(axis(0).last(), axis(1).last());
        Square square;
        std::array<Value, 4> is_missing;
        for (unsigned i = 0; i < 4; ++i) {
            const Value x = b_.iadd(first_x, b_.imm(i % 2));
            const Value y = b_.iadd(first_y, b_.imm(i / 2));
            const CubeTexel texel = cross_cube_edge(b_, {x, y, point_.face}, last);
            square[i] = read({texel.x}, {texel.y}, layer(texel.face));
            is_missing[i] = b_.mask_and(b_.ult(last, x), b_.ult(last, y));
        }
        for (const unsigned channel : SetBits(texture_.is_integer() ? 0 : texture_.needed_channels())) {
            Value sum = b_.imm(0);
            for (unsigned i = 0; i < 4; ++i)
                sum = b_.fadd(sum, b_.select(is_missing[i], b_.imm(0), square[i][channel]));
            for (unsigned i = 0; i < 4; ++i)
                square[i][channel] =
                    b_.select(is_missing[i], b_.fmul(sum, b_.imm_float(1 / 3.0f)), square[i][channel]);
        }
        return square;
    }

    // Most lanes are away from the edges, where a face filters as any other plane does.
    Components filter_cube() const {
        const Components within_face = filter_plane(layer(point_.face));
        Value at_edge = b_.mask_or(axis(0).is_past_edge(), axis(1).is_past_edge());
        if (point_.nearest_lanes)
            at_edge = b_.mask_and_not(at_edge, point_.nearest_lanes);

        const ComponentVariables color(b_, within_face);
        b_.if_rarely(b_.any(at_edge), [&] {
            const Value u = open_axis(0).position();
            const Value v = open_axis(1).position();
            const Square square = read_seamless_square();
            const Components top = blend(texture_, square[0], square[1], axis(0).weight(u));
            const Components bottom = blend(texture_, square[2], square[3], axis(0).weight(u));
            color.set(select(b_, at_edge, blend(texture_, top, bottom, axis(1).weight(v)), within_face));
        });
        return color.get();
    }

    simd::Builder& b_;
    const Texture& texture_;
    const Level& level_;
    const SamplePoint& point_;
};

} // namespace

Components filter_level(const Texture& texture, const Level& level, const SamplePoint& point) {
    const LevelReader reader(texture, level, point);
    return point.linear ? reader.linear() : reader.nearest();
}

std::array<Components, 4> gather_level(const Texture& texture, const Level& level, const SamplePoint& point) {
    return LevelReader(texture, level, point).gather();
}

Components blend(const Texture& texture, const Components& from, const Components& to, Value weight) {
    simd::Builder& b = texture.b;
    const hal::Reduction reduction = texture.sampler.reduction;
    Components result;
    for (unsigned i = 0; i < 4; ++i) {
        if (from[i] && reduction == hal::Reduction::Average) {
            result[i] = b.fma(b.fsub(to[i], from[i]), weight, from[i]);
            // A texel without weight may be anything, and infinity would not survive a blend with itself.
            if (texture.may_be_infinite())
                result[i] = b.select(b.flt(b.imm(0), weight), result[i], from[i]);
        } else if (from[i]) {
            const Value first = b.select(b.flt(weight, b.imm_float(1)), from[i], to[i]);
            const Value second = b.select(b.flt(b.imm(0), weight), to[i], from[i]);
            result[i] = reduction == hal::Reduction::Min ? b.fmin(first, second) : b.fmax(first, second);
        }
    }
    return result;
}

Components select(simd::Builder& b, Value mask, const Components& if_on, const Components& if_off) {
    Components result;
    for (unsigned i = 0; i < 4; ++i) {
        if (if_on[i])
            result[i] = b.select(mask, if_on[i], if_off[i]);
    }
    return result;
}

} // namespace tepui::cpu
