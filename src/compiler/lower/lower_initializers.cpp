#include "compiler/analysis/derefs.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

// Sets each variable's `scratch` to whether anything may write it.
void mark_written(Shader& shader) {
    for (const auto& variable : shader.variables)
        variable->scratch = false;
    for (const auto& function : shader.functions) {
        for (const auto& local : function->locals)
            local->scratch = false;
    }
    for_each_instr(shader, [](const Instr* instr) {
        const Deref* deref = instr->as<Deref>();
        if (instr->op == Op::deref_var && !deref->variable->initializer.empty())
            deref->variable->scratch |= may_be_written(deref);
    });
}

void store_initializer(Builder& b, Variable& variable) {
    std::span<const uint64_t> remaining = variable.initializer;
    for_each_vector(b, b.deref(&variable), [&](Deref* vector) {
        b.store(vector, b.constant(remaining.first(vector->type->components), vector->type->bit_size));
        remaining = remaining.subspan(vector->type->components);
    });
    variable.initializer.clear();
}

bool lower_variables(Shader& shader, Function& function,
                     std::span<const std::unique_ptr<Variable>> variables) {
    constexpr Modes kPrivate = {Mode::function_temp, Mode::shader_temp, Mode::shader_out};
    Builder b(shader, function);
    b.move_to_start(function.body);
    bool changed = false;
    for (const auto& variable : variables) {
        if (variable->initializer.empty() || !kPrivate.has(variable->mode))
            continue;
        changed = true;
        if (variable->scratch || variable->type->is_vector() || variable->mode == Mode::shader_out)
            store_initializer(b, *variable);
        else
            variable->mode = Mode::mem_constant;
    }
    return changed;
}

} // namespace

bool lower_initializers(Shader& shader) {
    mark_written(shader);
    bool changed = lower_variables(shader, *shader.entry, shader.variables);
    for (const auto& function : shader.functions)
        changed |= lower_variables(shader, *function, function->locals);
    if (changed)
        settle_variables(shader);
    return changed;
}

} // namespace tepui::compiler
