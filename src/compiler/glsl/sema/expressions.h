#pragma once

#include "compiler/glsl/sema/operand.h"

// Each function checks one kind of expression and emits it.
namespace tepui::glsl {

// literals.cpp
Operand number_literal(Context& c, const Token& token);

// access.cpp
// The name's symbol, or null. Built-in ones are declared on first use.
Symbol* find_symbol(Context& c, Name& name);
Operand variable(Context& c, Name& name);
Operand place_of(Context& c, Symbol& symbol);
// An element, column or member.
Operand child(Context& c, const Operand& base, uint32_t index);
Operand subscript(Context& c, const Operand& base, const Operand& index);
// A member or a swizzle.
Operand field(Context& c, const Operand& base, const Name& name);
Operand length_method(Context& c, const Operand& base);

// operators.cpp
Operand unary(Context& c, TokenKind op, const Operand& operand);
// Not for && and ||, which branch.
Operand binary(Context& c, TokenKind op, const Operand& left, const Operand& right);
Operand assign(Context& c, const Operand& target, const Operand& value);
Operand increment(Context& c, TokenKind op, const Operand& target, bool gives_old_value);
ir::Value condition(Context& c, const Operand& operand, const char* what);
// Ends the `if` of a ?:, whose regions have computed the two operands.
Operand end_selection(Context& c, ir::Construct* branch, const Operand& selector, const Operand& if_true,
                      const Operand& if_false);

// constructors.cpp
Operand construct(Context& c, const Type* type, std::span<const Operand> arguments);
// From one operand for each element, column or member. An array may lack its sizes.
Operand construct_from_children(Context& c, const Type* type, std::span<const Operand> children);
// `type` with the array sizes that it lacks taken from `example`.
const Type* complete_sizes(const Type* type, const Type* example);

// calls.cpp
struct Argument {
    Operand target; // as written, for a parameter that is not `in`
    Operand value;  // as it was before later arguments ran
};
Operand call(Context& c, Name& name, std::span<const Argument> arguments);
Operand call_subroutine(Context& c, const Operand& uniform, std::span<const Argument> arguments);

} // namespace tepui::glsl
