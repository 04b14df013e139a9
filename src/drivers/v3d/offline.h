#pragma once

#include "tepui/program.h"

namespace tepui::v3d {

// For tepui-compile. Empty, with the cause in `error`, if the program exceeds the hardware.
std::vector<hal::Listing> compile_offline(hal::ProgramDesc desc, std::string& error);

} // namespace tepui::v3d
