#pragma once

#include "linker/link.h"
#include "linker/stage.h"

namespace tepui::linker {

// Gives each colour output its location and index.
void assign_fragment_outputs(Stage& fragment, Language language, const Options& options,
                             const glsl::Limits& limits);

} // namespace tepui::linker
