#include "compiler/ir/rewrite.h"
#include "compiler/opt/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

void remove_results(Construct* branch) {
    remove_phis(branch, [](const Phi*) { return true; });
}

// `if (c) { jump } else { work }` becomes `if (c) { jump }; work`, the form that other passes look for.
bool lift_staying_region(Region& stays) {
    Construct* branch = stays.parent;
    if (stays.first == stays.last && branch->results.empty())
        return false;
    for (Phi* phi : branch->results)
        phi->replace_uses(stays.last->source(phi->index));
    remove_results(branch);
    move_instrs(stays.first, stays.last, branch->next);
    return true;
}

// Nothing after an if whose regions both jump away is reached, so one of them takes its place. A continue is
// chosen, as it belongs at the end of its loop.
void lift_one_exit(Builder& b, Construct* branch) {
    Region& lifted =
        branch->then_region().last->op == Op::continue_ ? branch->then_region() : branch->else_region();
    remove_after(branch);
    remove_results(branch);
    Jump* jump = last_jump(lifted);
    jump->unlink();
    branch->region->insert_before(nullptr, jump);
    move_instrs(lifted.first, nullptr, jump);
    close_region(b, lifted, Op::break_, branch);
}

bool simplify_if(Builder& b, Construct* branch) {
    if (Region* exit = exit_region(branch))
        return lift_staying_region(sibling(*exit));
    if (falls_through(branch->then_region()))
        return false;
    lift_one_exit(b, branch);
    return true;
}

// The region that an if is known to take, or null.
Region* known_region(Construct* construct) {
    if (construct->op != Op::if_)
        return nullptr;
    const Value condition = construct->source(0);
    if (constant_bits(condition) == 1)
        return &construct->then_region();
    return condition->op == Op::undef || constant_bits(condition) ? &construct->else_region() : nullptr;
}

bool runs_straight_through(Construct* loop) {
    return falls_through(loop->body()) && !loop->first_jump->next_to_target;
}

bool simplify_region(Builder& b, Region& region) {
    bool changed = false;
    for (Instr* instr = region.first; instr;) {
        Construct* construct = instr->as<Construct>();
        Instr* following = instr->next;
        if (Region* taken = construct ? known_region(construct) : nullptr) {
            Instr* previous = instr->previous;
            dissolve(*taken);
            following = previous ? previous->next : region.first;
            changed = true;
        } else if (construct) {
            for (Region& nested : construct->regions())
                changed |= simplify_region(b, nested);
            if (construct->op == Op::if_) {
                changed |= simplify_if(b, construct);
                following = construct->next;
            } else if (runs_straight_through(construct)) {
                dissolve(construct->body());
                changed = true;
            }
        }
        instr = following;
    }
    return changed;
}

} // namespace

bool simplify_control_flow(Shader& shader) {
    Builder b(shader, *shader.entry);
    return simplify_region(b, shader.entry->body);
}

} // namespace tepui::compiler
