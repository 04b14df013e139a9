#pragma once

#include "compiler/ir/rewrite.h"

namespace tepui::compiler {

// The deref that is an instruction's first source, if it is a load, a store or an interpolation. Else null.
inline ir::Deref* accessed_deref(const ir::Instr* instr) {
    const bool is_access = instr->op == ir::Op::load_deref || instr->op == ir::Op::store_deref ||
                           instr->op == ir::Op::interpolate_deref;
    return is_access ? static_cast<ir::Deref*>(instr->source(0)) : nullptr;
}

inline bool is_whole_store(const ir::Instr* instr) {
    return instr->op == ir::Op::store_deref &&
           instr->as<ir::Intrinsic>()->imm.write_mask == (1u << instr->source(1)->components) - 1;
}

// The member or element that a step picks, if that is a constant. One out of range becomes the last.
std::optional<uint32_t> child_index(const ir::Deref* deref);

// Whether every index in the chain is a constant.
bool is_direct(const ir::Deref* deref);

// The position of a direct deref in its variable, as the sum of `size` over all that comes before it.
uint32_t position_in_variable(const ir::Deref* deref, uint32_t (ir::Type::*size)() const);

// Whether the deref, or one made from it, is used for anything but reading.
bool may_be_written(const ir::Deref* deref);

// Calls `visit` with a new deref for each vector in an aggregate, in declaration order.
void for_each_vector(ir::Builder& builder, ir::Deref* deref, FunctionRef<void(ir::Deref*)> visit);

// Builds a load or an interpolation like `read`, of another deref.
ir::Value repeat_access(ir::Builder& builder, const ir::Intrinsic* read, ir::Deref* deref);

// Numbers the entry function's locals in their `scratch`, for side tables, and returns how many there are.
size_t number_locals(ir::Shader& shader);

// The variable of a load or store of a local, or null.
ir::Variable* accessed_local(const ir::Instr* instr);

} // namespace tepui::compiler
