#pragma once

#include "gl/program/linked_program.h"

namespace tepui::gl {

// GL_POINT, GL_LINE or GL_FILL, for what the last stage before rasterisation gives.
GLenum form_of_primitives(const Context& context, StagePrograms& programs);

// Fills the vertex and fragment stages, where they are empty, with an assembly program or with what the state
// of the fixed functions asks for. Returns what those do around the shaders.
linker::FixedOperations add_fixed_stages(Context& context, StagePrograms& programs);

// The same for a vertex stage that runs on the host, with no later stage.
linker::FixedOperations add_host_vertex_stage(Context& context, StagePrograms& programs,
                                              linker::HostOutputs outputs);

} // namespace tepui::gl
