#pragma once

#include "linker/link.h"
#include "linker/stage.h"

namespace tepui::linker {

// Works out what transform feedback records of the last stage before rasterisation, which may be null: what
// its xfb qualifiers say if it has any, or else the varyings that the application has named.
void link_captures(Stage* stage, const Options& options, const glsl::Limits& limits, Program& program);

} // namespace tepui::linker
