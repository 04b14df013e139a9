#pragma once

#include "compiler/glsl/preprocess/token.h"

namespace tepui::glsl {

// Evaluates the integer expression of an #if or #line, after macro expansion, and moves `next` past it. A
// Newline or End token must follow. An identifier counts as 0 if `allows_identifiers`, and is an error if
// not.
int64_t evaluate_directive_expression(const Token*& next, bool allows_identifiers);

} // namespace tepui::glsl
