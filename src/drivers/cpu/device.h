#pragma once

#include "tepui/hal.h"

namespace tepui::cpu {

// With the build of `wide_sources` that is linked beside it.
Ref<hal::Device> create_device();

// What libtepui_cpu_baseline.so exports.
using BaselinePlugin = decltype(&create_device);

} // namespace tepui::cpu
