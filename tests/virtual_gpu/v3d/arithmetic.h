#pragma once

#include "virtual_gpu/v3d/machine.h"

namespace tepui::virtual_gpu::videocore6 {

Lanes unpacked(const Lanes& value, Unpack unpack);
// Of an operation whose result depends on its sources alone.
Lanes compute(Opcode opcode, const Lanes& a, const Lanes& b);
// The lanes in which an operation's test holds.
LaneMask test(Opcode opcode, Test which, const Lanes& a, const Lanes& b, const Lanes& result);

} // namespace tepui::virtual_gpu::videocore6
