#pragma once

#include "gl/program/objects.h"

// Which programs a context runs.
namespace tepui::gl {

// The current program, or else the bound pipeline's for the stage. Null if that has no such shader.
Program* program_of_stage(const Context& context, ir::Stage stage);

// The application's programs for a draw. It throws if they come from a pipeline that is not valid.
StagePrograms graphics_programs(const Context& context);

// Throws while transform feedback records.
void check_programs_may_change(const Context& context);
// To be called when other programs come into use.
void note_new_programs(Context& context, linker::StageSet stages = linker::StageSet::all());

} // namespace tepui::gl
