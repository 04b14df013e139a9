#pragma once

#include "compiler/glsl/interface.h"

// The rules for two declarations of one variable or block, in shaders of one stage or of two.
namespace tepui::linker {

struct Declaration {
    const ir::Variable& variable;
    bool implicitly_sized = false;
    const ir::Type* type = variable.type; // or that of one vertex
};

// Of an input or output block; built-ins count.
bool is_block_member(const ir::Variable& variable);

constexpr std::string_view kPerVertex = "gl_PerVertex";
// A member of gl_PerVertex that the shader uses as an input, or as an output; or null.
const ir::Variable* find_builtin_block_use(const ir::Shader& shader, ir::Mode mode);

// Apart from the precisions of struct members.
bool same_type(const ir::Type* first, const ir::Type* second);

// The type that both get: an array without a size takes the other's. Fails unless they are otherwise the
// same.
const ir::Type* common_type(Declaration first, Declaration second);

// These give `variable` the other's initialiser, or its location and binding. They fail if it has others.
void merge_initializer(ir::Variable& variable, const ir::Variable& other);
void merge_placement(ir::Variable& variable, const ir::Variable& other);

// Fails unless the blocks have members of the same names, in the same order.
void match_block_members(const glsl::Block& first, const glsl::Block& second);
// For blocks of one storage. Their variables are matched like any others.
void match_blocks_of_one_interface(const glsl::Block& first, const glsl::Block& second);

} // namespace tepui::linker
