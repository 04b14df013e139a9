#pragma once

#include "linker/link.h"
#include "linker/stage.h"

namespace tepui::linker {

// Checks the interface between two stages that are not yet prepared, and gives it locations. Outputs that
// nothing can read become temporaries. A null stage is a fixed-function one.
void link_varyings(Stage* producer, Stage* consumer, Language language, const Options& options);

} // namespace tepui::linker
