#pragma once

#include "drivers/v3d/compiler/code.h"

namespace tepui::v3d {

// An instruction whose registers of the register file are still variables.
struct Slot {
    static constexpr unsigned kSignalWrite = 2;

    Instruction instruction;
    std::array<uint32_t, 2> read{kNoVariable, kNoVariable};                 // by port
    std::array<uint32_t, 3> written{kNoVariable, kNoVariable, kNoVariable}; // by Unit, and by the signal
    std::array<bool, 2> is_partial{};                                       // of the units' writes
    Operand uniform;                                                        // that it takes from the stream
    Peripherals peripherals;
    std::array<uint32_t, kAccumulators> holders{}; // what each holds after it; 0 for nothing that is needed
};

struct PackedCode {
    std::vector<std::vector<Slot>> blocks;
    uint32_t variable_count = 0; // with those that uniforms are loaded to
    bool never_switches = false;
};

// Each step goes in the earliest instruction that has room, at most `reach` before the last. A longer reach
// pairs more operations, and needs more registers.
PackedCode pack(const Code& code, unsigned reach);

// Gives the variables their registers, and fills the kernel's code and uniforms. If the registers are too
// few, it returns the variables that are best spilled.
std::vector<uint32_t> assemble(const Code& code, const PackedCode& packed, Kernel& kernel);

} // namespace tepui::v3d
