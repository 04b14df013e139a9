#pragma once

#include "gl/program/linked_program.h"

namespace tepui::gl {

// Fills the vertex and fragment stages, where they are empty, with what the state of the fixed functions asks
// for. Returns what those do around the shaders.
linker::FixedOperations add_fixed_stages(Context& context, StagePrograms& programs);

} // namespace tepui::gl
