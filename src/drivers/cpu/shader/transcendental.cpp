#include "drivers/cpu/shader/transcendental.h"

#include <limits>
#include <numbers>

namespace tepui::cpu {

namespace {

using simd::Builder;
using simd::Value;
using Limits = std::numeric_limits<float>;

constexpr unsigned kMantissaBits = 23;
constexpr int kExponentBias = 127;

// Minimax fits, lowest power first.
// 2^x, from 0 to 1.
constexpr float kExp2[] = {1.0f, 0.693151312f, 0.240164442f, 0.055799941f, 0.00901699168f, 0.0018671482f};
// log2(1 + x) / x, where 1 + x is within a factor of sqrt(2) of 1.
constexpr float kLog2[] = {1.44269477f,  -0.721357151f, 0.480939454f, -0.360087114f,
                           0.286707162f, -0.250069938f, 0.236892956f, -0.145744935f};
// sin(x) / x and cos(x) in powers of x^2, up to pi / 2.
constexpr float kSin[] = {1.0f, -0.166666571f, 0.00833301725f, -0.000198066123f, 2.60004846e-06f};
constexpr float kCos[] = {1.0f, -0.499999323f, 0.0416639891f, -0.00138559245f, 2.31943219e-05f};

Value polynomial(Builder& b, Value x, std::span<const float> coefficients) {
    Value sum = b.imm_float(coefficients.back());
    for (size_t power = coefficients.size() - 1; power-- > 0;)
        sum = b.fma(sum, x, b.imm_float(coefficients[power]));
    return sum;
}

// Unlike Builder::fclamp, it keeps a NaN.
Value clamp(Builder& b, Value x, float low, float high) {
    return b.fmin(b.imm_float(high), b.fmax(b.imm_float(low), x));
}

Value finite_log2(Builder& b, Value x, float at_zero) {
    const Value smallest_mantissa = b.imm_float(std::numbers::sqrt2_v<float> / 2);
    const Value exponent = b.sar(b.isub(x, smallest_mantissa), kMantissaBits);
    const Value excess = b.fsub(b.isub(x, b.shl(exponent, kMantissaBits)), b.imm_float(1));
    const Value logarithm = b.fma(polynomial(b, excess, kLog2), excess, b.i2f(exponent));
    return b.select(b.flt(x, b.imm_float(Limits::min())), b.imm_float(at_zero), logarithm);
}

// Takes whole half turns off the angle. Each of them negates the sine and the cosine.
Value periodic(Builder& b, Value x, bool is_sine) {
    // Adding this leaves the nearest integer in the lowest bits.
    constexpr float kRounder = 0x1.8p23f;
    constexpr float kPiHigh = std::numbers::pi_v<float>;
    constexpr auto kPiLow = static_cast<float>(std::numbers::pi - kPiHigh);
    const Value biased = b.fma(x, b.imm_float(std::numbers::inv_pi_v<float>), b.imm_float(kRounder));
    const Value half_turns = b.fsub(biased, b.imm_float(kRounder));
    const Value angle = b.fnma(half_turns, b.imm_float(kPiLow), b.fnma(half_turns, b.imm_float(kPiHigh), x));
    const Value square = b.fmul(angle, angle);
    const Value result = is_sine ? b.fmul(polynomial(b, square, kSin), angle) : polynomial(b, square, kCos);
    return b.ixor(clamp(b, result, -1, 1), b.shl(biased, 31));
}

} // namespace

Value emit_exp2(Builder& b, Value x) {
    // At the two ends the scale's bits are those of zero and of infinity.
    x = clamp(b, x, -kExponentBias, kExponentBias + 1);
    const Value whole = b.ffloor(x);
    const Value scale = b.shl(b.iadd(b.f2i(whole), b.imm(kExponentBias)), kMantissaBits);
    return b.fmul(polynomial(b, b.fsub(x, whole), kExp2), scale);
}

Value emit_log2(Builder& b, Value x) {
    return b.select(b.flt(x, b.imm_float(Limits::infinity())), finite_log2(b, x, -Limits::infinity()), x);
}

Value emit_pow(Builder& b, Value x, Value y) {
    // A finite logarithm makes 0^0 equal 1.
    return emit_exp2(b, b.fmul(y, finite_log2(b, b.fabs(x), Limits::lowest())));
}

Value emit_sin(Builder& b, Value x) {
    return periodic(b, x, true);
}

Value emit_cos(Builder& b, Value x) {
    return periodic(b, x, false);
}

} // namespace tepui::cpu
