#include "compiler/analysis/derefs.h"

#include <algorithm>

namespace tepui::compiler {

using namespace ir;

std::optional<uint32_t> child_index(const Deref* deref) {
    if (deref->op == Op::deref_member)
        return deref->index;
    const auto index = constant_bits(deref->source(1));
    if (!index)
        return std::nullopt;
    // An unsized array has length 0, which wraps around to no bound.
    return std::min<uint32_t>(*index, deref->parent()->type->length - 1);
}

bool is_direct(const Deref* deref) {
    for (; deref->parent(); deref = deref->parent()) {
        if (!child_index(deref))
            return false;
    }
    return true;
}

uint32_t position_in_variable(const Deref* deref, uint32_t (Type::*size)() const) {
    uint32_t position = 0;
    for (; const Deref* parent = deref->parent(); deref = parent) {
        const uint32_t index = *child_index(deref);
        if (deref->op == Op::deref_array) {
            position += index * (deref->type->*size)();
            continue;
        }
        for (const Member& member : std::span(parent->type->members).first(index))
            position += (member.type->*size)();
    }
    return position;
}

bool may_be_written(const Deref* deref) {
    for (const Use* use = deref->first_use; use; use = use->next) {
        const Instr* user = use->user;
        const bool is_read =
            user->op == Op::load_deref || (user->op == Op::copy_deref && use != user->sources);
        if (user->as<Deref>() ? may_be_written(user->as<Deref>()) : !is_read)
            return true;
    }
    return false;
}

void for_each_vector(Builder& builder, Deref* deref, FunctionRef<void(Deref*)> visit) {
    if (deref->type->is_vector())
        return visit(deref);
    for (uint32_t index = 0; index < deref->type->length; ++index)
        for_each_vector(builder, builder.deref_child(deref, index), visit);
}

Value repeat_access(Builder& builder, const Intrinsic* read, Deref* deref) {
    const Value sources[] = {deref, read->source(read->source_count - 1)};
    return builder.intrinsic(read->op, std::span(sources, read->source_count), read->imm,
                             deref->type->components, deref->type->bit_size);
}

size_t number_locals(Shader& shader) {
    uint32_t count = 0;
    for (const auto& local : shader.entry->locals)
        local->scratch = count++;
    return count;
}

Variable* accessed_local(const Instr* instr) {
    const Deref* deref = accessed_deref(instr);
    return deref && deref->mode == Mode::function_temp ? deref->root_variable() : nullptr;
}

} // namespace tepui::compiler
