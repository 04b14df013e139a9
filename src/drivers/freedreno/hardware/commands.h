#pragma once

#include "drivers/freedreno/hardware/registers.h"
#include "util/function_ref.h"

namespace tepui::freedreno {

// Finds the words that a call or a state group names. Empty if it cannot.
using FindWords = FunctionRef<std::span<const uint32_t>(uint64_t address, uint32_t count)>;

// A line for each register and command. What they call is indented, the first time.
std::string describe_commands(std::span<const uint32_t> words, FindWords find);

} // namespace tepui::freedreno
