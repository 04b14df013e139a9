#pragma once

#include "gl/program/linked_program.h"
#include "linker/assemble.h"

// From linked programs to what draws take.
namespace tepui::gl {

void set_initial_values(UniformValues& values, const linker::Program& tables);

// Each program once, in the order of its stages.
std::vector<LinkedProgram*> distinct_programs(const StagePrograms& programs);

// The samplers of the programs, as if their slots were not moved.
std::vector<TextureSlot> list_samplers(const StagePrograms& programs);

// Returns the shaders that the driver would get, and fills in all of `executable` but the driver's program.
// On failure it returns none, with the cause in `log`.
std::vector<std::unique_ptr<ir::Shader>> combine(const Context& context, const StagePrograms& programs,
                                                 const linker::FixedOperations& operations,
                                                 Executable& executable, std::string& log);

// On failure it returns null, with the cause in `log`.
Ref<Executable> create_executable(const Context& context, const StagePrograms& programs,
                                  const linker::FixedOperations& operations, std::string& log);

} // namespace tepui::gl
