#include "drivers/cpu/texel/srgb.h"

namespace tepui::cpu {
namespace {

using simd::Value;

constexpr float kToeEnd = 0.0031308f;
constexpr float kScale = 1.055f;

// Least-squares fits over the curved part, in powers of (x - 1), highest first.
// x ^ 0.8, with a relative error of 7e-5.
constexpr float kDecodeFit[] = {-0.091126836f, -0.0316989797f, -0.0989208312f, 0.798308669f, 1};
// 1.055 x ^ (5 / 3) - 0.055, with an error of 5e-5.
constexpr float kEncodeFit[] = {0.0765172114f, -0.0179658367f, 0.600065999f, 1.75955457f, 1};

Value evaluate(simd::Builder& b, std::span<const float> fit, Value x) {
    const Value distance = b.fsub(x, b.imm_float(1));
    Value sum = b.imm_float(fit[0]);
    for (const float coefficient : fit.subspan(1))
        sum = b.fma(sum, distance, b.imm_float(coefficient));
    return sum;
}

} // namespace

Value decode_srgb(simd::Builder& b, Value encoded) {
    const Value base = b.fma(encoded, b.imm_float(1 / kScale), b.imm_float(1 - 1 / kScale));
    const Value curve = b.fmul(b.fmul(base, base), evaluate(b, kDecodeFit, b.fsqrt(base)));
    return b.select(b.fle(encoded, b.imm_float(kToeEnd * kSrgbToeSlope)),
                    b.fmul(encoded, b.imm_float(1 / kSrgbToeSlope)), curve);
}

// With t the distance of the code from the toe, over 256, it is t^2 (a + t (b - t (c - t (d - t e)))).
std::array<Value, 2> srgb_above_toe(simd::Builder& b, Value bytes) {
    constexpr uint32_t kLastOfToe = 10;
    constexpr uint32_t kBothHalves = 0x00010001;
    constexpr uint32_t kFit[] = {4273, 13915, 20227, 26138, 20670};
    const auto of_fraction = [&](Value t) {
        Value sum = b.imm(kFit[0] * kBothHalves);
        for (size_t i = 1; i < std::size(kFit); ++i) {
            const Value coefficient = b.imm(kFit[i] * kBothHalves);
            const Value product = b.umul_high16(t, sum);
            sum = i + 1 < std::size(kFit) ? b.sub16(coefficient, product) : b.add16(coefficient, product);
        }
        return b.umul_high16(b.umul_high16(t, t), sum);
    };
    const Value codes = b.sub_sat_u8(bytes, b.imm(kLastOfToe * 0x01010101));
    return {of_fraction(b.shl16(codes, 8)), of_fraction(b.iand(codes, b.imm(0xff00 * kBothHalves)))};
}

Value encode_srgb(simd::Builder& b, Value linear) {
    const Value curve = evaluate(b, kEncodeFit, b.fsqrt(b.fsqrt(linear)));
    return b.select(b.fle(linear, b.imm_float(kToeEnd)), b.fmul(linear, b.imm_float(kSrgbToeSlope)), curve);
}

} // namespace tepui::cpu
