#pragma once

#include "drivers/gles2_tier/renderer.h"
#include "drivers/lima/commands_table.h"
#include "drivers/lima/job_memory.h"
#include "drivers/lima/program.h"

namespace tepui::lima {

// For FragmentFrame. It draws nothing, and has the values that are known to work.
RenderState frame_render_state(JobMemory& memory, const FragmentBinary& shader);

// Runs the shader, and writes its colour with no test and no blending.
RenderState plain_render_state(JobMemory& memory, const FragmentBinary& shader);

// Adds the tests and the blending of a draw. The shader and the primitive are set already.
void add_fixed_functions(RenderState& out, const gles2_tier::State& state, bool discards,
                         bool target_has_alpha);

// Makes the shader's result the depth and stencil of the tile, and not its colour.
void write_depth_stencil_bytes(RenderState& out);

} // namespace tepui::lima
