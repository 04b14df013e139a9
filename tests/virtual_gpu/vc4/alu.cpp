#include "virtual_gpu/vc4/alu.h"

#include "util/bits.h"
#include "util/half.h"

#include <algorithm>
#include <cmath>

namespace tepui::vc4 {

namespace {

using Word = uint32_t;

constexpr Word kByte = 0xff;
constexpr Word kEachByte = 0x01010101;
constexpr Word kShiftMask = 31;
// The reciprocals are estimates, which shaders must refine. The model keeps 14 bits of the mantissa.
constexpr Word kEstimateMask = ~Word{0x1ff};

template <typename Function>
Vector each(const Vector& a, const Vector& b, Function function) {
    Vector result;
    for (unsigned lane = 0; lane < kLanes; ++lane)
        result[lane] = function(a[lane], b[lane]);
    return result;
}

template <typename Function>
Vector each(const Vector& a, Function function) {
    return each(a, a, [=](Word x, Word) { return function(x); });
}

template <typename Function>
Vector each_float(const Vector& a, const Vector& b, Function function) {
    return each(a, b, [=](Word x, Word y) { return as_bits(function(as_float(x), as_float(y))); });
}

template <typename Function>
Vector each_byte(const Vector& a, const Vector& b, Function function) {
    auto result = std::bit_cast<std::array<uint8_t, sizeof(Vector)>>(a);
    const auto other = std::bit_cast<decltype(result)>(b);
    for (size_t index = 0; index < result.size(); ++index)
        result[index] = static_cast<uint8_t>(function(result[index], other[index]));
    return std::bit_cast<Vector>(result);
}

Word to_integer(Word bits) {
    const float value = as_float(bits);
    return std::fabs(value) < 0x1p31f ? static_cast<int32_t>(value) : 0;
}

Word to_color(Word bits) {
    const float value = as_float(bits);
    return static_cast<int32_t>((value > 0 ? std::min(value, 1.0f) : 0) * kByte + 0.5f);
}

} // namespace

Vector compute(AddOp op, const Vector& a, const Vector& b) {
    switch (op) {
    case AddOp::Nop: break;
    case AddOp::Fadd: return each_float(a, b, [](float x, float y) { return x + y; });
    case AddOp::Fsub: return each_float(a, b, [](float x, float y) { return x == y ? 0 : x - y; });
    case AddOp::Fmin: return each_float(a, b, [](float x, float y) { return std::min(x, y); });
    case AddOp::Fmax: return each_float(a, b, [](float x, float y) { return std::max(x, y); });
    case AddOp::Fminabs:
        return each_float(a, b, [](float x, float y) { return std::min(std::fabs(x), std::fabs(y)); });
    case AddOp::Fmaxabs:
        return each_float(a, b, [](float x, float y) { return std::max(std::fabs(x), std::fabs(y)); });
    case AddOp::Ftoi: return each(a, to_integer);
    case AddOp::Itof: return each(a, [](int32_t x) { return as_bits(static_cast<float>(x)); });
    case AddOp::Add: return each(a, b, [](Word x, Word y) { return x + y; });
    case AddOp::Sub: return each(a, b, [](Word x, Word y) { return x - y; });
    case AddOp::Shr: return each(a, b, [](Word x, Word y) { return x >> (y & kShiftMask); });
    case AddOp::Asr: return each(a, b, [](int32_t x, Word y) { return x >> (y & kShiftMask); });
    case AddOp::Shl: return each(a, b, [](Word x, Word y) { return x << (y & kShiftMask); });
    case AddOp::Min: return each(a, b, [](int32_t x, int32_t y) { return std::min(x, y); });
    case AddOp::Max: return each(a, b, [](int32_t x, int32_t y) { return std::max(x, y); });
    case AddOp::And: return each(a, b, [](Word x, Word y) { return x & y; });
    case AddOp::Or: return each(a, b, [](Word x, Word y) { return x | y; });
    case AddOp::Xor: return each(a, b, [](Word x, Word y) { return x ^ y; });
    case AddOp::Not: return each(a, [](Word x) { return ~x; });
    case AddOp::V8adds: return compute(MulOp::V8adds, a, b);
    case AddOp::V8subs: return compute(MulOp::V8subs, a, b);
    }
    return {};
}

Vector compute(MulOp op, const Vector& a, const Vector& b) {
    switch (op) {
    case MulOp::Nop: break;
    // Zero times infinity is zero.
    case MulOp::Fmul: return each_float(a, b, [](float x, float y) { return x == 0 || y == 0 ? 0 : x * y; });
    case MulOp::Mul24: return each(a, b, [](Word x, Word y) { return (x & 0xffffff) * (y & 0xffffff); });
    case MulOp::V8muld: return each_byte(a, b, [](Word x, Word y) { return (x * y + kByte / 2) / kByte; });
    case MulOp::V8min: return each_byte(a, b, [](uint8_t x, uint8_t y) { return std::min(x, y); });
    case MulOp::V8max: return each_byte(a, b, [](uint8_t x, uint8_t y) { return std::max(x, y); });
    case MulOp::V8adds: return each_byte(a, b, [](Word x, Word y) { return std::min(x + y, kByte); });
    case MulOp::V8subs: return each_byte(a, b, [](Word x, Word y) { return x - std::min(x, y); });
    }
    return {};
}

Vector compute_special(Write function, const Vector& x) {
    return each(x, [=](Word bits) {
        const float value = as_float(bits);
        switch (function) {
        case Write::Reciprocal: return as_bits(1 / value) & kEstimateMask;
        case Write::ReciprocalRoot: return as_bits(1 / std::sqrt(std::fabs(value))) & kEstimateMask;
        case Write::Exp2: return as_bits(std::exp2(value));
        default: return as_bits(std::log2(std::fabs(value)));
        }
    });
}

Vector unpack_operand(Unpack mode, bool wants_float, const Vector& packed) {
    if (mode == Unpack::AllBytes)
        return each(packed, [](Word x) { return (x >> 24) * kEachByte; });
    if (mode < Unpack::AllBytes) {
        const unsigned shift = mode == Unpack::High16 ? 16 : 0;
        return each(packed, [=](Word x) {
            return wants_float ? as_bits(half_to_float(x >> shift)) : Word(sign_extend(x >> shift, 16));
        });
    }
    const unsigned shift = 8 * (static_cast<unsigned>(mode) - static_cast<unsigned>(Unpack::Byte0));
    const Vector bytes = each(packed, [=](Word x) { return x >> shift & kByte; });
    return wants_float ? each(bytes, [](int32_t x) { return as_bits(static_cast<float>(x) / kByte); })
                       : bytes;
}

uint32_t pack_result(Pack mode, bool is_color, Vector& result) {
    if (mode < Pack::AllBytes) {
        const unsigned shift = mode == Pack::High16 ? 16 : 0;
        result = each(result, [=](Word x) { return x << shift; });
        return 0xffffu << shift;
    }
    if (is_color)
        result = each(result, to_color);
    result = each(result, [](Word x) { return (x & kByte) * kEachByte; });
    return mode == Pack::AllBytes
               ? ~0u
               : kByte << 8 * (static_cast<unsigned>(mode) - static_cast<unsigned>(Pack::Byte0));
}

} // namespace tepui::vc4
