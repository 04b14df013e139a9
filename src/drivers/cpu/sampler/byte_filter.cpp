#include "drivers/cpu/sampler/byte_filter.h"

#include "drivers/cpu/shader/lanes.h"
#include "drivers/cpu/texel/memory.h"
#include "drivers/cpu/texel/srgb.h"
#include "util/bits.h"

namespace tepui::cpu {
namespace {

using simd::kQuadLanes;
using simd::Load;
using simd::Value;
using translation::LaneArray;

// Each lane's 2x2 texels fill a quad: eight bytes from the first row, and eight from the second. Vector i
// holds those of lane i of each quad.
using Footprints = Words;
constexpr unsigned kPairBytes = 8;
constexpr unsigned kQuadBytes = 16;

// The second texel of a pair is whatever follows the first in memory. At a clamped edge it has no weight.
Footprints load_footprints(const Texture& texture, const std::array<Value, 2>& offsets) {
    simd::Builder& b = texture.b;
    const std::array rows{b.lanes_of(offsets[0]), b.lanes_of(offsets[1])};
    const Value texels = texture.texels();
    Footprints footprints;
    for (unsigned i = 0; i < kQuadLanes; ++i) {
        for (unsigned piece = 0; piece < 2 * b.quads(); ++piece) {
            const simd::Address address(texels, 0, rows[piece % 2][piece / 2 * kQuadLanes + i]);
            footprints[i] = piece ? b.load_piece(footprints[i], address, kPairBytes, piece, Load::Constant)
                                  : b.load_splat(address, kPairBytes, Load::Constant);
        }
    }
    return footprints;
}

// Gives the lanes of `seam` the first texels of their rows as the second of their pairs. Few lanes ever need
// it, so it is a loop over memory, which makes little code.
Footprints mend_seam(const Texture& texture, Footprints footprints, Value seam,
                     const std::array<Value, 2>& rows) {
    simd::Builder& b = texture.b;
    const unsigned vector_bytes = 4 * b.lanes();
    const unsigned texel_bytes = texture.format.block_bytes;
    const Value copy = b.frame(kQuadLanes * vector_bytes);
    for (unsigned i = 0; i < kQuadLanes; ++i)
        b.store({copy, i * vector_bytes}, footprints[i]);
    const std::array row_starts{LaneArray(b, {rows[0]}), LaneArray(b, {rows[1]})};
    translation::for_each_lane(b, seam, [&](Value lane) {
        const Value vector = b.s_mul(b.s_and(lane, b.scalar(kQuadLanes - 1)), b.scalar(vector_bytes));
        const Value quad = b.s_mul(b.s_shr(lane, b.scalar(2)), b.scalar(kQuadBytes));
        for (unsigned row = 0; row < 2; ++row) {
            const Value texel =
                b.load_scalar({texture.texels(), 0, row_starts[row].read(lane)}, texel_bytes, Load::Constant);
            b.store_scalar({copy, row * kPairBytes + texel_bytes, b.s_add(vector, quad)}, texel_bytes, texel);
        }
    });
    for (unsigned i = 0; i < kQuadLanes; ++i)
        footprints[i] = b.load({copy, i * vector_bytes}, Load::Ordered);
    return footprints;
}

// A vector for each needed channel, in order, whose lanes hold its four bytes column by column.
Words separate_channels(const Texture& texture, Footprints footprints) {
    const unsigned next = texture.format.block_bytes;
    const uint32_t corners = kPairBytes << 8 | next << 16 | (kPairBytes + next) << 24;
    std::array<uint32_t, kQuadLanes> order{};
    unsigned count = 0;
    for (const unsigned channel : SetBits(texture.needed_channels()))
        order[count++] = corners + texture.channels[channel].offset / 8 * 0x01010101;
    for (Value& footprint : footprints)
        footprint = texture.b.shuffle8(footprint, texture.b.pattern(order));
    return transpose_quads(texture.b, footprints);
}

// The fraction of a position, in the bytes of each lane that have a 1 in `bytes`.
Value spread_fraction(simd::Builder& b, Value position, uint32_t bytes) {
    std::array<uint32_t, kQuadLanes> order;
    for (unsigned lane = 0; lane < kQuadLanes; ++lane)
        order[lane] = bytes * 4 * lane | (bytes ^ 0x01010101) << 7;
    return b.shuffle8(position, b.pattern(order));
}

// Turns fractions f into 256 - f in the bytes that have a 1 in `bytes`.
Value complement(simd::Builder& b, Value fractions, uint32_t bytes) {
    return b.iadd(b.ixor(fractions, b.imm(bytes * 0xff)), b.imm(bytes));
}

} // namespace

bool can_filter_bytes(const Texture& texture, const Axis& x, const Axis& y) {
    const Channel red = texture.channels[0];
    return red.type == ChannelType::Unorm && red.bits == 8 && !texture.view.decodes_late &&
           std::has_single_bit(texture.format.block_bytes) && !x.has_border() && !y.has_border() &&
           !texture.source(ir::ImageSource::Comparator) &&
           texture.sampler.reduction == hal::Reduction::Average;
}

Components filter_bytes(const Texture& texture, const Level& level, const Axis& x, const Axis& y,
                        Value plane) {
    simd::Builder& b = texture.b;
    const Value u = x.position();
    const Value v = y.position();
    const Value column = b.iadd(plane, texture.column_offset(x.taps(u)[0].index));
    const std::array rows{texture.row_offset(level, y.taps(v)[0].index),
                          texture.row_offset(level, y.taps(v)[1].index)};
    Footprints footprints = load_footprints(texture, {b.iadd(rows[0], column), b.iadd(rows[1], column)});
    if (x.wrap() == hal::Wrap::Repeat) {
        const Value seam = x.is_at_seam(u);
        const ComponentVariables mended(b, footprints);
        b.if_rarely(b.any(seam), [&] {
            mended.set(
                mend_seam(texture, footprints, seam, {b.iadd(rows[0], plane), b.iadd(rows[1], plane)}));
        });
        footprints = mended.get();
    }

    // A byte cannot hold a weight of 256. But where the fraction is 0 both rows are the same, so 1 serves
    // too.
    const Value row_weights =
        complement(b, b.umax(spread_fraction(b, v, 0x01010101), b.imm(0x01010101)), 0x00010001);
    const Value column_weights = complement(b, spread_fraction(b, u, 0x00010001), 1);

    const Words channels = separate_channels(texture, footprints);
    Components color;
    unsigned count = 0;
    for (const unsigned channel : SetBits(texture.needed_channels())) {
        const Value bytes = channels[count++];
        const bool is_srgb = texture.format.srgb && channel < 3;
        // The multiplier takes signed texels, so they lose 128 here and get it back in the conversion.
        const float unit = (is_srgb ? 1 / kSrgbToeSlope : 1) / UINT8_MAX;
        const Value columns = b.dot8(row_weights, b.ixor(bytes, b.imm(0x80808080)));
        color[channel] = b.fma(b.i2f(b.dot16(columns, column_weights)),
                               b.imm_float(unit / (kTexelUnit * kTexelUnit)), b.imm_float(128 * unit));
        if (is_srgb) {
            const std::array rows_above_toe = srgb_above_toe(b, bytes);
            const Value top = b.dot16(rows_above_toe[0], column_weights);
            const Value bottom = b.dot16(rows_above_toe[1], column_weights);
            const Value above_toe = b.fma(b.i2f(b.isub(bottom, top)), y.weight(v), b.i2f(top));
            color[channel] = b.fma(above_toe, b.imm_float(kSrgbAboveToeUnit / kTexelUnit), color[channel]);
        }
    }
    return color;
}

} // namespace tepui::cpu
