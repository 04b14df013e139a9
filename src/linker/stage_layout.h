#pragma once

#include "linker/stage.h"

namespace tepui::linker {

// Merges the layout declarations of a stage's units, checks that the needed ones are there, and applies them
// to the joined shader.
void link_stage_layout(Stage& stage, std::span<const glsl::Unit* const> units, const glsl::Limits& limits);

} // namespace tepui::linker
