#pragma once

#include "drivers/cpu/simd/function.h"

namespace tepui::cpu::simd {

// Runs the function, at any width. `frame` has its frame_bytes, aligned to kFrameAlignment.
void interpret(const Function& function, const void* argument, std::byte* frame);

} // namespace tepui::cpu::simd
