#include "drivers/cpu/texel/codec.h"
#include "drivers/cpu/texel/srgb.h"
#include "format/channel.h"

namespace tepui::cpu {
namespace {

using simd::Value;

Value extract_field(simd::Builder& b, Channel channel, const Words& words) {
    const Value word = words[channel.offset / 32];
    const unsigned shift = channel.offset % 32;
    if (channel.bits == 32)
        return word;
    if (is_signed(channel.type))
        return b.sar(b.shl(word, 32 - shift - channel.bits), 32 - channel.bits);
    if (shift + channel.bits == 32)
        return b.shr(word, shift);
    if (channel.bits == 8 && shift) {
        constexpr uint32_t kZeroBytes = 0x80808000;
        const uint32_t first = kZeroBytes + shift / 8;
        return b.shuffle8(word, b.pattern(std::array{first, first + 4, first + 8, first + 12}));
    }
    return b.iand(b.shr(word, shift), b.imm(low_bits(channel.bits)));
}

Value to_float(simd::Builder& b, Channel channel, Value field) {
    if (channel.bits < 32 || is_signed(channel.type))
        return b.i2f(field);
    return b.fma(b.i2f(b.shr(field, 16)), b.imm_float(0x1p16f), b.i2f(b.iand(field, b.imm(0xffff))));
}

// Multiplies by the reciprocal where that takes the largest code to exactly 1.
Value normalize(simd::Builder& b, Channel channel, Value field) {
    const auto largest = static_cast<float>(largest_code(channel));
    const float reciprocal = static_cast<float>(1.0 / largest);
    const bool is_exact = static_cast<double>(largest) * reciprocal > 1 - 0x1p-25 && channel.bits != 24;
    const Value code = to_float(b, channel, field);
    return is_exact ? b.fmul(code, b.imm_float(reciprocal)) : b.fdiv(code, b.imm_float(largest));
}

Components unpack_shared_exponent(simd::Builder& b, const FormatInfo& format, const Words& words) {
    const Value exponent = b.iadd(b.shr(words[0], kSharedExponentOffset), b.imm(127 - kSharedExponentBias));
    Components color{{{}, {}, {}, b.imm_float(1)}};
    for (unsigned i = 0; i < 3; ++i)
        color[i] = b.fmul(b.i2f(extract_field(b, format.color[i], words)), b.shl(exponent, 23));
    return color;
}

} // namespace

Value unpack_channel(simd::Builder& b, Channel channel, const Words& words) {
    const Value field = extract_field(b, channel, words);
    switch (channel.type) {
    case ChannelType::Unorm: return normalize(b, channel, field);
    case ChannelType::Snorm: return b.fmax(normalize(b, channel, field), b.imm_float(-1));
    case ChannelType::Uscaled:
    case ChannelType::Sscaled: return to_float(b, channel, field);
    case ChannelType::Fixed: return b.fmul(b.i2f(field), b.imm_float(1 / kFixedOne));
    case ChannelType::Float: return channel.bits == 16 ? b.half_to_float(field) : field;
    case ChannelType::Ufloat: return b.half_to_float(b.shl(field, kHalfMagnitudeBits - channel.bits));
    default: return field;
    }
}

Components unpack_texel(simd::Builder& b, Format format, const Words& words) {
    const FormatInfo& info = describe(format);
    if (info.layout == FormatLayout::SharedExponent)
        return unpack_shared_exponent(b, info, words);
    Components color{b.imm(0), b.imm(0), b.imm(0), info.is_integer() ? b.imm(1) : b.imm_float(1)};
    for (unsigned i = 0; i < 4 && info.color[i].bits; ++i) {
        color[i] = unpack_channel(b, info.color[i], words);
        if (info.srgb && i < 3)
            color[i] = decode_srgb(b, color[i]);
    }
    return color;
}

} // namespace tepui::cpu
