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

// What a branch guards stays under it.
bool hoist_from(Construct* loop) {
    if (!count_jumps(loop, Op::continue_))
        return false;
    bool changed = false;
    for (Instr* instr : loop->body()) {
        if (is_invariant(instr, loop)) {
            move_instrs(instr, instr->next, loop);
            changed = true;
        }
    }
    return changed;
}

} // namespace

bool hoist_invariants(Shader& shader) {
    return rewrite_constructs(shader.entry->body, [](Construct* loop) { return hoist_from(loop); });
}

} // namespace tepui::compiler
