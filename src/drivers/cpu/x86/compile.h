#pragma once

#include "drivers/cpu/machine_code.h"
#include "drivers/cpu/simd/builder.h"

namespace tepui::cpu::x86 {

// For 8 lanes it uses AVX2, FMA, F16C and BMI2; for 16, also AVX-512 F, BW, DQ and VL. This CPU need not have
// them.
MachineCode compile(const simd::Function& function);

} // namespace tepui::cpu::x86
