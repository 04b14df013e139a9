// Doubles. A value keeps its low and its high words apart, as integers do, so each operation interleaves them
// into two vectors of doubles and parts them again. The SIMD IR cancels what lies between two operations.
#include "drivers/cpu/shader/alu.h"
#include "util/bits.h"

namespace tepui::cpu::translation {

namespace {

using ir::Op;
using simd::Builder;

// The first two lanes of each quad, and the last two.
using Doubles = std::array<Value, 2>;

constexpr double kTwoTo32 = 0x1p32;
// Added to a whole number below 2^32, it leaves that number in the low word.
constexpr double kTwoTo52 = 0x1p52;
constexpr uint32_t kSignBit = 0x80000000;

Doubles interleave(Builder& b, Lanes x) {
    return {b.zip_low32(x.low, x.high), b.zip_high32(x.low, x.high)};
}

Lanes part(Builder& b, Value first, Value second) {
    return {b.quad_shuffle(first, second, 0, 2, 0, 2), b.quad_shuffle(first, second, 1, 3, 1, 3)};
}

Lanes number(Builder& b, double value) {
    return constant_lanes(b, std::bit_cast<uint64_t>(value), 64);
}

template <typename... Values, typename... Operands>
Lanes apply(Builder& b, Value (Builder::*op)(Values...), Operands... operands) {
    const auto half = [&](size_t index) { return (b.*op)(interleave(b, operands)[index]...); };
    const Value first = half(0);
    return part(b, first, half(1));
}

Value compare(Builder& b, Value (Builder::*op)(Value, Value), Lanes x, Lanes y) {
    return b.sign_mask(apply(b, op, x, y).low);
}

Value is_less(Builder& b, Lanes x, Lanes y) {
    return compare(b, &Builder::flt64, x, y);
}

// NaN gives `low`.
Lanes clamp(Builder& b, Lanes x, double low, double high) {
    return apply(b, &Builder::fmin64, apply(b, &Builder::fmax64, x, number(b, low)), number(b, high));
}

Lanes zero_unless(Builder& b, Value mask, Lanes x) {
    return select_lanes(b, mask, x, {b.imm(0), x.high ? b.imm(0) : Value()});
}

Lanes from_word(Builder& b, Value word, bool is_signed) {
    const uint32_t bias = is_signed ? kSignBit : 0;
    const Lanes shifted = {b.ixor(word, b.imm(bias)), number(b, kTwoTo52).high};
    return apply(b, &Builder::fsub64, shifted, number(b, kTwoTo52 + bias));
}

// The low 32 bits of a whole number whose magnitude is at most 2^32.
Value to_word(Builder& b, Lanes whole) {
    return apply(b, &Builder::fadd64, whole, number(b, 1.5 * kTwoTo52)).low;
}

Lanes from_integer(Builder& b, const Arithmetic& alu) {
    const bool is_signed = alu.op == Op::i2f;
    const Lanes x = alu.sources[0];
    if (alu.source_bits < 64)
        return from_word(b, emit_alu(b, {is_signed ? Op::i2i : Op::u2u, alu.source_bits, 32, {x}}).low,
                         is_signed);
    return apply(b, &Builder::fma64, from_word(b, x.high, is_signed), number(b, kTwoTo32),
                 from_word(b, x.low, false));
}

Lanes to_integer(Builder& b, Lanes x, bool is_signed, unsigned bits) {
    const uint64_t largest = low_bits(bits - is_signed);
    const double limit = static_cast<double>(largest);
    const Lanes numbers = zero_unless(b, compare(b, &Builder::feq64, x, x), x);
    const double lowest = is_signed ? -limit - 1 : 0;
    const Lanes whole = apply(b, &Builder::ftrunc64, clamp(b, numbers, lowest, limit));
    if (bits < 64)
        return {b.iand(to_word(b, whole), b.imm(low_bits(bits)))};
    const Lanes high =
        apply(b, &Builder::ffloor64, apply(b, &Builder::fmul64, whole, number(b, 1 / kTwoTo32)));
    const Lanes low = apply(b, &Builder::fma64, high, number(b, -kTwoTo32), whole);
    // No double is the largest integer, so the limit lies just past it.
    return select_lanes(b, is_less(b, whole, number(b, limit)), {to_word(b, low), to_word(b, high)},
                        constant_lanes(b, largest, 64));
}

Lanes widen(Builder& b, const Arithmetic& alu) {
    const Value single = emit_alu(b, {Op::f2f, alu.source_bits, 32, alu.sources}).low;
    return apply(b, &Builder::float_to_double, Lanes{single, single});
}

std::optional<Lanes> convert(Builder& b, const Arithmetic& alu) {
    const Lanes x = alu.sources[0];
    if (alu.op == Op::f2i || alu.op == Op::f2u)
        return to_integer(b, alu.source_bits == 64 ? x : widen(b, alu), alu.op == Op::f2i, alu.result_bits);
    if (alu.op == Op::f2f && alu.result_bits == 32)
        return Lanes{apply(b, &Builder::double_to_float, x).low};
    // The others would round twice.
    if (alu.result_bits != 64)
        return std::nullopt;
    if (alu.op != Op::f2f)
        return from_integer(b, alu);
    return alu.source_bits == 64 ? x : widen(b, alu);
}

} // namespace

std::optional<Lanes> emit_double_alu(Builder& b, const Arithmetic& alu) {
    const auto [x, y, z] = alu.sources;
    switch (alu.op) {
    case Op::fneg: return Lanes{x.low, b.fneg(x.high)};
    case Op::fabs: return Lanes{x.low, b.fabs(x.high)};
    case Op::fsat: return clamp(b, x, 0, 1);
    case Op::fsign:
        return zero_unless(b, is_less(b, number(b, 0), {x.low, b.fabs(x.high)}),
                           {b.imm(0), b.ior(b.iand(x.high, b.imm(kSignBit)), number(b, 1).high)});
    case Op::ffloor: return apply(b, &Builder::ffloor64, x);
    case Op::fceil: return apply(b, &Builder::fceil64, x);
    case Op::ftrunc: return apply(b, &Builder::ftrunc64, x);
    case Op::fround: return apply(b, &Builder::fround64, x);
    case Op::ffract: return apply(b, &Builder::fsub64, x, apply(b, &Builder::ffloor64, x));
    case Op::fsqrt: return apply(b, &Builder::fsqrt64, x);
    case Op::frsq: return apply(b, &Builder::fdiv64, number(b, 1), apply(b, &Builder::fsqrt64, x));
    case Op::fadd: return apply(b, &Builder::fadd64, x, y);
    case Op::fsub: return apply(b, &Builder::fsub64, x, y);
    case Op::fmul: return apply(b, &Builder::fmul64, x, y);
    case Op::fdiv: return apply(b, &Builder::fdiv64, x, y);
    case Op::fmin: return apply(b, &Builder::fmin64, x, y);
    case Op::fmax: return apply(b, &Builder::fmax64, x, y);
    case Op::ffma: return apply(b, &Builder::fma64, x, y, z);
    case Op::feq: return Lanes{compare(b, &Builder::feq64, x, y)};
    case Op::fne: return Lanes{b.mask_not(compare(b, &Builder::feq64, x, y))};
    case Op::flt: return Lanes{is_less(b, x, y)};
    case Op::fge: return Lanes{compare(b, &Builder::fle64, y, x)};
    case Op::b2f: return zero_unless(b, x.low, number(b, 1));
    case Op::f2f:
    case Op::f2i:
    case Op::f2u:
    case Op::i2f:
    case Op::u2f: return convert(b, alu);
    default: return std::nullopt;
    }
}

} // namespace tepui::cpu::translation
