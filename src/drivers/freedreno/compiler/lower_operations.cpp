#include "drivers/freedreno/compiler/lower_operations.h"

#include "compiler/backend/integer_arithmetic.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/rewrite.h"
#include "compiler/lower/lookups.h"
#include "compiler/lower/texture_state.h"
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

// Shaders cannot read a sampler's bias, so the least level is compared without it.
bool lower_lookup(Builder& b, ImageOp& lookup, std::span<const ClampedSlot> clamped_slots) {
    const bool has_least_level = lookup.get(ImageSource::MinLod);
    if (has_least_level)
        compiler::fold_into_level(b, lookup, b.imm_float(0));
    const std::optional<uint32_t> slot = compiler::texture_slot(lookup);
    const auto clamped =
        std::ranges::find_if(clamped_slots, [&](ClampedSlot each) { return each.slot == slot; });
    if (clamped != clamped_slots.end())
        compiler::clamp_coordinates(b, lookup, clamped->axes);
    return has_least_level || clamped != clamped_slots.end();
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

void lower_operations(Shader& shader, std::span<const ClampedSlot> clamped_slots) {
    const bool has_new_lookups = rewrite_instrs(shader, [&](Builder& b, Instr* instr) {
        return (instr->op == Op::tex_sample || instr->op == Op::tex_gather) &&
               lower_lookup(build_before(b, instr), *instr->as<ImageOp>(), clamped_slots);
    });
    if (has_new_lookups)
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
