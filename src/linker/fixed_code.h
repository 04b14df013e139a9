#pragma once

#include "linker/stage.h"

// The pieces of the code that stands in for fixed functions.
namespace tepui::linker {

const ir::Type* floats(unsigned components);

// The stage's variable of this name, which is added if the source does not use it.
ir::Variable* declare(Stage& stage, ir::Mode mode, const ir::Type* type, const char* name,
                      ir::Builtin builtin = ir::Builtin::None);
ir::Value load(ir::Builder& builder, ir::Variable* variable);

// Its x and y, whatever layout the shader gives gl_FragCoord.
ir::Value frag_coord(Stage& fragment, ir::Builder& builder);
// The outputs that are colours of floats, or arrays of them.
std::vector<ir::Variable*> float_colors(const Stage& fragment);

// Tests a bit of a pattern. Its bytes are floats, which a GPU with no integers and 16-bit floats can take
// apart.
void discard_unless_set(ir::Builder& b, ir::Value bytes, ir::Value bit);

} // namespace tepui::linker
