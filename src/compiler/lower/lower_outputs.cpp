#include "compiler/analysis/derefs.h"

#include "compiler/lower/io_slots.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

void store_vector(Builder& b, const Variable& variable, Deref* vector) {
    std::optional<IoSlot> slot = io_slot(variable, vector);
    if (!slot)
        return;
    split_io_words(b, *vector->type, b.load(vector), [&](Value word) {
        const Immediates imm = {.location = slot->location(),
                                .component = slot->component(),
                                .blend_index = variable.blend_index};
        b.intrinsic(Op::store_output, {word}, imm);
        ++slot->index;
    });
}

// FragColor starts as the first attachment.
void fetch_vector(Builder& b, const Variable& variable, Deref* vector) {
    std::optional<IoSlot> slot = variable.builtin == Builtin::None ? io_slot(variable, vector) : IoSlot{};
    if (!slot)
        return;
    b.store(vector, join_io_words(b, *vector->type, [&] {
                const Immediates imm = {.location = slot->location(), .component = slot->component()};
                ++slot->index;
                return b.intrinsic(Op::load_attachment, {}, imm, 1);
            }));
}

// Components that are never written come out of vars_to_ssa as undef, and fold_constants drops their stores.
bool lower_some_outputs(Shader& shader, bool with_builtins) {
    std::vector<Variable*> outputs;
    for (const auto& variable : shader.variables) {
        if (variable->mode == Mode::shader_out && (with_builtins || variable->builtin == Builtin::None)) {
            variable->mode = Mode::function_temp;
            outputs.push_back(variable.get());
        }
    }
    if (outputs.empty())
        return false;
    settle_variables(shader);

    Builder start(shader, *shader.entry);
    start.move_to_start(shader.entry->body);
    for (Variable* output : outputs) {
        if (output->fetched)
            for_each_vector(start, start.deref(output),
                            [&](Deref* vector) { fetch_vector(start, *output, vector); });
    }

    const Op last_use = shader.stage == Stage::Geometry ? Op::emit_vertex : Op::return_;
    rewrite_instrs(shader, [&](Builder& b, Instr* instr) {
        if (instr->op != last_use)
            return false;
        b.move_before(instr);
        for (Variable* output : outputs)
            for_each_vector(b, b.deref(output), [&](Deref* vector) { store_vector(b, *output, vector); });
        return true;
    });
    for (Variable* output : outputs)
        *output = {.name = std::move(output->name), .type = output->type, .precision = output->precision};
    return true;
}

} // namespace

bool lower_varying_outputs(Shader& shader) {
    return lower_some_outputs(shader, false);
}

bool lower_outputs(Shader& shader) {
    return lower_some_outputs(shader, true);
}

} // namespace tepui::compiler
