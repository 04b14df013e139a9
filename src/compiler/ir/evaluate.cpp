// The meaning of the arithmetic opcodes. Floats are computed as doubles, which is wide enough that rounding
// the basic operations twice equals rounding once; the exceptions have code of their own.
#include "compiler/ir/op.h"
#include "util/bits.h"
#include "util/float_mode.h"
#include "util/half.h"
#include "util/log.h"

#include <algorithm>
#include <cmath>

namespace tepui::ir {

namespace {

// An inexact result keeps an odd last bit, so that rounding it again to a half rounds only once.
float narrow_to_odd(double value) {
    const auto nearest = static_cast<float>(value);
    auto bits = std::bit_cast<uint32_t>(nearest);
    if (nearest != value && std::isfinite(nearest) && !(bits & 1))
        bits += std::fabs(nearest) < std::fabs(value) ? 1 : -1;
    return std::bit_cast<float>(bits);
}

template <typename Number>
uint64_t encode_float(Number value, unsigned bit_size) {
    switch (bit_size) {
    case 16: return float_to_half(narrow_to_odd(static_cast<double>(value)));
    case 32: return std::bit_cast<uint32_t>(static_cast<float>(value));
    default: return std::bit_cast<uint64_t>(static_cast<double>(value));
    }
}

double decode_float(uint64_t bits, unsigned bit_size) {
    switch (bit_size) {
    case 16: return half_to_float(static_cast<uint16_t>(bits));
    case 32: return std::bit_cast<float>(static_cast<uint32_t>(bits));
    default: return std::bit_cast<double>(bits);
    }
}

template <ValueKind kKind>
auto decode(std::span<const uint64_t> sources, unsigned index, unsigned bit_size) {
    const uint64_t bits = index < sources.size() ? sources[index] : 0;
    if constexpr (kKind == ValueKind::Float)
        return decode_float(bits, bit_size);
    else if constexpr (kKind == ValueKind::Int)
        return sign_extend(bits, bit_size);
    else
        return bits;
}

template <ValueKind kKind, typename Number>
uint64_t encode(Number value, unsigned bit_size) {
    if constexpr (kKind == ValueKind::Float)
        return encode_float(value, bit_size);
    else
        return static_cast<uint64_t>(value) & low_bits(bit_size);
}

double fused_multiply_add(double a, double b, double c, unsigned bits) {
    if (bits == 32)
        return std::fmaf(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
    return std::fma(a, b, c);
}

uint64_t reverse_bits(uint64_t value, unsigned bits) {
    uint64_t reversed = 0;
    for (unsigned bit : SetBits(value))
        reversed |= uint64_t{1} << (bits - 1 - bit);
    return reversed;
}

int64_t saturate_to_int(double value, unsigned bits) {
    const auto largest = static_cast<int64_t>(low_bits(bits - 1));
    const double limit = std::ldexp(1.0, static_cast<int>(bits) - 1);
    if (std::isnan(value))
        return 0;
    if (std::fabs(value) >= limit)
        return value > 0 ? largest : -largest - 1;
    return static_cast<int64_t>(value);
}

uint64_t saturate_to_uint(double value, unsigned bits) {
    if (value >= std::ldexp(1.0, static_cast<int>(bits)))
        return low_bits(bits);
    return value > 0 ? static_cast<uint64_t>(value) : 0;
}

uint64_t compute(Op op, std::span<const uint64_t> sources, unsigned bits, unsigned result_bits) {
    switch (op) {
#define ALU(name, count, source_kind, result_kind, size, algebra, ...)                                       \
    case Op::name: {                                                                                         \
        [[maybe_unused]] const auto a = decode<ValueKind::source_kind>(sources, 0, bits);                    \
        [[maybe_unused]] const auto b = decode<ValueKind::source_kind>(sources, 1, bits);                    \
        [[maybe_unused]] const auto c = decode<ValueKind::source_kind>(sources, 2, bits);                    \
        return encode<ValueKind::result_kind>(__VA_ARGS__, result_bits);                                     \
    }
#include "compiler/ir/alu_ops.def"
#undef ALU
    default: internal_error("opcode %u is not arithmetic", static_cast<unsigned>(op));
    }
}

} // namespace

uint64_t evaluate(Op op, std::span<const uint64_t> sources, unsigned bits, unsigned result_bits) {
    const DefaultFloatMode mode;
    return mode.settle(compute(op, sources, bits, result_bits));
}

uint64_t float_to_bits(double value, unsigned bit_size) {
    const DefaultFloatMode mode;
    return mode.settle(encode_float(mode.settle(value), bit_size));
}

double bits_to_float(uint64_t bits, unsigned bit_size) {
    const DefaultFloatMode mode;
    return mode.settle(decode_float(mode.settle(bits), bit_size));
}

} // namespace tepui::ir
