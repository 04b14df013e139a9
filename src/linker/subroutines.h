#pragma once

#include "linker/link.h"
#include "linker/stage.h"

namespace tepui::linker {

// Numbers and lists a stage's subroutines and their uniforms, and defines the functions that call them. The
// uniforms get their values from the built-in uniform gl_SubroutinesN, where N is the ir::Stage, by location.
void link_subroutines(Stage& stage, const glsl::Limits& limits, Program& program);

} // namespace tepui::linker
