#pragma once

#include "compiler/glsl/parse/keywords.h"
#include "compiler/glsl/sema/operand.h"

// Built-in variables, constants and structures. Each is declared when the source first names it.
namespace tepui::glsl {

// Null if this dialect has none of the name.
Symbol* declare_builtin(Context& c, Name& name);
// Fails, saying where it is available, if another dialect has the built-in.
void explain_missing_builtin(const Context& c, const Name& name);
Operand builtin_operand(Context& c, Symbol& symbol);
// The qualifiers with which the source may declare it again; none if it may not.
Keywords redeclarable_qualifiers(const Context& c, const Symbol& symbol);

// constants.cpp
Symbol* declare_builtin_constant(Context& c, Name& name);

} // namespace tepui::glsl
