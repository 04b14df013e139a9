// 64-bit integers. The SIMD IR has only 32-bit lanes, so they are computed a word at a time. What is rare,
// such as division, calls the IR's evaluator.
#include "drivers/cpu/shader/alu.h"

namespace tepui::cpu::translation {

namespace {

using ir::Op;
using simd::Builder;

// In the routine's frame. Values are a vector of low words, then one of high words.
struct Evaluation {
    using Words = uint32_t[2][simd::kMaxLanes];

    Words sources[3];
    Words result;
    uint32_t source_bits;
    uint32_t result_bits;
    uint32_t lanes;
};

void evaluate_lanes(Evaluation* job, uint64_t op) {
    for (unsigned lane = 0; lane < job->lanes; ++lane) {
        std::array<uint64_t, 3> sources;
        for (size_t index = 0; index < sources.size(); ++index)
            sources[index] = uint64_t{job->sources[index][1][lane]} << 32 | job->sources[index][0][lane];
        const uint64_t result =
            ir::evaluate(static_cast<Op>(op), sources, job->source_bits, job->result_bits);
        job->result[0][lane] = static_cast<uint32_t>(result);
        job->result[1][lane] = result >> 32;
    }
}

Lanes call_evaluator(Builder& b, const Arithmetic& alu) {
    constexpr int64_t kHigh = sizeof(Evaluation::Words) / 2;
    const Value job = b.frame(sizeof(Evaluation));
    int64_t offset = offsetof(Evaluation, sources);
    for (const Lanes& source : alu.sources) {
        b.store({job, offset}, source.low ? source.low : b.imm(0));
        b.store({job, offset + kHigh}, source.high ? source.high : b.imm(0));
        offset += sizeof(Evaluation::Words);
    }
    b.store_scalar({job, offsetof(Evaluation, source_bits)}, kWordBytes, b.scalar(alu.source_bits));
    b.store_scalar({job, offsetof(Evaluation, result_bits)}, kWordBytes, b.scalar(alu.result_bits));
    b.store_scalar({job, offsetof(Evaluation, lanes)}, kWordBytes, b.scalar(b.lanes()));
    b.call(b.scalar(reinterpret_cast<intptr_t>(&evaluate_lanes)), job,
           b.scalar(static_cast<int64_t>(alu.op)));
    const Value low = b.load({job, offsetof(Evaluation, result)}, simd::Load::Ordered);
    if (alu.result_bits == 1)
        return {b.ieq(low, b.imm(1))};
    return {low, alu.result_bits == 64
                     ? b.load({job, offsetof(Evaluation, result) + kHigh}, simd::Load::Ordered)
                     : Value()};
}

Lanes add(Builder& b, Lanes x, Lanes y) {
    const Value low = b.iadd(x.low, y.low);
    return {low, b.isub(b.iadd(x.high, y.high), b.mask_to_vector(b.ult(low, x.low)))};
}

Lanes subtract(Builder& b, Lanes x, Lanes y) {
    return {b.isub(x.low, y.low), b.iadd(b.isub(x.high, y.high), b.mask_to_vector(b.ult(x.low, y.low)))};
}

Lanes multiply(Builder& b, Lanes x, Lanes y) {
    const Value crossed = b.iadd(b.imul(x.low, y.high), b.imul(x.high, y.low));
    return {b.imul(x.low, y.low), b.iadd(multiply_high(b, x.low, y.low, false), crossed)};
}

Value equal(Builder& b, Lanes x, Lanes y) {
    return b.mask_and(b.ieq(x.low, y.low), b.ieq(x.high, y.high));
}

Value less(Builder& b, Op op, Lanes x, Lanes y) {
    const bool is_signed = ir::info(op).source_kind == ir::ValueKind::Int;
    const Value by_high = is_signed ? b.ilt(x.high, y.high) : b.ult(x.high, y.high);
    return b.mask_or(by_high, b.mask_and(b.ieq(x.high, y.high), b.ult(x.low, y.low)));
}

// A count that is negative or past 31 shifts everything out, so each term covers only its own range.
Lanes shift(Builder& b, Op op, Lanes x, Value count) {
    count = b.iand(count, b.imm(63));
    const Value rest = b.isub(b.imm(32), count);
    const Value excess = b.isub(count, b.imm(32));
    if (op == Op::ishl)
        return {b.shl(x.low, count),
                b.ior(b.ior(b.shl(x.high, count), b.shr(x.low, rest)), b.shl(x.low, excess))};
    const auto shift_high = [&](Value by) { return op == Op::ishr ? b.sar(x.high, by) : b.shr(x.high, by); };
    const Value within_word = b.ior(b.shr(x.low, count), b.shl(x.high, rest));
    return {b.select(b.ilt(count, b.imm(32)), within_word, shift_high(excess)), shift_high(count)};
}

Lanes absolute(Builder& b, Lanes x) {
    return select_lanes(b, b.sign_mask(x.high), subtract(b, constant_lanes(b, 0, 64), x), x);
}

Lanes sign(Builder& b, Lanes x) {
    const Value negative = b.sar(x.high, 31);
    return {b.ior(negative, b.umin(b.ior(x.low, x.high), b.imm(1))), negative};
}

Value count_or_find_bits(Builder& b, Op op, Lanes x) {
    const Value low = emit_alu(b, {op, 32, 32, {Lanes{x.low}}}).low;
    const Value high = emit_alu(b, {op, 32, 32, {Lanes{x.high}}}).low;
    if (op == Op::bit_count)
        return b.iadd(low, high);
    // A word without ones gives -1, which stays.
    const Value in_whole = b.ior(high, b.imm(32));
    return op == Op::find_lsb ? b.umin(low, in_whole) : b.imax(low, in_whole);
}

Lanes resize(Builder& b, const Arithmetic& alu) {
    if (alu.source_bits == alu.result_bits)
        return alu.sources[0];
    Arithmetic word = alu;
    (alu.source_bits == 64 ? word.source_bits : word.result_bits) = 32;
    const Value low = emit_alu(b, word).low;
    if (alu.result_bits < 64)
        return {low};
    return {low, alu.op == Op::i2i ? b.sar(low, 31) : b.imm(0)};
}

} // namespace

Lanes emit_wide_alu(Builder& b, const Arithmetic& alu) {
    const Lanes x = alu.sources[0];
    const Lanes y = alu.sources[1];
    switch (alu.op) {
    case Op::ieq: return {equal(b, x, y)};
    case Op::ine: return {b.mask_not(equal(b, x, y))};
    case Op::ilt:
    case Op::ult: return {less(b, alu.op, x, y)};
    case Op::ige:
    case Op::uge: return {b.mask_not(less(b, alu.op, x, y))};
    case Op::imin:
    case Op::umin: return select_lanes(b, less(b, alu.op, x, y), x, y);
    case Op::imax:
    case Op::umax: return select_lanes(b, less(b, alu.op, x, y), y, x);
    case Op::ineg: return subtract(b, constant_lanes(b, 0, 64), x);
    case Op::iadd: return add(b, x, y);
    case Op::isub: return subtract(b, x, y);
    case Op::imul: return multiply(b, x, y);
    case Op::inot: return {b.ixor(x.low, b.imm(-1)), b.ixor(x.high, b.imm(-1))};
    case Op::iand: return {b.iand(x.low, y.low), b.iand(x.high, y.high)};
    case Op::ior: return {b.ior(x.low, y.low), b.ior(x.high, y.high)};
    case Op::ixor: return {b.ixor(x.low, y.low), b.ixor(x.high, y.high)};
    case Op::ishl:
    case Op::ishr:
    case Op::ushr: return shift(b, alu.op, x, y.low);
    case Op::b2i:
    case Op::i2i:
    case Op::u2u: return resize(b, alu);
    case Op::iabs: return absolute(b, x);
    case Op::isign: return sign(b, x);
    case Op::bit_count:
    case Op::find_lsb:
    case Op::find_msb: return {count_or_find_bits(b, alu.op, x)};
    default: break;
    }
    const std::optional<Lanes> of_doubles = emit_double_alu(b, alu);
    return of_doubles ? *of_doubles : call_evaluator(b, alu);
}

} // namespace tepui::cpu::translation
