#include "virtual_gpu/v3d/arithmetic.h"

#include "util/half.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tepui::virtual_gpu::videocore6 {
namespace {

constexpr float kLeastExponent = -126; // smaller powers are flushed to zero

constexpr uint32_t kSign = 1u << 31;

template <typename Source, typename Function>
Lanes each(const Lanes& a, const Lanes& b, Function function) {
    Lanes result;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        const auto x = std::bit_cast<Source>(a[lane]);
        if constexpr (std::is_invocable_v<Function, Source>)
            result[lane] = std::bit_cast<uint32_t>(function(x));
        else
            result[lane] = std::bit_cast<uint32_t>(function(x, std::bit_cast<Source>(b[lane])));
    }
    return result;
}

template <typename Source, typename Function>
LaneMask where(const Lanes& a, const Lanes& b, Function holds) {
    unsigned mask = 0;
    for (unsigned lane = 0; lane < kLanes; ++lane)
        mask |= unsigned{holds(std::bit_cast<Source>(a[lane]), std::bit_cast<Source>(b[lane]))} << lane;
    return mask;
}

template <typename Integer>
Integer saturated(double value) {
    using Limits = std::numeric_limits<Integer>;
    return std::isnan(value) ? 0
                             : static_cast<Integer>(std::clamp<double>(value, Limits::min(), Limits::max()));
}

// Towards the neighbour in the quad that is `step` lanes on.
Lanes derivative(const Lanes& value, unsigned step) {
    Lanes later, earlier;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        later[lane] = value[lane | step];
        earlier[lane] = value[lane & ~step];
    }
    return each<float>(later, earlier, std::minus());
}

uint32_t to_coverage(float alpha) {
    return (1u << std::min(saturated<uint32_t>(alpha * kSamples + 0.5f), kSamples)) - 1;
}

// Outside its range it gives no sine.
float sine(float half_turns) {
    return std::abs(half_turns) <= 0.5f ? static_cast<float>(std::sin(std::numbers::pi * half_turns)) : NAN;
}

bool gives_float(Opcode opcode) {
    return (opcode >= Opcode::FAdd && opcode <= Opcode::FDy) || is_special_function(opcode);
}

} // namespace

Lanes unpacked(const Lanes& value, Unpack unpack) {
    switch (unpack) {
    case Unpack::Absolute: return each<uint32_t>(value, value, [](uint32_t x) { return x & ~kSign; });
    case Unpack::Low: return each<uint32_t>(value, value, [](uint32_t x) { return half_to_float(x); });
    case Unpack::High: return each<uint32_t>(value, value, [](uint32_t x) { return half_to_float(x >> 16); });
    default: return value;
    }
}

Lanes compute(Opcode opcode, const Lanes& a, const Lanes& b) {
    using enum Opcode;
    const auto floats = [&](auto function) { return each<float>(a, b, function); };
    const auto ints = [&](auto function) { return each<int32_t>(a, b, function); };
    const auto words = [&](auto function) { return each<uint32_t>(a, b, function); };
    switch (opcode) {
    case FAdd:
    case FAddNoFlush: return floats(std::plus());
    case FSub:
    case FCompare: return floats(std::minus());
    case FMul: return floats(std::multiplies());
    case FMin: return floats([](float x, float y) { return x < y || std::isnan(y) ? x : y; });
    case FMax: return floats([](float x, float y) { return x > y || std::isnan(y) ? x : y; });
    case PackHalves:
        return floats([](float x, float y) { return float_to_half(x) | uint32_t{float_to_half(y)} << 16; });
    case FRound: return floats([](float x) { return std::nearbyint(x); });
    case FTruncate: return floats([](float x) { return std::trunc(x); });
    case FFloor: return floats([](float x) { return std::floor(x); });
    case FCeil: return floats([](float x) { return std::ceil(x); });
    case FDx: return derivative(a, 1);
    case FDy: return derivative(a, 2);
    case ToNearestInt: return floats([](float x) { return saturated<int32_t>(std::nearbyint(x)); });
    case ToInt: return floats(saturated<int32_t>);
    case ToUint: return floats(saturated<uint32_t>);
    case ToCoverage: return floats(to_coverage);
    case FromInt: return ints([](int32_t x) { return static_cast<float>(x); });
    case FromUint: return words([](uint32_t x) { return static_cast<float>(x); });
    case FMove:
    case Move: return a;
    case Add: return words(std::plus());
    case Sub: return words(std::minus());
    case Min: return ints([](int32_t x, int32_t y) { return std::min(x, y); });
    case Max: return ints([](int32_t x, int32_t y) { return std::max(x, y); });
    case UMin: return words([](uint32_t x, uint32_t y) { return std::min(x, y); });
    case UMax: return words([](uint32_t x, uint32_t y) { return std::max(x, y); });
    case ShiftLeft: return words([](uint32_t x, uint32_t y) { return x << y % 32; });
    case ShiftRight: return words([](uint32_t x, uint32_t y) { return x >> y % 32; });
    case ShiftSigned: return ints([](int32_t x, int32_t y) { return x >> (y & 31); });
    case Rotate: return words([](uint32_t x, uint32_t y) { return std::rotr(x, static_cast<int>(y % 32)); });
    case And: return words(std::bit_and());
    case Or: return words(std::bit_or());
    case Xor: return words(std::bit_xor());
    case Not: return words(std::bit_not());
    case Negate: return words(std::negate());
    case LeadingZeros: return words([](uint32_t x) { return std::countl_zero(x); });
    case Multiply24: return words([](uint32_t x, uint32_t y) { return (x & 0xffffff) * (y & 0xffffff); });
    case MultiplyTop:
        return words([](uint32_t x, uint32_t y) { return x * y - (x & 0xffffff) * (y & 0xffffff); });
    case Reciprocal: return floats([](float x) { return 1 / x; });
    case InverseRoot: return floats([](float x) { return static_cast<float>(1 / std::sqrt(double{x})); });
    case Exp2: return floats([](float x) { return x < kLeastExponent ? 0 : std::exp2(x); });
    case Log2: return floats([](float x) { return std::log2(x); });
    case Sine: return floats(sine);
    default: fault("this stage has no %s", name_of(opcode));
    }
}

LaneMask test(Opcode opcode, Test which, const Lanes& a, const Lanes& b, const Lanes& result) {
    if (opcode == Opcode::FCompare)
        return which == Test::Zero       ? where<float>(a, b, std::equal_to())
               : which == Test::Negative ? where<float>(a, b, std::less())
                                         : where<float>(a, b, std::less_equal());
    if (which == Test::Zero)
        return gives_float(opcode) ? where<float>(result, {}, std::equal_to())
                                   : where<uint32_t>(result, {}, std::equal_to());
    if (which == Test::Negative)
        return gives_float(opcode) ? where<float>(result, {}, std::less())
                                   : where<int32_t>(result, {}, std::less());
    switch (opcode) {
    case Opcode::Add: return where<uint32_t>(result, a, std::less());
    case Opcode::Sub: return where<uint32_t>(a, b, std::less());
    case Opcode::Min: return where<int32_t>(a, b, std::greater());
    default: fault("the carry of %s is unknown", name_of(opcode));
    }
}

} // namespace tepui::virtual_gpu::videocore6
