#pragma once

#include "compiler/ir/variable.h"

// The rules for two declarations of one variable, in shaders of one stage or of two.
namespace tepui::linker {

struct Declaration {
    const ir::Variable& variable;
    bool implicitly_sized = false;
};

// The type that both get: an array without a size takes the other's. Fails unless the types are the same,
// the precisions of struct members aside.
const ir::Type* common_type(Declaration first, Declaration second);

// Gives `variable` the other's initialiser. Fails if it has a different one.
void merge_initializer(ir::Variable& variable, const ir::Variable& other);

} // namespace tepui::linker
