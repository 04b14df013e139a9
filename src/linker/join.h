#pragma once

#include "linker/stage.h"

namespace tepui::linker {

// Copies the units of a stage into one shader, in which globals, blocks and functions of one name are one.
// Its entry runs the initialisers of globals, and then main.
Stage join_units(std::span<const glsl::Unit* const> units);

} // namespace tepui::linker
