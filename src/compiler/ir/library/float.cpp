#include "compiler/ir/library.h"
#include "compiler/ir/library/exact_scope.h"
#include "compiler/ir/library/number.h"
#include "util/bits.h"

#include <cmath>

namespace tepui::ir::library {
namespace {

struct FloatLayout {
    unsigned mantissa_bits;
    int bias;

    uint64_t exponent_mask() const { return uint64_t(2 * bias + 1) << mantissa_bits; }
};

FloatLayout layout_of(Value x) {
    switch (x->bit_size) {
    case 16: return {10, 15};
    case 32: return {23, 127};
    default: return {52, 1023};
    }
}

Value resize(Builder& b, Value integer, unsigned bit_size) {
    return integer->bit_size == bit_size ? integer : b.convert(Op::i2i, integer, bit_size);
}

Value imm_int(Builder& b, int value) {
    return b.imm(static_cast<uint32_t>(value));
}

} // namespace

Value with_sign(Builder& b, Value magnitude, Value sign) {
    const Value sign_bit = b.imm(uint64_t{1} << (sign->bit_size - 1), sign->bit_size);
    return b.ior(magnitude, b.iand(sign, sign_bit));
}

Value mod(Builder& b, Value x, Value y) {
    // Multiplying by a reciprocal instead would make mod(41, 41) equal 41.
    const Value quotient = [&] {
        const ExactScope exact(b);
        return b.fdiv(x, y);
    }();
    return b.fsub(x, b.fmul(y, b.ffloor(quotient)));
}

Value clamp(Builder& b, Value x, Value low, Value high) {
    return b.fmin(b.fmax(x, low), high);
}

Value mix(Builder& b, Value x, Value y, Value weight) {
    // Unlike x + (y - x) * weight, this form gives y itself at 1.
    const Value from_x = b.fmul(x, b.fsub(number(b, 1, x), weight));
    return b.fadd(from_x, b.fmul(y, weight));
}

Value step(Builder& b, Value edge, Value x) {
    return b.convert(Op::b2f, b.fge(x, edge), x->bit_size);
}

Value smoothstep(Builder& b, Value low, Value high, Value x) {
    const Value range = b.fsub(high, low);
    const Value t = b.fsat(b.fdiv(b.fsub(x, low), range));
    const Value slope = b.fadd(b.fmul(t, number(b, -2, x)), number(b, 3, x));
    return b.fmul(b.fmul(t, t), slope);
}

Value is_nan(Builder& b, Value x) {
    const ExactScope exact(b);
    return b.fne(x, x);
}

Value is_inf(Builder& b, Value x) {
    const ExactScope exact(b);
    return b.feq(b.fabs(x), number(b, INFINITY, x));
}

Value ldexp(Builder& b, Value x, Value exponent) {
    // Three normal powers of two reach from any finite value to zero and to infinity.
    constexpr int kFactors = 3;
    const ExactScope exact(b);
    const FloatLayout layout = layout_of(x);
    Value remaining = resize(b, exponent, 32);
    for (int factor = 0; factor < kFactors; ++factor) {
        const Value part = b.imin(b.imax(remaining, imm_int(b, 1 - layout.bias)), imm_int(b, layout.bias));
        const Value field = resize(b, b.iadd(part, imm_int(b, layout.bias)), x->bit_size);
        x = b.fmul(x, b.ishl(field, b.imm(layout.mantissa_bits)));
        remaining = b.isub(remaining, part);
    }
    if (x->bit_size == 16 || x->op != Op::constant)
        return x;
    // The APIs allow a denormal result to be flushed, as it is at run time.
    const Value is_denormal = b.flt(b.fabs(x), number(b, std::ldexp(1.0, 1 - layout.bias), x));
    return b.bcsel(is_denormal, b.iand(x, number(b, -0.0, x)), x);
}

Value frexp(Builder& b, Value x, Value& exponent) {
    const ExactScope exact(b);
    const FloatLayout layout = layout_of(x);
    const unsigned bits = x->bit_size;
    const int half_exponent = layout.bias - 1;
    const int shift = static_cast<int>(layout.mantissa_bits);

    const Value is_denormal = b.flt(b.fabs(x), number(b, std::ldexp(1.0, 1 - layout.bias), x));
    const Value normal = b.bcsel(is_denormal, b.fmul(x, number(b, std::ldexp(1.0, shift), x)), x);
    const Value field =
        resize(b, b.ushr(b.iand(normal, b.imm(layout.exponent_mask(), bits)), b.imm(shift)), 32);
    const Value is_zero = b.ieq(field, b.imm(0));

    const Value offset = b.bcsel(is_denormal, imm_int(b, half_exponent + shift), imm_int(b, half_exponent));
    exponent = b.bcsel(is_zero, b.imm(0), b.isub(field, offset));
    const Value sign_and_mantissa = b.iand(normal, b.imm(~layout.exponent_mask() & low_bits(bits), bits));
    return b.bcsel(is_zero, normal, b.ior(sign_and_mantissa, number(b, 0.5, x)));
}

Value modf(Builder& b, Value x, Value& whole) {
    whole = b.ftrunc(x);
    const Value fraction = b.bcsel(is_inf(b, x), number(b, 0, x), b.fabs(b.fsub(x, whole)));
    return with_sign(b, fraction, x);
}

Value fwidth(Builder& b, Value x, bool fine) {
    const Value across = b.fabs(b.intrinsic(Op::ddx, {x}, {.fine = fine}, x->components, x->bit_size));
    const Value down = b.fabs(b.intrinsic(Op::ddy, {x}, {.fine = fine}, x->components, x->bit_size));
    return b.fadd(across, down);
}

} // namespace tepui::ir::library
