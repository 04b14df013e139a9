#pragma once

#include "drivers/cpu/shader/context.h"

namespace tepui::cpu::translation {

// A subgroup is one vector of invocations. Helpers take part while they run.
Lanes emit_subgroup_op(Context& context, const ir::Intrinsic& instr);

} // namespace tepui::cpu::translation
