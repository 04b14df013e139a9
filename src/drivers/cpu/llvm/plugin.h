#pragma once

#include "drivers/cpu/machine_code.h"
#include "drivers/cpu/simd/function.h"

#include <optional>

namespace tepui::cpu {

// What libtepui_llvm.so exports.
struct LlvmPlugin {
    // Code for this process alone, which spills to the stack. Nothing, with the cause in `error`, if it is
    // too large. Any number of threads may call it.
    std::optional<MachineCode> (*compile)(const simd::Function& function, std::string& error);
};

} // namespace tepui::cpu
