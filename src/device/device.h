#pragma once

#include "tepui/hal.h"

namespace tepui::device {

// A device that a driver can open. Listing and opening start no thread.
struct Adapter {
    std::string_view driver; // the name that TEPUI_DEVICE takes
    Ref<hal::Device> (*open)();
};

// The usable adapters, the default first. TEPUI_DEVICE narrows them to one. When there is none, the cause has
// been logged.
std::vector<Adapter> list_adapters();

// GL's device, or null: the first adapter's, or the CPU's under LIBGL_ALWAYS_SOFTWARE.
Ref<hal::Device> open_default();

} // namespace tepui::device
