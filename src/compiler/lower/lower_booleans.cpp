#include "compiler/analysis/number_kinds.h"
#include "compiler/ir/rewrite.h"
#include "compiler/lower/passes.h"

#include <algorithm>

// Booleans become 0.0 and 1.0. One bit is left only between a comparison or a load and what takes it
// directly: a b2f, or a condition. apply_algebra would undo this.
namespace tepui::compiler {

using namespace ir;

namespace {

constexpr unsigned kFloatBits = 32;

// Its sources are floats by now. Null for what is no logic.
Value build_logic(Builder& b, const Instr* instr) {
    const Value x = instr->source(0);
    const Value y = instr->source(instr->source_count - 1);
    switch (instr->op) {
    case Op::b2f: return x;
    case Op::b2i: return b.f2i(x);
    case Op::inot: return b.fsub(b.imm_float(1), x);
    case Op::iand: return b.fmin(x, y);
    case Op::ior: return b.fmax(x, y);
    case Op::ieq: return b.b2f(b.feq(x, y));
    case Op::ine:
    case Op::ixor: return b.b2f(b.fne(x, y));
    default: return nullptr;
    }
}

void widen(Builder& b, Instr* value) {
    if (Constant* constant = value->as<Constant>()) {
        for (uint64_t& bits : constant->bits)
            bits = float_to_bits(static_cast<double>(bits), kFloatBits);
    }
    switch (value->op) {
    case Op::constant:
    case Op::undef:
    case Op::vec:
    case Op::swizzle:
    case Op::phi:
    case Op::bcsel: value->bit_size = kFloatBits; break;
    default:
        b.move_after(value);
        const Value number = b.b2f(value);
        value->replace_uses(number);
        number->set_source(0, value);
    }
}

} // namespace

bool lower_booleans(Shader& shader) {
    std::vector<Instr*> values;
    std::vector<Instr*> logic;
    std::vector<Use*> conditions;
    const auto add_value = [&](Instr* value) {
        if (value->components && value->bit_size == 1)
            values.push_back(value);
    };
    for_each_instr(shader, [&](Instr* instr) {
        if (is_alu(instr->op) && instr->op != Op::bcsel && instr->source(0)->bit_size == 1)
            return logic.push_back(instr);
        add_value(instr);
        if (const Construct* construct = instr->as<Construct>()) {
            for (const std::span<Phi*> phis : {construct->header, construct->results})
                std::for_each(phis.begin(), phis.end(), add_value);
        }
        for (Use& use : std::span(instr->sources, instr->source_count)) {
            if (use.value->bit_size == 1 && !is_passed_on(use))
                conditions.push_back(&use);
        }
    });

    Builder b(shader, *shader.entry);
    for (Instr* value : values)
        widen(b, value);
    for (Instr* instr : logic)
        replace(instr, build_logic(build_before(b, instr), instr));
    for (Use* use : conditions) {
        b.move_before(use->user);
        use->set(use->value->op == Op::b2f ? use->value->source(0) : b.fne(use->value, b.imm_float(0)));
    }
    return !values.empty();
}

} // namespace tepui::compiler
