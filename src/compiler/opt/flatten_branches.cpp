#include "compiler/ir/rewrite.h"
#include "compiler/opt/passes.h"
#include "compiler/opt/speculation.h"

namespace tepui::compiler {

using namespace ir;

namespace {

// In scalar additions: about what testing a mask and branching on it costs.
constexpr unsigned kMaxCost = 16;
constexpr unsigned kSlowCost = 10;

bool is_discard(const Instr* instr) {
    return instr->op == Op::terminate || instr->op == Op::demote;
}

unsigned cost(const Instr* instr) {
    if (!can_speculate(instr))
        return is_discard(instr) ? 1 : kMaxCost + 1;
    switch (instr->op) {
    case Op::load_deref:
    case Op::load_memory:
    case Op::load_input: return instr->components;
    case Op::fdiv:
    case Op::fsqrt:
    case Op::idiv:
    case Op::irem:
    case Op::udiv:
    case Op::umod: return kSlowCost * instr->components;
    default:
        if (!is_alu(instr->op))
            return 0;
        return (info(instr->op).algebra == Algebra::Approximate ? kSlowCost : 1) * instr->components;
    }
}

bool is_short(const Construct* branch) {
    unsigned total = 0;
    for (const Region& region : branch->regions()) {
        if (!falls_through(region))
            return false;
        for (const Instr* instr = region.first; instr != region.last && total <= kMaxCost;
             instr = instr->next)
            total += cost(instr);
    }
    return total <= kMaxCost;
}

void flatten(Builder& b, Construct* branch) {
    const Value condition = branch->source(0);
    for (Region& region : branch->regions()) {
        for (Instr* instr : region) {
            if (!is_discard(instr))
                continue;
            b.move_before(instr);
            const Value taken = &region == &branch->then_region() ? condition : b.inot(condition);
            instr->set_source(0, b.iand(taken, instr->source(0)));
        }
        move_instrs(region.first, region.last, branch);
    }
    b.move_before(branch);
    for (Phi* phi : branch->results) {
        phi->replace_uses(b.bcsel(condition, branch->then_region().last->source(phi->index),
                                  branch->else_region().last->source(phi->index)));
    }
    branch->remove();
}

} // namespace

bool flatten_branches(Shader& shader) {
    Builder b(shader, *shader.entry);
    return rewrite_constructs(shader.entry->body, [&](Construct* construct) {
        if (construct->op != Op::if_ || !is_short(construct))
            return false;
        flatten(b, construct);
        return true;
    });
}

} // namespace tepui::compiler
