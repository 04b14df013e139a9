#include "compiler/analysis/derefs.h"
#include "compiler/lower/passes.h"

#include <algorithm>

namespace tepui::compiler {

using namespace ir;

namespace {

// Rather than trace which branches and variables lead to an invariant output, all of them count.
bool is_root(const Instr* instr) {
    if (instr->op != Op::store_deref)
        return instr->op == Op::if_;
    const Deref* deref = accessed_deref(instr);
    return deref->mode == Mode::function_temp ||
           (deref->mode == Mode::shader_out && deref->root_variable()->invariant);
}

} // namespace

bool propagate_invariance(Shader& shader) {
    const auto is_invariant = [](const auto& variable) {
        return variable->mode == Mode::shader_out && variable->invariant;
    };
    if (std::ranges::none_of(shader.variables, is_invariant))
        return false;

    std::vector<bool> seen(shader.value_count);
    std::vector<Instr*> pending;
    const auto reach = [&](Instr* instr) {
        if (!seen[instr->id])
            pending.push_back(instr);
        seen[instr->id] = true;
    };
    std::vector<Instr*> output_stores;
    for_each_instr(shader, [&](Instr* instr) {
        if (is_root(instr))
            reach(instr);
        else if (instr->op == Op::store_deref && accessed_deref(instr)->mode == Mode::shader_out)
            output_stores.push_back(instr);
    });

    bool changed = false;
    while (!pending.empty()) {
        Instr* instr = pending.back();
        pending.pop_back();
        if (is_alu(instr->op))
            changed |= !std::exchange(instr->exact, true);
        if (const Phi* phi = instr->as<Phi>())
            for_each_incoming(phi, [&](const Use& use) { reach(use.value); });
        for (unsigned index = 0; index < instr->source_count; ++index)
            reach(instr->source(index));
        if (instr->op == Op::load_deref && accessed_deref(instr)->mode == Mode::shader_out)
            std::ranges::for_each(std::exchange(output_stores, {}), reach);
    }
    return changed;
}

} // namespace tepui::compiler
