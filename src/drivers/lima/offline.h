#pragma once

#include "tepui/program.h"

namespace tepui::lima {

// Compiles with no device, for textures that need no shader code. Empty, with the cause in `error`, if the
// shaders exceed the hardware.
std::vector<hal::Listing> compile_offline(hal::ProgramDesc desc, std::string& error);

} // namespace tepui::lima
