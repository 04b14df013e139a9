#pragma once

#include "gl/program/linked_program.h"

namespace tepui::gl {

// As LinkedProgram::link, but the result may come from the cache on the disk. Only if it does not are the
// shaders' units needed.
Ref<LinkedProgram> link_cached(const Context& context, std::span<CompiledShader* const> shaders,
                               const linker::Options& options, std::string& log);

} // namespace tepui::gl
