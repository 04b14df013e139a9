#pragma once

#include <cstdarg>
#include <string>

namespace tepui {

[[gnu::format(printf, 1, 2)]] std::string strprintf(const char* format, ...);
[[gnu::format(printf, 1, 0)]] std::string vstrprintf(const char* format, va_list arguments);

// Writes "tepui: MESSAGE" and a newline to standard error.
[[gnu::format(printf, 1, 2)]] void log_message(const char* format, ...);

// For a broken invariant of our own. Bad input never leads here.
[[noreturn, gnu::format(printf, 1, 2)]] void internal_error(const char* format, ...);

} // namespace tepui
