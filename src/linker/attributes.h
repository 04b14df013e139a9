#pragma once

#include "linker/link.h"
#include "linker/stage.h"

namespace tepui::linker {

// Gives each input of a prepared vertex shader its location, and lists it in the program.
void assign_attributes(Stage& vertex, Language language, const Options& options, const glsl::Limits& limits,
                       Program& program);

} // namespace tepui::linker
