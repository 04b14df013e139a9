#include "drivers/cpu/texel/memory.h"

#include "drivers/cpu/shader/lanes.h"
#include "util/bits.h"

#include <algorithm>
#include <optional>

namespace tepui::cpu {

using simd::kQuadLanes;
using simd::Load;
using simd::Value;
using translation::LaneArray;

namespace {

constexpr unsigned kQuadBytes = kQuadLanes * kWordBytes;

// Fills a vector with the pieces at the offsets of every `step`th lane from the first.
Value load_pieces(simd::Builder& b, Value base, Value offsets, Load kind, unsigned step) {
    const auto lanes = b.lanes_of(offsets);
    Value vector = b.load_splat({base, 0, lanes[0]}, step * kWordBytes, kind);
    for (unsigned lane = step; lane < b.lanes(); lane += step)
        vector = b.load_piece(vector, {base, 0, lanes[lane]}, step * kWordBytes, lane / step, kind);
    return vector;
}

Value load_words(simd::Builder& b, Value base, Value offsets, Load kind) {
    // A gather's offsets are signed.
    constexpr uint32_t kMiddle = 1u << 31;
    return b.gather(b.s_add(base, b.scalar(kMiddle)), b.ixor(offsets, b.imm(kMiddle)), {}, kind);
}

// The lanes whose texel is where it would be if each run were consecutive.
Value is_in_run(simd::Builder& b, unsigned bytes, Value offsets, unsigned run) {
    const unsigned second_run = run % kQuadLanes;
    std::array<uint32_t, kQuadLanes> steps;
    for (unsigned lane = 0; lane < kQuadLanes; ++lane)
        steps[lane] = lane % run * bytes;
    return b.ieq(offsets, b.iadd(b.quad_swizzle(offsets, 0, 0, second_run, second_run), b.pattern(steps)));
}

// Moves texels of under four bytes between their lanes and the start of their runs.
Value shuffle_runs(simd::Builder& b, unsigned bytes, Value vector, unsigned run, bool to_lanes) {
    if (bytes == kWordBytes)
        return vector;
    std::array<uint8_t, kQuadBytes> order{};
    for (unsigned lane = 0; lane < kQuadLanes; ++lane) {
        for (unsigned byte = 0; byte < bytes; ++byte) {
            const unsigned in_lane = lane * kWordBytes + byte;
            const unsigned in_run = lane / run * run * kWordBytes + lane % run * bytes + byte;
            order[to_lanes ? in_lane : in_run] = to_lanes ? in_run : in_lane;
        }
    }
    return b.shuffle8(vector, b.pattern(std::bit_cast<std::array<uint32_t, kQuadLanes>>(order)));
}

void store_runs(simd::Builder& b, unsigned bytes, Value base, Value offsets, const Words& words,
                unsigned run) {
    const auto lanes = b.lanes_of(offsets);
    if (bytes <= kWordBytes) {
        const Value packed = shuffle_runs(b, bytes, words[0], run, false);
        for (unsigned lane = 0; lane < b.lanes(); lane += run)
            b.store_piece({base, 0, lanes[lane]}, packed, run * bytes, lane * kWordBytes / (run * bytes));
        return;
    }
    const unsigned per_piece = kQuadBytes / bytes;
    const Words pieces = per_piece == 1
                             ? transpose_quads(b, words)
                             : Words{b.zip_low32(words[0], words[1]), b.zip_high32(words[0], words[1])};
    for (unsigned lane = 0; lane < b.lanes(); lane += per_piece) {
        b.store_piece({base, lane % run * bytes, lanes[lane / run * run]},
                      pieces[lane % kQuadLanes / per_piece], kQuadBytes, lane / kQuadLanes);
    }
}

void store_by_lane(simd::Builder& b, unsigned bytes, Value base, Value offsets, const Words& words,
                   Value mask) {
    const unsigned count = divide_up(bytes, kWordBytes);
    const LaneArray places(b, {offsets});
    std::array<std::optional<LaneArray>, 4> data;
    for (unsigned i = 0; i < count; ++i)
        data[i].emplace(b, translation::Lanes{words[i]});
    translation::for_each_lane(b, mask, [&](Value lane) {
        const Value offset = places.read(lane);
        for (unsigned i = 0; i < count; ++i)
            b.store_scalar({base, kWordBytes * i, offset}, std::min(bytes, kWordBytes), data[i]->read(lane));
    });
}

} // namespace

Words transpose_quads(simd::Builder& b, const Words& rows) {
    const Value low01 = b.zip_low32(rows[0], rows[1]);
    const Value low23 = b.zip_low32(rows[2], rows[3]);
    const Value high01 = b.zip_high32(rows[0], rows[1]);
    const Value high23 = b.zip_high32(rows[2], rows[3]);
    return {b.zip_low64(low01, low23), b.zip_high64(low01, low23), b.zip_low64(high01, high23),
            b.zip_high64(high01, high23)};
}

Words load_texels(simd::Builder& b, unsigned bytes, Value base, Value offsets, Load kind) {
    if (bytes <= kWordBytes)
        return {load_words(b, base, offsets, kind)};
    // One load for each lane, and a few shuffles, beat several gathers.
    const unsigned words = std::bit_ceil(divide_up(bytes, kWordBytes));
    const unsigned piece_bytes = kWordBytes * words;
    const unsigned pieces_per_quad = kQuadLanes / words;
    const auto lanes = b.lanes_of(offsets);

    // A texel stays in its lane's quad, of one of `words` vectors.
    Words rows;
    for (unsigned lane = 0; lane < b.lanes(); ++lane) {
        Value& row = rows[lane % kQuadLanes / pieces_per_quad];
        const unsigned piece = lane / kQuadLanes * pieces_per_quad + lane % pieces_per_quad;
        const simd::Address address(base, 0, lanes[lane]);
        row = row ? b.load_piece(row, address, piece_bytes, piece, kind)
                  : b.load_splat(address, piece_bytes, kind);
    }
    if (words == 2)
        return {b.quad_shuffle(rows[0], rows[1], 0, 2, 0, 2), b.quad_shuffle(rows[0], rows[1], 1, 3, 1, 3)};
    return transpose_quads(b, rows);
}

Words load_one_texel(simd::Builder& b, unsigned bytes, Value base, Value offsets, Load kind) {
    Words words;
    for (unsigned i = 0; i * kWordBytes < bytes; ++i)
        words[i] = b.load_splat({base, i * kWordBytes, b.first_lane(offsets)}, kWordBytes, kind);
    return words;
}

std::array<Words, 2> load_texel_pairs(simd::Builder& b, unsigned bytes, Value base, Value offsets) {
    if (!std::has_single_bit(bytes) || bytes == kQuadBytes) {
        return {load_texels(b, bytes, base, offsets, Load::Constant),
                load_texels(b, bytes, b.s_add(base, b.scalar(bytes)), offsets, Load::Constant)};
    }
    const Words both = load_texels(b, 2 * bytes, base, offsets, Load::Constant);
    if (bytes < kWordBytes)
        return {Words{both[0]}, Words{b.shr(both[0], 8 * bytes)}};
    if (bytes == kWordBytes)
        return {Words{both[0]}, Words{both[1]}};
    return {Words{both[0], both[1]}, Words{both[2], both[3]}};
}

Words load_texel_runs(simd::Builder& b, unsigned bytes, Value base, Value offsets, Load kind, unsigned run) {
    if (bytes > kWordBytes)
        return load_texels(b, bytes, base, offsets, kind);
    const simd::Variable word = b.variable(simd::Type::Vector);
    b.if_else(
        b.all(is_in_run(b, bytes, offsets, run)),
        [&] { b.set(word, shuffle_runs(b, bytes, load_pieces(b, base, offsets, kind, run), run, true)); },
        [&] { b.set(word, load_words(b, base, offsets, kind)); });
    return {b.get(word)};
}

void store_texels(simd::Builder& b, unsigned bytes, Value base, Value offsets, const Words& words, Value mask,
                  unsigned run) {
    const auto by_lane = [&] { store_by_lane(b, bytes, base, offsets, words, mask); };
    if (run * bytes < kWordBytes)
        return by_lane();
    b.if_else(
        b.all(b.mask_and(mask, is_in_run(b, bytes, offsets, run))),
        [&] { store_runs(b, bytes, base, offsets, words, run); }, by_lane);
}

} // namespace tepui::cpu
