#include "compiler/ir/rewrite.h"
#include "compiler/opt/passes.h"
#include "compiler/opt/speculation.h"

namespace tepui::compiler {

using namespace ir;

namespace {

bool is_invariant(const Instr* instr, const Construct* loop) {
    if (!can_speculate(instr))
        return false;
    for (unsigned index = 0; index < instr->source_count; ++index) {
        if (is_inside(instr->source(index), loop))
            return false;
    }
    return true;
}

// Inner loops first, so that a value can leave several. What a branch guards stays under it.
bool hoist_in_region(Region& region) {
    Construct* parent = region.parent;
    const bool repeats = parent && parent->op == Op::loop && count_jumps(parent, Op::continue_);
    bool changed = false;
    for (Instr* instr : region) {
        if (Construct* construct = instr->as<Construct>()) {
            for (Region& nested : construct->regions())
                changed |= hoist_in_region(nested);
        }
    }
    if (!repeats)
        return changed;
    for (Instr* instr : region) {
        if (is_invariant(instr, parent)) {
            move_instrs(instr, instr->next, parent);
            changed = true;
        }
    }
    return changed;
}

} // namespace

bool hoist_invariants(Shader& shader) {
    return hoist_in_region(shader.entry->body);
}

} // namespace tepui::compiler
