#pragma once

#include "compiler/ir/builder.h"

// The edits that passes are made of.
namespace tepui::ir {

// Visits the instructions of every function.
template <typename Visitor>
void for_each_instr(const Shader& shader, Visitor&& visit) {
    for (const auto& function : shader.functions)
        for_each_instr(function->body, visit);
}

// Moves the cursor before `instr`, to build what replaces it with its flags.
Builder& build_before(Builder& builder, Instr* instr);

// Calls `bool visit(Builder&, Instr*)` for every instruction, and says whether any call returned true. The
// visitor places the cursor itself, as most instructions do not interest it.
template <typename Visitor>
bool rewrite_instrs(Shader& shader, Visitor&& visit) {
    bool changed = false;
    for (const auto& function : shader.functions) {
        Builder builder(shader, *function);
        for_each_instr(function->body, [&](Instr* instr) { changed |= visit(builder, instr); });
    }
    return changed;
}

// Calls `visit` for every construct, after those inside it, and says whether any call returned true. It may
// remove the construct, or insert before it.
bool rewrite_constructs(Region& region, FunctionRef<bool(Construct*)> visit);

// Gives the uses of `instr` to `replacement`, and removes it.
void replace(Instr* instr, Value replacement);

// Moves the instructions from `first` up to `end` (null for all the rest) to stand before `position`.
void move_instrs(Instr* first, const Instr* end, Instr* position);

// Removes everything after `instr` in its region, which is then open.
void remove_after(Instr* instr);

// Puts a region's instructions in the place of its construct. Only the region's last instruction may jump to
// the construct, by a break; if it jumps elsewhere, what followed the construct goes.
void dissolve(Region& region);

// Removes the construct's phis that `is_removed` picks, in one sweep. Returns whether there were any.
bool remove_phis(Construct* construct, FunctionRef<bool(Phi*)> is_removed);

// Calls `visit(Use&)` for each source that a jump or the loop gives to the phi.
template <typename Visitor>
void for_each_incoming(const Phi* phi, Visitor&& visit) {
    if (phi->in_header)
        visit(phi->construct->sources[phi->index]);
    for (Jump* jump = phi->construct->first_jump; jump; jump = jump->next_to_target) {
        if ((jump->op == Op::continue_) == phi->in_header)
            visit(jump->sources[phi->index]);
    }
}

// What a source flows into: a phi if it is of a jump or a loop, else its own instruction.
Instr* receiver(const Use& use);

// Ends an open region with a jump that has no sources yet.
Jump* close_region(Builder& builder, Region& region, Op op, Construct* target);

// Gives a jump an undef for each phi of its target that it has no source for.
void pad_with_undefs(Builder& builder, Jump* jump);

// The jump that ends a closed region.
inline Jump* last_jump(const Region& region) {
    return static_cast<Jump*>(region.last);
}

// Whether the region ends by going on after its own construct.
inline bool falls_through(const Region& region) {
    return region.last->op == Op::break_ && last_jump(region)->target == region.parent;
}

// Of an if with one region that falls through and one that jumps away: the second. Otherwise null.
Region* exit_region(Instr* instr);

// The region of an if that is not this one.
Region& sibling(Region& region);

// The number of breaks, or of continues, that go to the construct.
unsigned count_jumps(const Construct* target, Op op);

// Whether the value is defined in the construct's regions or header, and so is not visible after it.
bool is_inside(const Instr* value, const Construct* construct);

// After variables changed mode: moves them between the shader's list and the locals (the entry function
// takes new ones), and gives each deref the mode of its variable.
void settle_variables(Shader& shader);

} // namespace tepui::ir
