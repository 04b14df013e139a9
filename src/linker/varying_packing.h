#pragma once

#include "linker/program.h"
#include "linker/stage.h"

namespace tepui::linker {

// Gives the varyings between two prepared stages their locations, within `rows`, and the producer its
// ir::Shader::captures. Outputs that nothing reads become temporaries. The consumer may be null.
void pack_varyings(Stage& producer, Stage* consumer, std::span<const CapturedRange> captures, uint32_t rows);

} // namespace tepui::linker
