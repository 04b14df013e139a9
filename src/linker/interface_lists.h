#pragma once

#include "linker/program.h"
#include "linker/stage.h"

namespace tepui::linker {

// Lists the inputs of a program's first stage, less the attributes, and the outputs of its last. The stages
// are not yet prepared.
void list_inputs_and_outputs(const Stages& stages, Program& program);

} // namespace tepui::linker
