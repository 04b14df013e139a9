#pragma once

#include "drivers/freedreno/compiler/compile.h"

namespace tepui::freedreno {

// Rewrites what ir3 lacks in terms of what it has: divisions, wide products, powers, and a lookup's
// least level. Angles are brought into the range that the hardware takes.
void lower_operations(ir::Shader& shader, std::span<const ClampedSlot> clamped_slots);

} // namespace tepui::freedreno
