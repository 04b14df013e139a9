#include "util/log.h"

#include <cstdio>
#include <cstdlib>
#include <memory>

namespace tepui {

std::string vstrprintf(const char* format, va_list arguments) {
    char* text = nullptr;
    const int length = vasprintf(&text, format, arguments);
    if (length < 0)
        throw std::bad_alloc();
    const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
    return {text, static_cast<size_t>(length)};
}

std::string strprintf(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    std::string text = vstrprintf(format, arguments);
    va_end(arguments);
    return text;
}

void log_message(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    std::fprintf(stderr, "tepui: %s\n", vstrprintf(format, arguments).c_str());
    va_end(arguments);
}

void internal_error(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_message("internal error: %s", vstrprintf(format, arguments).c_str());
    va_end(arguments);
    std::abort();
}

} // namespace tepui
