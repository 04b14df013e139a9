#pragma once

#include "tepui/hal.h"

namespace tepui::cpu {

// Whether code can be generated for this CPU. If not, `reason` names what is missing.
bool is_supported(std::string& reason);

Ref<hal::Device> open_device();

} // namespace tepui::cpu
