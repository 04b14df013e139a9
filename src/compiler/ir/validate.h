#pragma once

#include "compiler/ir/shader.h"

#include <optional>

namespace tepui::ir {

// Of constructs, and of types. Code that walks either may recurse.
constexpr unsigned kMaxNesting = 1024;

struct Violation {
    std::string message;
    const void* culprit = nullptr; // the instruction, variable or function; null for the shader as a whole
    const Function* function = nullptr;
};

// The first rule of the IR that the shader breaks. Whatever a builder made is safe to check.
std::optional<Violation> find_violation(const Shader& shader);

// The same as text, or an empty string.
std::string validate(const Shader& shader);

} // namespace tepui::ir
