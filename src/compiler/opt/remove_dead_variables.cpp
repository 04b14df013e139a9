#include "compiler/analysis/derefs.h"
#include "compiler/opt/passes.h"

namespace tepui::compiler {

using namespace ir;

bool remove_dead_variables(Shader& shader) {
    Function& function = *shader.entry;
    if (function.locals.empty())
        return false;
    // `scratch` says whether anything but a store uses the variable.
    for (const auto& local : function.locals)
        local->scratch = false;
    const auto local_of = [](const Instr* instr) {
        const Deref* deref = instr->as<Deref>();
        return deref && deref->mode == Mode::function_temp ? deref->root_variable() : nullptr;
    };
    for_each_instr(function.body, [&](const Instr* instr) {
        Variable* local = local_of(instr);
        for (const Use* use = local ? instr->first_use : nullptr; use; use = use->next)
            local->scratch |= use->user->op != Op::store_deref && !use->user->as<Deref>();
    });
    for_each_instr(function.body, [&](Instr* instr) {
        const Variable* local = local_of(instr->op == Op::store_deref ? instr->source(0) : instr);
        if (local && !local->scratch)
            instr->remove();
    });
    return std::erase_if(function.locals, [](const auto& local) { return !local->scratch; });
}

} // namespace tepui::compiler
