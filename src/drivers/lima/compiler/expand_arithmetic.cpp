#include "compiler/ir/library.h"
#include "compiler/ir/rewrite.h"
#include "compiler/pass_table.h"
#include "drivers/lima/compiler/lowering.h"

#include <numbers>

namespace tepui::lima {

using namespace ir;

namespace {

constexpr double kTurnsPerRadian = std::numbers::inv_pi / 2;

Value reciprocal(Builder& b, Value x) {
    return b.fdiv(b.imm_float(1), x);
}

bool is_all(Value value, uint64_t bits) {
    for (unsigned lane = 0; lane < value->components; ++lane) {
        if (constant_bits(value, lane) != bits)
            return false;
    }
    return true;
}

bool is_float(const Instr* value) {
    for (const Use* use = value->first_use; use; use = use->next) {
        if (is_alu(use->user->op) && info(use->user->op).source_kind == ValueKind::Float)
            return true;
    }
    return is_alu(value->op) && info(value->op).result_kind == ValueKind::Float;
}

// Null for anything else.
Value expand_sign_bit(Builder& b, const Instr* instr) {
    constexpr uint64_t kSignBit = uint64_t{1} << 31;
    if (instr->op == Op::ilt && is_all(instr->source(1), 0) && is_float(instr->source(0)))
        return b.flt(instr->source(0), b.imm_float(0));
    for (unsigned side = 0; side < 2 && instr->op == Op::ior; ++side) {
        const Value magnitude = instr->source(side), sign = instr->source(1 - side);
        if (is_all(sign, kSignBit))
            return b.fneg(magnitude);
        for (unsigned mask = 0; mask < 2 && sign->op == Op::iand; ++mask) {
            if (!is_all(sign->source(mask), kSignBit))
                continue;
            const Value is_negative = b.b2f(b.flt(sign->source(1 - mask), b.imm_float(0)));
            return b.fmul(magnitude, b.fadd(b.fmul(is_negative, b.imm_float(-2)), b.imm_float(1)));
        }
    }
    return nullptr;
}

void rewrite_arithmetic(Shader& shader, Value (*rewrite)(Builder&, const Instr*)) {
    rewrite_instrs(shader, [=](Builder& b, Instr* instr) {
        const Value expanded = is_alu(instr->op) ? rewrite(build_before(b, instr), instr) : nullptr;
        if (expanded)
            replace(instr, expanded);
        return expanded != nullptr;
    });
}

// Folds the angle into a quarter turn either way, where the polynomial is within 2^-13.
Value sine(Builder& b, Value radians, double extra_turns) {
    const Value turns =
        b.fadd(b.fmul(radians, b.imm_float(kTurnsPerRadian)), b.imm_float(extra_turns + 0.25));
    const Value centered = b.fsub(b.fadd(turns, b.imm_float(-0.5)), b.ffloor(turns));
    const Value x = b.fsub(b.imm_float(0.25), b.fabs(centered));
    const Value square = b.fmul(x, x);
    const Value inner = b.fadd(b.fmul(square, b.imm_float(73.58552)), b.imm_float(-41.09527));
    return b.fmul(x, b.fadd(b.fmul(square, inner), b.imm_float(6.28128)));
}

Value expand_for_vertex(Builder& b, Op op, Value x) {
    switch (op) {
    case Op::fsat: return library::clamp(b, x, b.imm_float(0), b.imm_float(1));
    case Op::fceil: return b.fneg(b.ffloor(b.fneg(x)));
    case Op::ftrunc: return b.fmul(b.fsign(x), b.ffloor(b.fabs(x)));
    case Op::ffract: return b.fsub(x, b.ffloor(x));
    case Op::fsqrt: return reciprocal(b, b.frsq(x));
    case Op::fsin: return sine(b, x, 0);
    case Op::fcos: return sine(b, x, 0.25);
    default: return nullptr;
    }
}

Value expand_for_fragment(Builder& b, Op op, Value x) {
    switch (op) {
    case Op::fsign: return b.fsub(b.b2f(b.flt(b.imm_float(0), x)), b.b2f(b.flt(x, b.imm_float(0))));
    case Op::fsin: return b.fsin(b.fmul(x, b.imm_float(kTurnsPerRadian)));
    case Op::fcos: return b.fcos(b.fmul(x, b.imm_float(kTurnsPerRadian)));
    default: return nullptr;
    }
}

// Null for what the processor has.
Value expand(Builder& b, const Instr* instr) {
    const Value x = instr->source(0);
    const Value y = instr->source(instr->source_count - 1);
    switch (instr->op) {
    case Op::fdiv: return is_all(x, float_to_bits(1, x->bit_size)) ? nullptr : b.fmul(x, reciprocal(b, y));
    case Op::fpow: return b.fexp2(b.fmul(y, b.flog2(x)));
    case Op::ffma: return b.fadd(b.fmul(x, instr->source(1)), y);
    case Op::fround: return b.ffloor(b.fadd(x, b.imm_float(0.5)));
    default:
        return (b.shader.stage == Stage::Vertex ? expand_for_vertex : expand_for_fragment)(b, instr->op, x);
    }
}

} // namespace

void expand_sign_bits(Shader& shader) {
    rewrite_arithmetic(shader, expand_sign_bit);
    compiler::run_pass(shader, compiler::pass::remove_dead_code);
}

void expand_arithmetic(Shader& shader) {
    rewrite_arithmetic(shader, expand);
}

} // namespace tepui::lima
