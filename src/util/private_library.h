#pragma once

#include <string>
#include <string_view>

namespace tepui {

// Loads libtepui_NAME.so from beside the core library, for good, and gives the address of a symbol in it.
// Null, with the cause in `reason`, if either fails.
const void* load_private_library(std::string_view name, const char* symbol, std::string& reason);

} // namespace tepui
