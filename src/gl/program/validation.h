#pragma once

#include "gl/program/linked_program.h"

// OpenGL 4.6, section 11.1.3.11. These return why programs cannot run, or an empty string.
namespace tepui::gl {

std::string find_pipeline_fault(const Context& context, const StagePrograms& programs);
// It depends on the values of the uniforms.
std::string find_sampler_fault(const StagePrograms& programs);

} // namespace tepui::gl
