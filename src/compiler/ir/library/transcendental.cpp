#include "compiler/ir/library.h"
#include "compiler/ir/library/number.h"

#include <numbers>

namespace tepui::ir::library {
namespace {

using std::numbers::pi;

// Chebyshev interpolants of (f(x) / x - 1) / x^2 as polynomials in x^2, highest power first. Each gives f to
// a relative error of 5e-7: the arc tangent up to 1, the arc sine up to 0.5.
constexpr double kArcTangent[] = {-0.00634397411, 0.0298522633, -0.0668908063, 0.103942618,
                                  -0.141764298,   0.199934679,  -0.333332673};
constexpr double kArcSine[] = {0.0454654491, 0.0420748668, 0.07513281, 0.166665623};

Value scale(Builder& b, Value x, double factor) {
    return b.fmul(x, number(b, factor, x));
}

Value odd_series(Builder& b, Value x, Value square, std::span<const double> coefficients) {
    Value sum = number(b, coefficients[0], x);
    for (double coefficient : coefficients.subspan(1))
        sum = b.fadd(b.fmul(sum, square), number(b, coefficient, x));
    return b.fadd(b.fmul(b.fmul(sum, square), x), x);
}

// The angle of a point in the first quadrant.
Value quadrant_angle(Builder& b, Value y, Value x) {
    const Value low = b.fmin(y, x);
    const Value high = b.fmax(y, x);
    const Value zero = number(b, 0, x);
    // Equal values would give NaN at zero and at infinity.
    const Value tie = b.convert(Op::b2f, b.fne(high, zero), x->bit_size);
    const Value ratio = b.bcsel(b.feq(low, high), tie, b.fdiv(low, high));
    const Value angle = odd_series(b, ratio, b.fmul(ratio, ratio), kArcTangent);
    return b.bcsel(b.flt(x, y), b.fsub(number(b, pi / 2, x), angle), angle);
}

// Up to 0.5 `angle` is asin(|x|). Past that it is acos(|x|), which is 2 asin(sqrt((1 - |x|) / 2)).
struct ReducedArcSine {
    Value is_steep;
    Value angle;
    Value complement;
};

ReducedArcSine reduce_arc_sine(Builder& b, Value x) {
    const Value half = number(b, 0.5, x);
    const Value size = b.fabs(x);
    const Value is_steep = b.flt(half, size);
    const Value square = b.bcsel(is_steep, b.fsub(half, b.fmul(size, half)), b.fmul(x, x));
    const Value argument = b.bcsel(is_steep, scale(b, b.fsqrt(square), 2), size);
    const Value angle = odd_series(b, argument, square, kArcSine);
    return {is_steep, angle, b.fsub(number(b, pi / 2, x), angle)};
}

} // namespace

Value radians(Builder& b, Value x) {
    return scale(b, x, pi / 180);
}

Value degrees(Builder& b, Value x) {
    return scale(b, x, 180 / pi);
}

Value exp(Builder& b, Value x) {
    return b.fexp2(scale(b, x, std::numbers::log2e));
}

Value log(Builder& b, Value x) {
    return scale(b, b.flog2(x), std::numbers::ln2);
}

Value tan(Builder& b, Value x) {
    const Value sine = b.fsin(x);
    return b.fdiv(sine, b.fcos(x));
}

Value asin(Builder& b, Value x) {
    const auto [is_steep, angle, complement] = reduce_arc_sine(b, x);
    return with_sign(b, b.bcsel(is_steep, complement, angle), x);
}

Value acos(Builder& b, Value x) {
    const auto [is_steep, angle, complement] = reduce_arc_sine(b, x);
    const Value of_size = b.bcsel(is_steep, angle, complement);
    return b.bcsel(b.flt(x, number(b, 0, x)), b.fsub(number(b, pi, x), of_size), of_size);
}

Value atan(Builder& b, Value x) {
    const Value size = b.fabs(x);
    const Value one = number(b, 1, x);
    const Value ratio = b.fmin(size, b.fdiv(one, size));
    const Value angle = odd_series(b, ratio, b.fmul(ratio, ratio), kArcTangent);
    return with_sign(b, b.bcsel(b.flt(one, size), b.fsub(number(b, pi / 2, x), angle), angle), x);
}

Value atan2(Builder& b, Value y, Value x) {
    const Value height = b.fabs(y);
    const Value angle = quadrant_angle(b, height, b.fabs(x));
    // The sign bit decides, so that -0 counts as negative.
    const Value is_left = b.ilt(x, b.imm(0, x->bit_size));
    return with_sign(b, b.bcsel(is_left, b.fsub(number(b, pi, x), angle), angle), y);
}

Value sinh(Builder& b, Value x) {
    const Value rising = exp(b, x);
    return scale(b, b.fsub(rising, exp(b, b.fneg(x))), 0.5);
}

Value cosh(Builder& b, Value x) {
    const Value rising = exp(b, x);
    return scale(b, b.fadd(rising, exp(b, b.fneg(x))), 0.5);
}

Value tanh(Builder& b, Value x) {
    // In terms of a falling exponential, which cannot overflow.
    const Value falling = b.fexp2(scale(b, b.fabs(x), -2 * std::numbers::log2e));
    const Value one = number(b, 1, x);
    const Value numerator = b.fabs(b.fsub(one, falling));
    return with_sign(b, b.fdiv(numerator, b.fadd(one, falling)), x);
}

Value asinh(Builder& b, Value x) {
    const Value root = b.fsqrt(b.fadd(b.fmul(x, x), number(b, 1, x)));
    return with_sign(b, b.fabs(log(b, b.fadd(b.fabs(x), root))), x);
}

Value acosh(Builder& b, Value x) {
    const Value one = number(b, 1, x);
    const Value above = b.fadd(x, one);
    return log(b, b.fadd(x, b.fsqrt(b.fmul(above, b.fsub(x, one)))));
}

Value atanh(Builder& b, Value x) {
    const Value one = number(b, 1, x);
    const Value above = b.fadd(one, x);
    return scale(b, b.flog2(b.fdiv(above, b.fsub(one, x))), std::numbers::ln2 / 2);
}

} // namespace tepui::ir::library
