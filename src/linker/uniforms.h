#pragma once

#include "linker/link.h"
#include "linker/stage.h"

namespace tepui::linker {

// Checks that the stages declare each uniform alike, and gives every declaration its size and initialiser.
void match_uniforms(Stages& stages, Language language);

// Lists the active uniforms of prepared stages, and moves them into the default block and the texture slots.
void lay_out_uniforms(Stages& stages, const Options& options, Program& program);

} // namespace tepui::linker
