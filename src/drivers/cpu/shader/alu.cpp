#include "drivers/cpu/shader/alu.h"

#include "drivers/cpu/shader/transcendental.h"
#include "util/bits.h"
#include "util/log.h"

#include <cmath>

namespace tepui::cpu::translation {

namespace {

using ir::Op;
using ir::ValueKind;
using simd::Builder;

Value ineg(Builder& b, Value x) {
    return b.isub(b.imm(0), x);
}

Value ones_where(Builder& b, Value mask, Value x) {
    return b.ior(x, b.mask_to_vector(mask));
}

Value zero_unless(Builder& b, Value mask, Value x) {
    return b.iand(x, b.mask_to_vector(mask));
}

Value unsigned_to_float(Builder& b, Value x) {
    return b.fma(b.i2f(b.shr(x, 16)), b.imm_float(0x1p16f), b.i2f(b.iand(x, b.imm(0xffff))));
}

Value float_to_signed(Builder& b, Value x, unsigned bits) {
    if (bits < 32) {
        const auto limit = static_cast<float>(low_bits(bits - 1));
        return zero_unless(b, b.feq(x, x), b.f2i(b.fclamp(x, -limit - 1, limit)));
    }
    const Value too_large = b.mask_to_vector(b.fle(b.imm_float(0x1p31f), x));
    return zero_unless(b, b.feq(x, x), b.ixor(b.f2i(x), too_large));
}

// For floats from 0 to below 2^32.
Value in_range_to_unsigned(Builder& b, Value x) {
    const Value low = b.f2i(x);
    return b.ior(low, b.iand(b.f2i(b.fsub(x, b.imm_float(0x1p31f))), b.sar(low, 31)));
}

Value float_to_unsigned(Builder& b, Value x, unsigned bits) {
    if (bits < 32)
        return b.f2i(b.fclamp(x, 0, static_cast<float>(low_bits(bits))));
    return ones_where(b, b.fle(b.imm_float(0x1p32f), x), in_range_to_unsigned(b, b.fmax(x, b.imm_float(0))));
}

// A product of halves is exact. Rounding the sum to odd keeps the later rounding to a half from being a
// second one.
Value half_fma(Builder& b, Value x, Value y, Value addend) {
    const Value product = b.fmul(x, y);
    const Value sum = b.fadd(product, addend);
    const Value added = b.fsub(sum, product);
    const Value error = b.fadd(b.fsub(product, b.fsub(sum, added)), b.fsub(addend, added));
    const Value truncated = b.iadd(sum, b.sar(b.ixor(sum, error), 31));
    return b.select(b.flt(b.imm_float(0), b.fabs(error)), b.ior(truncated, b.imm(1)), sum);
}

// The polynomial takes infinity for 2^128. With halves, infinity is a common value.
Value half_log2(Builder& b, Value x) {
    return b.select(b.feq(x, b.imm_float(HUGE_VALF)), x, emit_log2(b, x));
}

Value half_pow(Builder& b, Value x, Value y) {
    const Value power = emit_exp2(b, b.fmul(y, half_log2(b, b.fabs(x))));
    return b.select(b.feq(y, b.imm_float(0)), b.imm_float(1), power);
}

// A float gives 2^32 / y from below, and a Newton step in integers leaves the quotient at most two short.
Value divide_unsigned(Builder& b, Value x, Value y, bool wants_remainder) {
    constexpr float kJustBelowTwoTo32 = 0x1.fffffcp31f;
    Value inverse = in_range_to_unsigned(b, b.fdiv(b.imm_float(kJustBelowTwoTo32), unsigned_to_float(b, y)));
    inverse = b.iadd(inverse, multiply_high(b, inverse, b.imul(ineg(b, y), inverse), false));
    Value quotient = multiply_high(b, x, inverse, false);
    Value remainder = b.isub(x, b.imul(quotient, y));
    for (int step = 0; step < 2; ++step) {
        const Value is_short = b.mask_to_vector(b.ieq(b.umax(remainder, y), remainder));
        quotient = b.isub(quotient, is_short);
        remainder = b.isub(remainder, b.iand(y, is_short));
    }
    return b.and_not(wants_remainder ? remainder : quotient, b.mask_to_vector(b.ieq(y, b.imm(0))));
}

Value divide_signed(Builder& b, Value x, Value y, bool wants_remainder) {
    const Value negative = b.sar(wants_remainder ? x : b.ixor(x, y), 31);
    return b.isub(b.ixor(divide_unsigned(b, b.iabs(x), b.iabs(y), wants_remainder), negative), negative);
}

// Ones in the lower half of every group of 2 * width bits.
uint32_t lower_halves(unsigned width) {
    return UINT32_MAX / ((1u << width) + 1);
}

Value count_bits(Builder& b, Value x) {
    for (unsigned width : {1, 2, 4}) {
        const Value halves = b.imm(lower_halves(width));
        x = b.iadd(b.iand(x, halves), b.iand(b.shr(x, width), halves));
    }
    return b.shr(b.imul(x, b.imm(0x01010101)), 24);
}

Value reverse_bits(Builder& b, Value x) {
    for (unsigned width : {1, 2, 4, 8, 16}) {
        const Value halves = b.imm(lower_halves(width));
        x = b.ior(b.shl(b.iand(x, halves), width), b.iand(b.shr(x, width), halves));
    }
    return x;
}

// Reads the exponent of the number as a float. With no two ones together, it cannot round up to the next
// power.
Value find_msb(Builder& b, Value x) {
    const Value exponent = b.shr(unsigned_to_float(b, b.and_not(x, b.shr(x, 1))), 23);
    return b.imax(b.isub(exponent, b.imm(127)), b.imm(-1));
}

Value emit_boolean(Builder& b, const Arithmetic& alu) {
    const Value x = alu.sources[0].low;
    const Value y = alu.sources[1].low;
    switch (alu.op) {
    case Op::inot: return b.mask_not(x);
    case Op::iand: return b.mask_and(x, y);
    case Op::ior: return b.mask_or(x, y);
    case Op::ieq: return b.mask_not(b.mask_xor(x, y));
    case Op::b2i: return zero_unless(b, x, b.imm(1));
    case Op::b2f: return zero_unless(b, x, b.imm(ir::float_to_bits(1, alu.result_bits)));
    default: return b.mask_xor(x, y);
    }
}

// The sources and the result are 32-bit numbers of the kinds that the opcode takes and gives.
Value emit_widened(Builder& b, const Arithmetic& alu, Value x, Value y, Value z) {
    const unsigned bits = alu.source_bits;
    const auto shift_count = [&] { return b.iand(y, b.imm(bits - 1)); };
    switch (alu.op) {
    case Op::fneg: return b.fneg(x);
    case Op::fabs: return b.fabs(x);
    case Op::fsat: return b.fclamp(x, 0, 1);
    case Op::fsign:
        return zero_unless(b, b.flt(b.imm_float(0), b.fabs(x)),
                           b.ior(b.iand(x, b.imm_float(-0.0f)), b.imm_float(1)));
    case Op::ffloor: return b.ffloor(x);
    case Op::fceil: return b.fceil(x);
    case Op::ftrunc: return b.ftrunc(x);
    case Op::fround: return b.fround(x);
    case Op::ffract: return b.fsub(x, b.ffloor(x));
    case Op::fsqrt: return b.fsqrt(x);
    case Op::frsq: return b.fdiv(b.imm_float(1), b.fsqrt(x));
    case Op::fexp2: return emit_exp2(b, x);
    case Op::flog2: return bits == 16 ? half_log2(b, x) : emit_log2(b, x);
    case Op::fsin: return emit_sin(b, x);
    case Op::fcos: return emit_cos(b, x);
    case Op::fpow: return bits == 16 ? half_pow(b, x, y) : emit_pow(b, x, y);
    case Op::fadd: return b.fadd(x, y);
    case Op::fsub: return b.fsub(x, y);
    case Op::fmul: return b.fmul(x, y);
    case Op::fdiv: return b.fdiv(x, y);
    case Op::fmin: return b.fmin(x, y);
    case Op::fmax: return b.fmax(x, y);
    case Op::ffma: return bits == 16 ? half_fma(b, x, y, z) : b.fma(x, y, z);

    case Op::feq: return b.feq(x, y);
    case Op::fne: return b.fne(x, y);
    case Op::flt: return b.flt(x, y);
    case Op::fge: return b.fle(y, x);
    case Op::ieq: return b.ieq(x, y);
    case Op::ine: return b.mask_not(b.ieq(x, y));
    case Op::ilt: return b.ilt(x, y);
    case Op::ige: return b.mask_not(b.ilt(x, y));
    case Op::ult: return b.ult(x, y);
    case Op::uge: return b.ieq(b.umax(x, y), x);

    case Op::ineg: return ineg(b, x);
    case Op::iabs: return b.iabs(x);
    case Op::isign: return b.imax(b.imin(x, b.imm(1)), b.imm(-1));
    case Op::iadd: return b.iadd(x, y);
    case Op::isub: return b.isub(x, y);
    case Op::imul: return b.imul(x, y);
    case Op::imul_high:
    case Op::umul_high:
        return bits < 32 ? b.shr(b.imul(x, y), bits) : multiply_high(b, x, y, alu.op == Op::imul_high);
    case Op::idiv:
    case Op::irem: return divide_signed(b, x, y, alu.op == Op::irem);
    case Op::udiv:
    case Op::umod: return divide_unsigned(b, x, y, alu.op == Op::umod);
    case Op::imin: return b.imin(x, y);
    case Op::imax: return b.imax(x, y);
    case Op::umin: return b.umin(x, y);
    case Op::umax: return b.umax(x, y);

    case Op::inot: return b.ixor(x, b.imm(-1));
    case Op::iand: return b.iand(x, y);
    case Op::ior: return b.ior(x, y);
    case Op::ixor: return b.ixor(x, y);
    case Op::ishl: return b.shl(x, shift_count());
    case Op::ishr: return b.sar(x, shift_count());
    case Op::ushr: return b.shr(x, shift_count());
    case Op::bit_count: return count_bits(b, x);
    case Op::bit_reverse: return b.shr(reverse_bits(b, x), 32 - bits);
    case Op::find_lsb: return find_msb(b, b.iand(x, ineg(b, x)));
    case Op::find_msb: return find_msb(b, x);

    case Op::f2i: return float_to_signed(b, x, alu.result_bits);
    case Op::f2u: return float_to_unsigned(b, x, alu.result_bits);
    case Op::i2f: return b.i2f(x);
    case Op::u2f: return unsigned_to_float(b, x);
    case Op::f2f:
    case Op::i2i:
    case Op::u2u: return x;
    default: internal_error("the CPU driver has no code for %s", ir::info(alu.op).name.data());
    }
}

Value widen(Builder& b, Value x, ValueKind kind, unsigned bits) {
    if (!x || bits == 32 || kind == ValueKind::Uint)
        return x;
    return kind == ValueKind::Float ? b.half_to_float(x) : b.sar(b.shl(x, 32 - bits), 32 - bits);
}

Value narrow(Builder& b, Value x, ValueKind kind, unsigned bits) {
    if (bits == 32 || bits == 1)
        return x;
    return kind == ValueKind::Float ? b.float_to_half(x) : b.iand(x, b.imm(low_bits(bits)));
}

} // namespace

Value multiply_high(Builder& b, Value x, Value y, bool is_signed) {
    constexpr uint16_t kOddLanes = 0xaaaa;
    const auto odd_lanes = [&](Value vector) { return b.quad_swizzle(vector, 1, 1, 3, 3); };
    const auto product = [&](Value p, Value q) {
        return is_signed ? b.imul_even64(p, q) : b.umul_even64(p, q);
    };
    return b.blend(odd_lanes(product(x, y)), product(odd_lanes(x), odd_lanes(y)),
                   kOddLanes & low_bits(b.lanes()));
}

Lanes emit_alu(Builder& b, const Arithmetic& alu) {
    if (alu.op == Op::bcsel)
        return select_lanes(b, alu.sources[0].low, alu.sources[1], alu.sources[2]);
    if (alu.source_bits == 64 || alu.result_bits == 64)
        return emit_wide_alu(b, alu);
    if (alu.source_bits == 1)
        return {emit_boolean(b, alu)};
    const ir::OpInfo& info = ir::info(alu.op);
    const auto source = [&](unsigned index) {
        return widen(b, alu.sources[index].low, info.source_kind, alu.source_bits);
    };
    return {
        narrow(b, emit_widened(b, alu, source(0), source(1), source(2)), info.result_kind, alu.result_bits)};
}

} // namespace tepui::cpu::translation
