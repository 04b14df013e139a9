#pragma once

#include "compiler/glsl/parse/keywords.h"
#include "compiler/glsl/sema/operand.h"

// Built-in variables, constants and structures. Each is declared when the source first names it.
namespace tepui::glsl {

// Null if this dialect has none of the name.
Symbol* declare_builtin(Context& c, Name& name);
// The members of gl_in and gl_out get theirs only when they are used.
void create_builtin_variable(Context& c, Symbol& symbol);
// Leaves only these members in gl_PerVertex, and returns their symbols. `length` is that of its array, or 0.
std::vector<Symbol*> restrict_builtin_block(Context& c, Storage storage, std::span<Name* const> members,
                                            uint32_t length);
// Fails, saying where it is available, if another dialect has the built-in.
void explain_missing_builtin(const Context& c, const Name& name);
Operand builtin_operand(Context& c, Symbol& symbol);
// The qualifiers with which the source may declare it again; none if it may not.
Keywords redeclarable_qualifiers(const Context& c, const Symbol& symbol);

// constants.cpp
Symbol* declare_builtin_constant(Context& c, Name& name);

} // namespace tepui::glsl
