#include "drivers/freedreno/compiler/lower_operations.h"

#include "compiler/backend/integer_arithmetic.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/rewrite.h"
#include "compiler/pass_table.h"

#include <numbers>

namespace tepui::freedreno {

using namespace ir;

namespace {

constexpr Op kLacking[] = {Op::udiv, Op::umod, Op::idiv, Op::irem, Op::umul_high, Op::imul_high};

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
    compiler::backend::expand_integer_arithmetic(shader, kLacking);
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
