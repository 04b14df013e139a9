#include "compiler/pipeline.h"

#include "compiler/analysis/shader_limits.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/text.h"
#include "compiler/opt/varyings.h"
#include "compiler/pass_table.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::compiler {

using namespace ir;
using namespace pass;

namespace {

using PassList = std::initializer_list<const Pass*>;

// Each level of nested loops takes about two rounds to unroll and fold.
constexpr unsigned kMaxRounds = 16;
constexpr unsigned kMaxAlgebraRounds = 3;

bool run(Shader& shader, PassList passes) {
    bool changed = false;
    for (const Pass* pass : passes)
        changed |= run_pass(shader, *pass);
    return changed;
}

bool has_constructs(const Shader& shader) {
    const Instr* instr = shader.entry->body.first;
    while (instr && !instr->as<Construct>())
        instr = instr->next;
    return instr;
}

bool has_loops(const Shader& shader) {
    bool found = false;
    for_each_instr(shader, [&](const Instr* instr) { found |= instr->op == Op::loop; });
    return found;
}

// A rule's result can be constant, or equal to another value, and so let another rule match.
void simplify_values(Shader& shader) {
    for (unsigned round = 0; round < kMaxAlgebraRounds; ++round) {
        run(shader, {&fold_constants, &number_values});
        if (!run(shader, {&apply_algebra}))
            break;
    }
    run(shader, {&remove_dead_code});
}

bool simplify_constructs(Shader& shader) {
    return has_constructs(shader) && run(shader, {&simplify_phis, &simplify_control_flow, &merge_exits,
                                                  &simplify_control_flow, &flatten_branches, &unroll_loops});
}

// Only locals and shared memory are worth the walks.
bool simplify_variables(Shader& shader) {
    return (!shader.entry->locals.empty() || shader.stage == Stage::Compute) &&
           run(shader, {&split_variables, &vars_to_ssa, &forward_array_copies, &forward_stores,
                        &remove_dead_variables});
}

// Callers may have added globals, copies and component accesses since prepare().
void promote_variables(Shader& shader) {
    run(shader, {&globals_to_locals, &lower_copies, &lower_vector_derefs, &split_variables, &vars_to_ssa});
}

void select_indirect_derefs(Shader& shader, bool has_scratch = true) {
    run(shader, {&promote_constant_arrays});
    if (run(shader, {has_scratch ? &lower_indirect_derefs : &lower_indirect_locals}))
        run(shader, {&remove_dead_code, &split_variables, &vars_to_ssa});
}

void remove_variables(Shader& shader, Modes modes, bool with_builtins) {
    // `scratch` says whether the variable stays.
    for (const auto& variable : shader.variables)
        variable->scratch =
            !modes.has(variable->mode) || (!with_builtins && variable->builtin != Builtin::None);
    for_each_instr(shader, [](const Instr* instr) {
        if (instr->op == Op::deref_var)
            instr->as<Deref>()->variable->scratch = true;
    });
    std::erase_if(shader.variables, [](const auto& variable) { return !variable->scratch; });
}

} // namespace

bool prepare(Shader& shader, std::string& error) {
    check_after(shader, "the front end");
    error = check_limits(shader);
    if (!error.empty())
        return false;
    run(shader, {&lower_initializers, &lower_returns, &inline_functions, &lower_exits});
    promote_variables(shader);
    run(shader, {&remove_dead_code, &propagate_invariance});
    return true;
}

void optimize(Shader& shader) {
    simplify_values(shader);
    for (unsigned round = 0; round < kMaxRounds; ++round) {
        const bool changed = simplify_variables(shader);
        if (!simplify_constructs(shader) && !changed)
            break;
        simplify_values(shader);
    }
}

void link_stages(Shader& producer, Shader* consumer) {
    // The inputs of the other stages are arrays by vertex, which load_input cannot name.
    if (consumer && consumer->stage != Stage::Fragment)
        return;
    run(producer, {&lower_varying_outputs});
    promote_variables(producer);
    optimize(producer);
    if (consumer) {
        promote_variables(*consumer);
        optimize(*consumer);
        select_indirect_derefs(*consumer);
        run(*consumer, {&lower_varying_inputs, &fold_constants, &remove_dead_code});
        remove_variables(*consumer, Mode::shader_in, false);
        if (propagate_varyings(producer, *consumer))
            optimize(*consumer);
    }
    pack_varyings(producer, consumer);
    run(producer, {&remove_dead_code});
    check_after(producer, "linking");
    if (consumer)
        check_after(*consumer, "linking");
}

void remove_unused_variables(Shader& shader, Modes modes) {
    remove_variables(shader, modes, true);
}

void lower_for_backend(Shader& shader, const BackendOptions& options) {
    run(shader, {&lower_outputs});
    promote_variables(shader);
    // Here it serves to make indices constant. Everything else can wait for the scalars.
    if (has_loops(shader) || !shader.entry->locals.empty())
        optimize(shader);
    else
        run(shader, {&fold_constants});
    select_indirect_derefs(shader, options.scratch);
    run(shader, {&lower_inputs, &lower_system_values, &lower_resources, &lower_subpass_loads, &lower_memory,
                 &share_reciprocals});
    if (options.scalar)
        run(shader, {&scalarize});
    run(shader, {&remove_dead_code});
    shader.entry->locals.clear();
    remove_unused_variables(shader, Modes::all());

    optimize(shader);
    bool changed = options.wide_multiply && run(shader, {&divide_by_constants});
    changed |= options.fuse_fma && run(shader, {&fuse_multiply_adds});
    changed |= options.narrow_mediump && run(shader, {&narrow_mediump});
    if (changed)
        run(shader, {&number_values, &remove_dead_code});
    run(shader, {&hoist_invariants});
}

void dump(const Shader& shader, const char* when) {
    if (debug(Debug::Ir))
        log_message("%s shader %s:\n%s", std::string(stage_name(shader.stage)).c_str(), when,
                    print(shader).c_str());
}

} // namespace tepui::compiler
