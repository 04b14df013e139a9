#pragma once

#include "drivers/cpu/machine_code.h"

#include <optional>

namespace tepui::cpu::llvm {

// Lays out the one function of an ELF object after its constants, and resolves its references. LLVM's own
// loaders would make writable pages executable.
std::optional<MachineCode> link(std::span<const uint8_t> object, std::string& error);

} // namespace tepui::cpu::llvm
