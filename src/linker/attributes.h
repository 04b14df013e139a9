#pragma once

#include "linker/link.h"

namespace tepui::linker {

// Gives each input of a prepared vertex shader its location, and lists it in the program.
void assign_attributes(ir::Shader& shader, const Options& options, Program& program);

} // namespace tepui::linker
