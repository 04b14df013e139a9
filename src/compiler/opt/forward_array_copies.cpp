#include "compiler/analysis/derefs.h"
#include "compiler/opt/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

bool name_same_place(const Deref* a, const Deref* b) {
    for (; a->parent() && b->parent(); a = a->parent(), b = b->parent()) {
        if (child_index(a) != child_index(b))
            return false;
    }
    return !a->parent() && !b->parent() && a->variable == b->variable;
}

// If a store copies a part of something that cannot change to the same part of its variable: that something.
const Deref* copied_whole(const Intrinsic* store) {
    const Value value = store->source(1);
    if (value->op != Op::load_deref || value->effect() != Effect::Pure)
        return nullptr;
    const Deref* to = accessed_deref(store);
    const Deref* from = accessed_deref(value);
    if (!is_direct(to) || !is_direct(from) || !from->root_variable())
        return nullptr;
    for (; to->parent(); to = to->parent(), from = from->parent()) {
        if (!from->parent() || child_index(to) != child_index(from))
            return nullptr;
    }
    // Inputs cannot be indexed at run time any more cheaply than the copy can.
    constexpr Modes kIndexable = {Mode::uniform, Mode::mem_ubo, Mode::mem_push_const, Mode::mem_constant};
    return kIndexable.has(from->mode) && to->type->without_layout() == from->type->without_layout() ? from
                                                                                                    : nullptr;
}

struct Copy {
    const Deref* original = nullptr;
    bool differs = false;
};

Deref* rebuild(Builder& b, const Deref* direct) {
    const Deref* parent = direct->parent();
    return parent ? b.deref_child(rebuild(b, parent), *child_index(direct)) : b.deref(direct->variable);
}

// The same steps as `deref`, from the original instead of the copy.
Deref* rebase(Builder& b, const Deref* deref, const Deref* original) {
    if (!deref->parent())
        return rebuild(b, original);
    Deref* parent = rebase(b, deref->parent(), original);
    return deref->op == Op::deref_member ? b.deref_member(parent, deref->index)
                                         : b.deref_array(parent, deref->source(1));
}

} // namespace

// Where the stores stand does not matter, as a read before them was undefined. remove_dead_variables then
// takes the copy away.
bool forward_array_copies(Shader& shader) {
    std::vector<Copy> copies(number_locals(shader));
    if (copies.empty())
        return false;
    for_each_instr(shader, [&](const Instr* instr) {
        const Variable* local = instr->op == Op::store_deref ? accessed_local(instr) : nullptr;
        if (!local)
            return;
        Copy& copy = copies[local->scratch];
        const Deref* original = copied_whole(instr->as<Intrinsic>());
        copy.differs |= !original || (copy.original && !name_same_place(copy.original, original));
        copy.original = original;
    });
    return rewrite_instrs(shader, [&](Builder& b, Instr* instr) {
        const Variable* local = instr->op == Op::load_deref ? accessed_local(instr) : nullptr;
        if (!local || copies[local->scratch].differs || !copies[local->scratch].original)
            return false;
        b.move_before(instr);
        instr->set_source(0, rebase(b, accessed_deref(instr), copies[local->scratch].original));
        return true;
    });
}

} // namespace tepui::compiler
