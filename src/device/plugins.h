#pragma once

#include "tepui/hal.h"

// Hardware drivers, which lie beside the core library as libtepui_NAME.so.
namespace tepui::device {

// The names of those that were built.
std::vector<std::string> list_plugins();

// Loads a driver and opens its GPU. Null, with the cause in `reason`, if either fails.
Ref<hal::Device> open_plugin(std::string_view name, std::string& reason);

} // namespace tepui::device
