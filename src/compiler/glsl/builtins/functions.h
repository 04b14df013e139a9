#pragma once

#include "compiler/glsl/sema/expressions.h"

// Built-in functions. The overloads of a name are made when it is called, and only those that could match.
namespace tepui::glsl {

constexpr unsigned kMaxBuiltinParameters = 5;

// What a built-in function's emitter works on. Arguments are already converted to the parameters' types.
struct BuiltinCall {
    Context& c;
    ir::Builder& b;
    const Function& function;
    std::array<Operand, kMaxBuiltinParameters> arguments;
    // Of the scalar and vector arguments. The emitter sets those of out parameters.
    std::array<ir::Value, kMaxBuiltinParameters> values{};
    Columns matrix;          // the result, if it is a matrix
    bool is_constant = true; // if its arguments are

    ir::Value operator[](unsigned index) const { return values[index]; }
    const Type* type(unsigned index) const { return function.parameters[index].type; }
};

// A list through Function::next_overload, or null.
const Function* builtin_overloads(Context& c, const Name& name, std::span<const Argument> arguments);
bool is_builtin_function(const Context& c, const Name& name);
// Fails, saying where it is available, if another dialect has the function.
void explain_missing_function(const Context& c, const Name& name);

} // namespace tepui::glsl
