#pragma once

#include "tepui/program.h"

namespace tepui::freedreno {

// For tepui-compile. Empty, with the cause in `error`, if the driver cannot run the program.
std::vector<hal::Listing> compile_offline(hal::ProgramDesc desc, std::string& error);

} // namespace tepui::freedreno
