#include "drivers/cpu/texel/codec.h"

namespace tepui::cpu {

using simd::kQuadLanes;
using simd::Value;

Words transpose_quads(simd::Builder& b, const Words& rows) {
    const Value low01 = b.zip_low32(rows[0], rows[1]);
    const Value low23 = b.zip_low32(rows[2], rows[3]);
    const Value high01 = b.zip_high32(rows[0], rows[1]);
    const Value high23 = b.zip_high32(rows[2], rows[3]);
    return {b.zip_low64(low01, low23), b.zip_high64(low01, low23), b.zip_low64(high01, high23),
            b.zip_high64(high01, high23)};
}

Words load_texels(simd::Builder& b, unsigned bytes, Value base, Value offsets, simd::Load kind) {
    if (bytes <= 4) {
        // A gather's offsets are signed.
        constexpr uint32_t kMiddle = 1u << 31;
        return {b.gather(b.s_add(base, b.scalar(kMiddle)), b.ixor(offsets, b.imm(kMiddle)), {}, kind)};
    }
    // One load for each lane, and a few shuffles, beat several gathers.
    const unsigned words = std::bit_ceil((bytes + 3) / 4);
    const unsigned piece_bytes = 4 * words;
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

} // namespace tepui::cpu
