#pragma once

#include <string>

namespace tepui::linker {

// Thrown at the first broken rule, and caught by link().
struct LinkError {
    std::string message;
};

[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char* format, ...);

} // namespace tepui::linker
