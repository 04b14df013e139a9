#pragma once

#include "compiler/ir/shader.h"

namespace tepui::ir {

// The text form of docs/ir.md. Values are numbered in order, so equal shaders give equal text.
std::string print(const Shader& shader);
std::string print(const Type& type);

// Reads and validates the text form. On failure it returns null, with "LINE:COLUMN: message" in `error`.
std::unique_ptr<Shader> parse(std::string_view text, std::string& error);

} // namespace tepui::ir
