#pragma once

#include "compiler/glsl/sema/context.h"

namespace tepui::glsl {

// A member of gl_PerVertex is an output, and an element of gl_in or gl_out where a stage has those.
enum class VariableRole : uint8_t {
    Input,
    FlatInput,
    PatchInput,
    System,
    Derived, // the shader computes it when it starts
    Output,
    PatchOutput,
    PerVertex,
    Uniform
};

// What the source may change by declaring the variable again.
enum class Redeclaration : uint8_t {
    Nothing,
    Size,
    Interpolation,
    Conventions,
    Depth,
    Invariance,
    Coherence
};

struct VariableRow {
    std::string_view name;
    std::string_view type; // ends in "[]" if the shader gives the size, or in "[N]" if `length` does
    VariableRole role;
    Availability available;
    ir::Builtin builtin = ir::Builtin::None;
    Redeclaration change = Redeclaration::Nothing;
    int Limits::*length = nullptr;
    ir::Precision precision = ir::Precision::High;

    bool has_name(std::string_view wanted) const;
};

std::span<const VariableRow> variable_rows();
// These two give null if this dialect has none of the name.
const VariableRow* find_variable_row(const Context& c, std::string_view name);
const Type* find_builtin_struct(const Context& c, std::string_view name);
const Type* type_of(const Context& c, const VariableRow& row);

} // namespace tepui::glsl
