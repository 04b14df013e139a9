#include "drivers/freedreno/compiler/lower_operations.h"

#include "compiler/ir/builder.h"
#include "compiler/ir/rewrite.h"
#include "compiler/pass_table.h"

#include <numbers>

namespace tepui::freedreno {

using namespace ir;

namespace {

// Just under 2^32, so that a reciprocal that is a little too large still gives too small an estimate.
constexpr double kAlmostAllWords = 4294966272.0;

Value high_product(Builder& b, Value x, Value y) {
    const auto low = [&](Value value) { return b.iand(value, b.imm(0xffff)); };
    const auto high = [&](Value value) { return b.ushr(value, b.imm(16)); };
    const Value first = b.iadd(b.imul(high(x), low(y)), high(b.imul(low(x), low(y))));
    const Value second = b.iadd(b.imul(low(x), high(y)), low(first));
    return b.iadd(b.iadd(b.imul(high(x), high(y)), high(first)), high(second));
}

Value sign_mask(Builder& b, Value value) {
    return b.ishr(value, b.imm(31));
}

// A reciprocal in 32 fractional bits is refined once, and leaves the quotient at most two too small.
Value divide(Builder& b, Value x, Value y, bool wants_remainder) {
    Value inverse = b.f2u(b.fmul(b.fdiv(b.imm_float(1), b.u2f(y)), b.imm_float(kAlmostAllWords)));
    inverse = b.iadd(inverse, high_product(b, inverse, b.imul(b.ineg(y), inverse)));
    Value quotient = high_product(b, x, inverse);
    Value remainder = b.isub(x, b.imul(quotient, y));
    for (int turn = 0; turn < 2; ++turn) {
        const Value is_short = b.uge(remainder, y);
        quotient = b.iadd(quotient, b.b2i(is_short));
        remainder = b.bcsel(is_short, b.isub(remainder, y), remainder);
    }
    return b.bcsel(b.ine(y, b.imm(0)), wants_remainder ? remainder : quotient, y);
}

Value divide_signed(Builder& b, Value x, Value y, bool wants_remainder) {
    const Value sign = sign_mask(b, wants_remainder ? x : b.ixor(x, y));
    return b.isub(b.ixor(divide(b, b.iabs(x), b.iabs(y), wants_remainder), sign), sign);
}

// A half would lose too much of a large angle.
void reduce_angle(Builder& b, Instr* instr) {
    constexpr double kTurn = 2 * std::numbers::pi;
    const unsigned size = instr->bit_size;
    const Value angle = size == 32 ? instr->source(0) : b.convert(Op::f2f, instr->source(0), 32);
    const Value reduced = b.ffma(b.fround(b.fmul(angle, b.imm_float(1 / kTurn))), b.imm_float(-kTurn), angle);
    instr->set_source(0, size == 32 ? reduced : b.convert(Op::f2f, reduced, size));
}

Value power(Builder& b, Value x, Value y) {
    Value logarithm = b.flog2(b.fabs(x));
    // Zero times an infinite logarithm must be zero.
    if (!constant_bits(y))
        logarithm = b.fmax(logarithm, b.imm_float(x->bit_size == 32 ? -1e38 : -65504, x->bit_size));
    return b.fexp2(b.fmul(logarithm, y));
}

Value level_of_slopes(Builder& b, const ImageOp& op, ImageSources sources) {
    using enum ImageSource;
    const unsigned axes = op.image.shape.dimensions();
    const bool is_cube = op.image.shape.dim == Dim::Cube;
    sources[Lod] = b.imm(0);
    const Value size =
        b.u2f(b.image_op(Op::tex_size, op.image, sources, (is_cube ? 2 : axes) + op.image.shape.arrayed));
    Value longest = b.imm_float(0), major = b.imm_float(0);
    for (unsigned axis = 0; axis < axes; ++axis)
        major = b.fmax(major, b.fabs(b.channel(op.get(Coord), axis)));
    for (Value slope : {op.get(Ddx), op.get(Ddy)}) {
        Value squares = b.imm_float(0);
        for (unsigned axis = 0; axis < axes; ++axis) {
            const Value texels =
                is_cube ? b.fdiv(b.channel(size, 0), b.fadd(major, major)) : b.channel(size, axis);
            const Value step = b.fmul(b.channel(slope, axis), texels);
            squares = b.ffma(step, step, squares);
        }
        longest = b.fmax(longest, squares);
    }
    return b.fmul(b.flog2(longest), b.imm_float(0.5));
}

bool lower_least_level(Builder& b, Instr* instr) {
    using enum ImageSource;
    ImageOp* op = instr->as<ImageOp>();
    if (!op || !op->get(MinLod))
        return false;
    build_before(b, instr);
    ImageSources sources;
    sources[Image] = op->get(Image);
    Value level = op->get(Bias) ? op->get(Bias) : b.imm_float(0);
    if (op->get(Ddx)) {
        level = level_of_slopes(b, *op, sources);
    } else if (b.shader.stage == Stage::Fragment) {
        sources[Sampler] = op->get(Sampler);
        sources[Coord] = b.channels(op->get(Coord), 0, op->image.shape.dimensions());
        level = b.fadd(level, b.channel(b.image_op(Op::tex_query_lod, op->image, sources, 2), 1));
    }
    op->set(b.shader.arena, Lod, b.fmax(level, op->get(MinLod)));
    for (ImageSource used : {MinLod, Bias, Ddx, Ddy})
        op->set(b.shader.arena, used, nullptr);
    return true;
}

Value lowered(Builder& b, Instr* instr) {
    const auto x = [&] { return instr->source(0); };
    const auto y = [&] { return instr->source(1); };
    switch (instr->op) {
    case Op::udiv:
    case Op::umod: return divide(b, x(), y(), instr->op == Op::umod);
    case Op::idiv:
    case Op::irem: return divide_signed(b, x(), y(), instr->op == Op::irem);
    case Op::umul_high: return high_product(b, x(), y());
    case Op::imul_high:
        return b.isub(high_product(b, x(), y()),
                      b.iadd(b.iand(sign_mask(b, x()), y()), b.iand(sign_mask(b, y()), x())));
    case Op::isign: return b.imax(b.imin(x(), b.imm(1)), b.imm(~0u));
    case Op::ffract: return b.fsub(x(), b.ffloor(x()));
    case Op::fpow: return power(b, x(), y());
    case Op::fdiv: {
        const Value one = b.imm_float(1, instr->bit_size);
        return constant_bits(x()) == constant_bits(one) ? nullptr : b.fmul(x(), b.fdiv(one, y()));
    }
    case Op::fsin:
    case Op::fcos: reduce_angle(b, instr); return nullptr;
    default: return nullptr;
    }
}

} // namespace

void lower_operations(Shader& shader) {
    if (rewrite_instrs(shader, lower_least_level))
        compiler::run_pass(shader, compiler::pass::scalarize);
    rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        const Value value = is_alu(instr->op) ? lowered(build_before(b, instr), instr) : nullptr;
        if (value)
            replace(instr, value);
        return value != nullptr;
    });
    compiler::run_pass(shader, compiler::pass::number_values);
    compiler::run_pass(shader, compiler::pass::remove_dead_code);
}

} // namespace tepui::freedreno
