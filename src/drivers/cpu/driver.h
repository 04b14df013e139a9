#pragma once

#include "tepui/hal.h"

namespace tepui::cpu {

// Whether this CPU has what generated code needs. If not, `reason` names what it lacks.
bool is_supported(std::string& reason);

Ref<hal::Device> open_device();

} // namespace tepui::cpu
