#include "compiler/analysis/derefs.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

// Past these, a gather from scratch memory is cheaper than the selects.
constexpr uint32_t kMaxSelectedScalars = 64;
constexpr uint32_t kMaxChoices = 16;
// No GPU without scratch memory has the registers for more.
constexpr uint32_t kMaxScalarsWithoutScratch = 256;

// The number of vectors that a deref may name.
uint64_t count_choices(const Deref* deref) {
    uint64_t choices = 1;
    for (; deref->parent(); deref = deref->parent())
        choices *= child_index(deref) ? 1 : deref->parent()->type->length;
    return choices;
}

// Sets each local's `scratch` to whether it is small enough.
void mark_small_locals(Shader& shader) {
    for (const auto& local : shader.entry->locals)
        local->scratch = local->type->scalar_count() <= kMaxSelectedScalars;
    for_each_instr(shader, [](const Instr* instr) {
        if (Variable* local = accessed_local(instr))
            local->scratch &= count_choices(accessed_deref(instr)) <= kMaxChoices;
    });
}

// Calls `visit` with each direct deref that `deref` may name, and the condition on which it does.
void for_each_choice(Builder& b, Deref* deref, FunctionRef<void(Deref*, Value)> visit) {
    if (is_direct(deref))
        return visit(deref, nullptr);
    for_each_choice(b, deref->parent(), [&](Deref* parent, Value reached) {
        if (const auto index = child_index(deref))
            return visit(b.deref_child(parent, *index), reached);
        for (uint32_t element = 0; element < parent->type->length; ++element) {
            const Value index = b.imm(element);
            const Value is_chosen = b.ieq(deref->source(1), index);
            const Value condition = reached ? b.iand(reached, is_chosen) : is_chosen;
            visit(b.deref_array(parent, index), condition);
        }
    });
}

// An index out of range writes nothing.
void select_store(Builder& b, Intrinsic* store) {
    for_each_choice(b, accessed_deref(store), [&](Deref* choice, Value condition) {
        b.store(choice, b.bcsel(condition, store->source(1), b.load(choice)), store->imm.write_mask);
    });
    store->remove();
}

// An index out of range reads the first element.
void select_load(Builder& b, Intrinsic* load) {
    Value result = nullptr;
    for_each_choice(b, accessed_deref(load), [&](Deref* choice, Value condition) {
        const Value value = repeat_access(b, load, choice);
        result = result ? b.bcsel(condition, value, result) : value;
    });
    replace(load, result ? result : b.zero(load->components, load->bit_size));
}

// Of inputs, and of the locals whose `scratch` is set.
bool select_accesses(Shader& shader) {
    return rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        const Deref* deref = accessed_deref(instr);
        const Variable* local = accessed_local(instr);
        if (!deref || !(local ? local->scratch : deref->mode == Mode::shader_in) || is_direct(deref))
            return false;
        const auto select = instr->op == Op::store_deref ? select_store : select_load;
        select(build_before(b, instr), instr->as<Intrinsic>());
        return true;
    });
}

} // namespace

bool lower_indirect_derefs(Shader& shader) {
    if (!shader.entry->locals.empty())
        mark_small_locals(shader);
    return select_accesses(shader);
}

bool lower_indirect_locals(Shader& shader) {
    for (const auto& local : shader.entry->locals)
        local->scratch = local->type->scalar_count() <= kMaxScalarsWithoutScratch;
    return select_accesses(shader);
}

} // namespace tepui::compiler
