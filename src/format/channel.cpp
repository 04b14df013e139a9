#include "format/channel.h"

#include "util/half.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tepui {
namespace {

constexpr Channel kSharedExponent{ChannelType::Uint, 5, kSharedExponentOffset};

// The bytes that a field touches, which are at most eight.
struct ByteSpan {
    unsigned first;
    unsigned count;
    unsigned shift;

    explicit ByteSpan(Channel channel)
        : first(channel.offset / 8), count(divide_up(channel.offset % 8u + channel.bits, 8)),
          shift(channel.offset % 8) {}

    uint64_t load(const void* texel) const {
        uint64_t word = 0;
        for (unsigned i = 0; i < count; ++i)
            word |= uint64_t{static_cast<const uint8_t*>(texel)[first + i]} << 8 * i;
        return word;
    }
};

uint64_t read_field(Channel channel, const void* texel) {
    const ByteSpan span(channel);
    return span.load(texel) >> span.shift & low_bits(channel.bits);
}

void write_field(Channel channel, uint64_t field, void* texel) {
    const ByteSpan span(channel);
    const uint64_t mask = low_bits(channel.bits) << span.shift;
    const uint64_t word = (span.load(texel) & ~mask) | (field << span.shift & mask);
    for (unsigned i = 0; i < span.count; ++i)
        static_cast<uint8_t*>(texel)[span.first + i] = word >> 8 * i;
}

// NaN gives zero.
double clamp(double value, double low, double high) {
    return std::isnan(value) ? 0 : std::clamp(value, low, high);
}

uint64_t encode_unsigned_float(unsigned bits, float value) {
    const unsigned dropped = kHalfMagnitudeBits - bits;
    const unsigned infinity = kHalfInfinity >> dropped;
    if (std::isnan(value))
        return low_bits(bits);
    if (value <= 0)
        return 0;
    if (std::isinf(value))
        return infinity;
    return std::min((float_to_half(value) + (1u << (dropped - 1))) >> dropped, infinity - 1);
}

uint64_t encode_normalized(Channel channel, double value) {
    const double clamped = clamp(value, is_signed(channel.type) ? -1 : 0, 1);
    const int64_t largest = largest_code(channel);
    if (channel.bits == 32)
        return std::llrint(clamped * static_cast<double>(largest));
    // In single precision, as generated code does it, so that a clear and a draw of one colour agree.
    return std::llrintf(static_cast<float>(clamped) * static_cast<float>(largest));
}

uint64_t encode(Channel channel, double value) {
    switch (channel.type) {
    case ChannelType::Unorm:
    case ChannelType::Snorm: return encode_normalized(channel, value);
    case ChannelType::Ufloat: return encode_unsigned_float(channel.bits, static_cast<float>(value));
    case ChannelType::Float:
        if (channel.bits == 64)
            return std::bit_cast<uint64_t>(value);
        if (channel.bits == 32)
            return std::bit_cast<uint32_t>(static_cast<float>(value));
        return float_to_half(static_cast<float>(value));
    case ChannelType::Fixed: value *= kFixedOne; [[fallthrough]];
    default: return std::llrint(clamp(value, smallest_code(channel), largest_code(channel)));
    }
}

void write_shared_exponent(const FormatInfo& format, ChannelValues values, void* texel) {
    double largest = 0;
    for (unsigned i = 0; i < 3; ++i) {
        values[i] = clamp(values[i], 0, kSharedExponentMax);
        largest = std::max(largest, values[i]);
    }
    const auto mantissa = [](double value, int exponent) {
        return static_cast<uint64_t>(std::ldexp(value, kSharedExponentBias - exponent) + 0.5);
    };
    int exponent = 0;
    while (mantissa(largest, exponent) >> kSharedMantissaBits)
        ++exponent;
    write_field(kSharedExponent, exponent, texel);
    for (unsigned i = 0; i < 3; ++i)
        write_field(format.color[i], mantissa(values[i], exponent), texel);
}

} // namespace

double read_channel(Channel channel, const void* texel) {
    const uint64_t field = read_field(channel, texel);
    const auto code = static_cast<double>(is_signed(channel.type) ? sign_extend(field, channel.bits)
                                                                  : static_cast<int64_t>(field));
    switch (channel.type) {
    case ChannelType::Unorm:
    case ChannelType::Snorm: return std::max(code / static_cast<double>(largest_code(channel)), -1.0);
    case ChannelType::Ufloat: return half_to_float(field << (kHalfMagnitudeBits - channel.bits));
    case ChannelType::Float:
        if (channel.bits == 64)
            return std::bit_cast<double>(field);
        return channel.bits == 32 ? std::bit_cast<float>(static_cast<uint32_t>(field)) : half_to_float(field);
    case ChannelType::Fixed: return code / kFixedOne;
    default: return code;
    }
}

void write_channel(Channel channel, double value, void* texel) {
    write_field(channel, encode(channel, value), texel);
}

ChannelValues read_channels(const FormatInfo& format, const void* texel) {
    ChannelValues values{0, 0, 0, 1};
    for (unsigned i = 0; i < 4; ++i) {
        const Channel channel = format.color[i];
        if (!channel.bits)
            continue;
        if (format.layout == FormatLayout::SharedExponent) {
            const int exponent = static_cast<int>(read_field(kSharedExponent, texel)) - kSharedExponentBias;
            values[i] = std::ldexp(static_cast<double>(read_field(channel, texel)), exponent);
        } else {
            values[i] = read_channel(channel, texel);
        }
    }
    return values;
}

void write_channels(const FormatInfo& format, const ChannelValues& values, void* texel) {
    std::memset(texel, 0xff, format.block_bytes);
    if (format.layout == FormatLayout::SharedExponent)
        return write_shared_exponent(format, values, texel);
    for (unsigned i = 0; i < 4; ++i) {
        if (format.color[i].bits)
            write_channel(format.color[i], values[i], texel);
    }
}

} // namespace tepui
