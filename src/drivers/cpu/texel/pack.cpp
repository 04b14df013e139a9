#include "drivers/cpu/texel/codec.h"
#include "drivers/cpu/texel/srgb.h"
#include "format/channel.h"

#include <algorithm>
#include <cassert>
#include <limits>

namespace tepui::cpu {
namespace {

using simd::Value;

Value encode_unsigned_float(simd::Builder& b, unsigned bits, Value value) {
    const unsigned dropped = kHalfMagnitudeBits - bits;
    const unsigned infinity = kHalfInfinity >> dropped;
    const Value half = b.float_to_half(b.fmax(value, b.imm(0)));
    const Value finite =
        b.imin(b.shr(b.iadd(half, b.imm(1u << (dropped - 1))), dropped), b.imm(infinity - 1));
    const Value is_infinite = b.feq(value, b.imm_float(std::numeric_limits<float>::infinity()));
    return b.select(b.fne(value, value), b.imm(low_bits(bits)),
                    b.select(is_infinite, b.imm(infinity), finite));
}

// The field, which is sign-extended if its type is signed.
Value encode(simd::Builder& b, Channel channel, Value value, bool srgb) {
    const Value scale = b.imm_float(static_cast<float>(largest_code(channel)));
    switch (channel.type) {
    case ChannelType::Unorm:
        value = b.fclamp(value, 0, 1);
        return b.f2i_round(b.fmul(srgb ? encode_srgb(b, value) : value, scale));
    case ChannelType::Snorm:
        return b.f2i_round(b.fmul(b.select(b.feq(value, value), b.fclamp(value, -1, 1), b.imm(0)), scale));
    case ChannelType::Uint: return b.umin(value, b.imm(largest_code(channel)));
    case ChannelType::Sint:
        return b.imin(b.imax(value, b.imm(smallest_code(channel))), b.imm(largest_code(channel)));
    case ChannelType::Ufloat: return encode_unsigned_float(b, channel.bits, value);
    default:
        assert(channel.type == ChannelType::Float && "only vertices have scaled and fixed-point channels");
        return channel.bits == 16 ? b.float_to_half(value) : value;
    }
}

Value pack_shared_exponent(simd::Builder& b, const FormatInfo& format, Components color) {
    for (unsigned i = 0; i < 3; ++i)
        color[i] = b.fclamp(color[i], 0, kSharedExponentMax);
    // Rounding the largest channel first may carry into its exponent.
    constexpr unsigned kLowestExponent = 127 + kSharedMantissaBits - 1 - kSharedExponentBias;
    const Value largest =
        b.iadd(b.fmax(color[0], b.fmax(color[1], color[2])), b.imm(1u << (23 - kSharedMantissaBits)));
    const Value exponent = b.imax(b.isub(b.shr(largest, 23), b.imm(kLowestExponent)), b.imm(0));
    const Value scale = b.shl(b.isub(b.imm(127 + kSharedExponentBias), exponent), 23);
    Value word = b.shl(exponent, kSharedExponentOffset);
    for (unsigned i = 0; i < 3; ++i)
        word = b.ior(word, b.shl(b.f2i(b.fma(color[i], scale, b.imm_float(0.5f))), format.color[i].offset));
    return word;
}

// Saturating packs do the clamp at zero, the shifts and the joins: 16 operations in place of 22.
Value pack_four_bytes(simd::Builder& b, const FormatInfo& format, const Components& color) {
    Words bytes;
    bytes.fill(b.imm(UINT8_MAX));
    for (unsigned i = 0; i < 4 && format.color[i].bits; ++i) {
        // NaN passes the minimum, and then converts to the most negative integer.
        const Value limited = b.fmin(b.imm_float(1), color[i]);
        bytes[format.color[i].offset / 8] = b.f2i_round(b.fmul(limited, b.imm_float(UINT8_MAX)));
    }
    const Value planar =
        b.narrow_to_u8(b.narrow_to_u16(bytes[0], bytes[1]), b.narrow_to_u16(bytes[2], bytes[3]));
    constexpr uint32_t kInterleave[] = {0x0c080400, 0x0d090501, 0x0e0a0602, 0x0f0b0703};
    return b.shuffle8(planar, b.pattern(kInterleave));
}

} // namespace

Words pack_texel(simd::Builder& b, Format format, const Components& color) {
    const FormatInfo& info = describe(format);
    Words words;
    words.fill(b.imm(0));
    if (info.layout == FormatLayout::SharedExponent) {
        words[0] = pack_shared_exponent(b, info, color);
        return words;
    }
    const Channel red = info.color[0];
    if (info.block_bytes == 4 && red.bits == 8 && red.type == ChannelType::Unorm && !info.srgb) {
        words[0] = pack_four_bytes(b, info, color);
        return words;
    }
    uint32_t unused_bits = low_bits(std::min(8 * info.block_bytes, 32));
    for (unsigned i = 0; i < 4 && info.color[i].bits; ++i) {
        const Channel channel = info.color[i];
        Value field = encode(b, channel, color[i], info.srgb && i < 3);
        if (is_signed(channel.type))
            field = b.iand(field, b.imm(low_bits(channel.bits)));
        Value& word = words[channel.offset / 32];
        word = b.ior(word, b.shl(field, channel.offset % 32));
        if (channel.offset < 32)
            unused_bits &= ~(low_bits(channel.bits) << channel.offset);
    }
    words[0] = b.ior(words[0], b.imm(unused_bits));
    return words;
}

} // namespace tepui::cpu
