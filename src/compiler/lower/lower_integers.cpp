#include "compiler/analysis/number_kinds.h"
#include "compiler/ir/rewrite.h"
#include "compiler/lower/passes.h"

#include <algorithm>
#include <bit>

// Integers become the floats of the same value, so they do not wrap, and unsigned ones are below 2^31. What
// cannot take floats (loads, offsets, operations on bits) stays, between an f2i and an i2f. A driver folds
// the i2f of a uniform into its upload.
namespace tepui::compiler {

using namespace ir;

namespace {

struct Counterpart {
    Op integer;
    Op real;
};

constexpr Counterpart kCounterparts[] = {
    {Op::ieq, Op::feq},   {Op::ine, Op::fne},    {Op::ilt, Op::flt},   {Op::ige, Op::fge},
    {Op::ult, Op::flt},   {Op::uge, Op::fge},    {Op::ineg, Op::fneg}, {Op::iabs, Op::fabs},
    {Op::iadd, Op::fadd}, {Op::isub, Op::fsub},  {Op::imul, Op::fmul}, {Op::isign, Op::fsign},
    {Op::imin, Op::fmin}, {Op::imax, Op::fmax},  {Op::umax, Op::fmax}, {Op::f2i, Op::ftrunc},
    {Op::b2i, Op::b2f},   {Op::f2u, Op::ffloor},
};

const Counterpart* find_counterpart(Op op) {
    const auto* found = std::find_if(std::begin(kCounterparts), std::end(kCounterparts),
                                     [op](const Counterpart& entry) { return entry.integer == op; });
    return found == std::end(kCounterparts) ? nullptr : found;
}

bool is_low_mask(const Instr* value) {
    const Constant* mask = value->as<Constant>();
    return mask && std::all_of(mask->bits.begin(), mask->bits.end(), [](uint64_t bits) {
               return bits < INT32_MAX && std::has_single_bit(bits + 1);
           });
}

bool has_float_form(const Instr* instr) {
    if (!is_alu(instr->op) || (instr->source(0)->bit_size == 1 && instr->op != Op::b2i))
        return false;
    switch (instr->op) {
    case Op::i2f:
    case Op::u2f:
    case Op::umin:
    case Op::idiv:
    case Op::udiv:
    case Op::irem:
    case Op::umod: return true;
    case Op::ishl:
    case Op::ishr:
    case Op::ushr: return instr->source(1)->op == Op::constant;
    case Op::iand: return is_low_mask(instr->source(1));
    default: return find_counterpart(instr->op);
    }
}

// Half a unit away from zero, so that a reciprocal's rounding cannot make an exact quotient fall short.
Value quotient(Builder& b, Value x, Value y) {
    const Value minus_half = b.imm_float(-0.5);
    const Value half = b.fadd(b.b2f(b.fge(x, b.imm_float(0))), minus_half);
    return b.ftrunc(b.fdiv(b.fadd(x, half), y));
}

// Its sources are floats by now.
Value build_float_form(Builder& b, const Instr* instr) {
    const Value x = instr->source(0);
    const Value y = instr->source(instr->source_count - 1);
    switch (instr->op) {
    case Op::i2f:
    case Op::u2f: return x;
    // It bounds indices, which may be negative.
    case Op::umin: {
        const Value bound = b.fabs(y);
        return b.fmin(b.fabs(x), bound);
    }
    case Op::idiv:
    case Op::udiv: return quotient(b, x, y);
    case Op::irem:
    case Op::umod: return b.fsub(x, b.fmul(y, quotient(b, x, y)));
    case Op::ishl: return b.fmul(x, b.fexp2(y));
    case Op::ishr:
    case Op::ushr: return b.ffloor(b.fmul(x, b.fexp2(b.fneg(y))));
    case Op::iand: {
        const Value modulus = b.fadd(y, b.imm_float(1));
        return b.fmul(b.ffract(b.fdiv(x, modulus)), modulus);
    }
    default: {
        const Value sources[] = {x, y};
        return b.alu(find_counterpart(instr->op)->real, std::span(sources, instr->source_count));
    }
    }
}

// A constant is cloned for each use, since another may read the same bits as a float.
bool convert_sources(Builder& b, const NumberKinds& kinds, Instr* instr, bool becomes_float) {
    bool changed = false;
    for (Use& use : std::span(instr->sources, instr->source_count)) {
        const bool wants_float = becomes_float || is_passed_on(use);
        if (!kinds.takes_integer(use) || wants_float != (use.value->op == Op::constant))
            continue;
        b.move_before(instr);
        use.set(wants_float ? b.i2f(use.value) : b.f2i(use.value));
        changed = true;
    }
    return changed;
}

void convert_result(Builder& b, Instr* instr) {
    b.move_after(instr);
    const Value converted = b.i2f(instr);
    instr->replace_uses(converted);
    converted->set_source(0, instr);
}

} // namespace

bool lower_integers(Shader& shader) {
    const NumberKinds kinds(shader);
    Builder b(shader, *shader.entry);
    std::vector<Instr*> instrs;
    for_each_instr(shader, [&](Instr* instr) { instrs.push_back(instr); });

    bool changed = false;
    std::vector<Instr*> arithmetic;
    std::vector<Instr*> producers;
    for (Instr* instr : instrs) {
        const bool becomes_float = has_float_form(instr);
        const bool passes_on = instr->op == Op::vec || instr->op == Op::swizzle || instr->op == Op::bcsel;
        if (becomes_float)
            arithmetic.push_back(instr);
        else if (kinds.is_integer(instr) && !passes_on)
            producers.push_back(instr);
        changed |= convert_sources(b, kinds, instr, becomes_float);
    }
    for (Instr* instr : producers)
        convert_result(b, instr);
    for (Instr* instr : arithmetic)
        replace(instr, build_float_form(build_before(b, instr), instr));
    return changed || !producers.empty() || !arithmetic.empty();
}

} // namespace tepui::compiler
