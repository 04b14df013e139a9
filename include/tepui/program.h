#pragma once

#include "compiler/ir/shader.h"
#include "tepui/hal.h"

namespace tepui::hal {

// A compute shader; or, in the order of the pipeline, a vertex shader and any of the later stages, where a
// control shader needs an evaluation shader. Each has been through compiler::prepare, and its inputs and
// outputs match its neighbour's by location and component. Buffers and opaque variables have a set and
// binding, or ir::kSlotSet and their first slot. The driver links, lowers and optimises.
struct ProgramDesc {
    std::vector<std::unique_ptr<ir::Shader>> shaders;
    std::array<SetLayout, kMaxSets> sets;
    // A bit for each set whose descriptors may be unwritten, or change, until the shader reads them.
    uint8_t changing_sets = 0;
    uint8_t subgroup_size = 0; // that a compute shader needs; 0 leaves it to the driver
};

} // namespace tepui::hal
