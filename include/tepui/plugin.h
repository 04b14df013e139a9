#pragma once

#include "tepui/hal.h"

namespace tepui::hal {

// What the hardware driver NAME, in libtepui_NAME.so, exports as `tepui_plugin`.
struct Plugin {
    const char* kernel_driver;
    // Takes an open render node of that driver. Null, with the cause in `error`, if it cannot drive the GPU.
    Ref<Device> (*open)(int node, std::string& error);
};

} // namespace tepui::hal

extern "C" const tepui::hal::Plugin tepui_plugin;
