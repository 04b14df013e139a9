#include "drivers/vc4/compiler/emitter.h"

#include "util/bits.h"

namespace tepui::vc4 {

namespace {

constexpr unsigned kMultiplierBits = 24;
// -sin(2 pi u) is u (1/4 - u^2) times this polynomial in u^2, within 1e-5, and so is exact at its zeros.
constexpr float kSineCoefficients[] = {32.6180114f, -66.2410292f, 64.7928635f, -25.1321703f};

constexpr float kSrgbSlope = 12.92f, kSrgbOffset = 0.055f, kSrgbExponent = 2.4f, kSrgbLinearEnd = 0.0031308f;

bool is_small(const Operand& operand) {
    return operand.uniform_kind == UniformKind::Literal && small_immediate_code(operand.index);
}

} // namespace

// An instruction reads one uniform.
Op& Emitter::append(Op op) {
    auto& [a, b] = op.sources;
    if (a.is_uniform() && b.is_uniform() && a != b && !is_small(a) && !is_small(b))
        a = copy(a);
    return code.blocks.back().ops.emplace_back(op);
}

Op& Emitter::emit(AddOp op, Operand target, Operand a, Operand b) {
    return append({.add = op, .target = target, .sources = {a, b}});
}

Op& Emitter::emit(MulOp op, Operand target, Operand a, Operand b) {
    return append({.mul = op, .target = target, .sources = {a, b}});
}

Op& Emitter::move(Operand target, Operand source, Condition condition) {
    return append({AddOp::Or, MulOp::V8min, target, {source, source}, condition});
}

void Emitter::start_block() {
    code.blocks.emplace_back();
    flags_owner = nullptr;
}

Operand Emitter::select(Condition condition, Operand if_true, Operand if_false) {
    return move(copy(if_false), if_true, condition).target;
}

void Emitter::set_flags(AddOp op, Operand a, Operand b, Operand target) {
    emit(op, target, a, b).sets_flags = true;
    flags_owner = nullptr;
}

void Emitter::signal(Signal which) {
    append({.signal = which});
}

// File A gives a float only to an operation on floats.
Operand Emitter::color_channel(Operand word, unsigned byte) {
    const Operand channel = word.unpacked(Unpack{static_cast<uint32_t>(Unpack::Byte0) + byte});
    return word.is_variable() ? alu(AddOp::Fmax, channel) : copy(channel);
}

void Emitter::pack_color(Operand target, Pack bytes, Operand value) {
    move(target, value).pack = bytes;
}

Operand Emitter::special(Write function, Operand x) {
    move(port(function), x);
    return copy(accumulator(Mux::R4));
}

// This and the next refine the unit's estimate by a step of Newton's method.
Operand Emitter::reciprocal(Operand x) {
    const Operand estimate = special(Write::Reciprocal, x);
    return fmul(estimate, fsub(number(2), fmul(x, estimate)));
}

Operand Emitter::reciprocal_root(Operand x) {
    const Operand half = fmul(x, number(0.5f));
    const Operand estimate = special(Write::ReciprocalRoot, x);
    return fmul(estimate, fsub(number(1.5f), fmul(fmul(half, estimate), estimate)));
}

Operand Emitter::power(Operand base, Operand exponent) {
    return special(Write::Exp2, fmul(special(Write::Log2, base), exponent));
}

Operand Emitter::saturate(Operand x) {
    return alu(AddOp::Fmin, alu(AddOp::Fmax, x, number(0)), number(1));
}

Operand Emitter::truncate(Operand x) {
    return alu(AddOp::Itof, alu(AddOp::Ftoi, x));
}

Operand Emitter::floor(Operand x) {
    const Operand whole = truncate(x);
    set_flags(AddOp::Fsub, x, whole);
    emit(AddOp::Fsub, whole, whole, number(1)).condition = Condition::Negative;
    return whole;
}

Operand Emitter::ceil(Operand x) {
    const Operand whole = truncate(x);
    set_flags(AddOp::Fsub, whole, x);
    emit(AddOp::Fadd, whole, whole, number(1)).condition = Condition::Negative;
    return whole;
}

Operand Emitter::fract(Operand x) {
    const Operand rest = variable();
    set_flags(AddOp::Fsub, x, truncate(x), rest);
    emit(AddOp::Fadd, rest, rest, number(1)).condition = Condition::Negative;
    return rest;
}

Operand Emitter::sign(Operand x, bool is_float) {
    set_flags(is_float ? AddOp::Fmax : AddOp::Or, x, x);
    const Operand result = select(Condition::NotZero, is_float ? number(1) : literal(1), literal(0));
    return move(result, is_float ? number(-1) : literal(kTrue), Condition::Negative).target;
}

Operand Emitter::sine_of_turns(Operand turns) {
    const Operand u = fsub(fract(turns), number(0.5f));
    const Operand square = fmul(u, u);
    Operand sum = number(kSineCoefficients[0]);
    for (float coefficient : std::span(kSineCoefficients).subspan(1))
        sum = fadd(fmul(sum, square), number(coefficient));
    return fmul(fmul(u, fsub(number(0.25f), square)), sum);
}

Operand Emitter::multiply_integers(Operand a, Operand b) {
    const Operand width = literal(kMultiplierBits);
    Operand high = alu(MulOp::Mul24, alu(AddOp::Shr, a, width), b);
    if (b != literal(b.index & low_bits(kMultiplierBits)))
        high = alu(AddOp::Add, high, alu(MulOp::Mul24, alu(AddOp::Shr, b, width), a));
    const Operand shifted = alu(AddOp::Shl, high, width);
    return alu(AddOp::Add, alu(MulOp::Mul24, a, b), shifted);
}

// Exact for dividends up to 2^20, where these versions of GLSL need 2^16. The excess keeps a whole quotient
// from being rounded to just under itself.
Operand Emitter::divide_integers(Operand a, Operand b) {
    const Operand dividend = fmul(alu(AddOp::Itof, a), number(1 + 0x1p-21f));
    return alu(AddOp::Ftoi, fmul(dividend, reciprocal(alu(AddOp::Itof, b))));
}

Operand Emitter::derivative(Operand x, unsigned distance) {
    const Operand value = x.is_variable() ? x : copy(x);
    const auto rotated = [&](unsigned lanes) {
        Op& op = emit(MulOp::V8min, variable(), value, value);
        op.rotation = lanes;
        return op.target;
    };
    const Operand difference = fsub(rotated(kLanes - distance), value);
    const Operand previous = rotated(distance);
    set_flags(AddOp::And, port(Read::ElementOrQpu, File::A), literal(distance));
    emit(AddOp::Fsub, difference, value, previous).condition = Condition::NotZero;
    return difference;
}

Operand Emitter::encode_srgb(Operand x) {
    const Operand curve =
        fsub(fmul(power(x, number(1 / kSrgbExponent)), number(1 + kSrgbOffset)), number(kSrgbOffset));
    set_flags(AddOp::Fsub, x, number(kSrgbLinearEnd));
    return select(Condition::Negative, fmul(x, number(kSrgbSlope)), curve);
}

} // namespace tepui::vc4
