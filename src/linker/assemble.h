#pragma once

#include "linker/fixed_operations.h"
#include "linker/link.h"

namespace tepui::linker {

// Where a program's default block and slots start among those of all programs that run together.
struct Placement {
    uint32_t first_word = 0;
    std::array<uint32_t, kResourceKindCount> first_slots{};
};

// The stages of one or more programs, as the driver takes them.
struct Pipeline {
    std::vector<std::unique_ptr<ir::Shader>> shaders;
    Program fixed_state;               // the tables of the uniforms that the fixed operations read
    std::vector<Placement> placements; // for each program, and then for `fixed_state`
};

// Copies the programs' shaders, which must come in the order of their stages, adds the fixed operations, and
// connects each stage to the next. On failure it returns nothing, with the cause in `log`.
std::optional<Pipeline> assemble(std::span<const Program* const> programs, const FixedOperations& operations,
                                 const Limits& limits, std::string& log);

} // namespace tepui::linker
