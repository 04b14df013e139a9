#pragma once

#include "linker/program.h"

namespace tepui::gl {

class Context;

// Gives each subroutine uniform of the stages in use the first function that it may hold.
void reset_subroutines(Context& context, linker::StageSet stages);

} // namespace tepui::gl
