#pragma once

#include "gl/dispatch/types.h"

#include <string>

// An entry point validates before it changes anything, and throws at the first fault. Its stub catches that,
// sets the error and returns zero. A message names the cause; the function's name is added to it.
namespace tepui::gl {

class Context;

struct Error {
    GLenum code;
    std::string message;
};

[[noreturn, gnu::cold, gnu::format(printf, 2, 3)]] void fail(GLenum code, const char* format, ...);
[[noreturn, gnu::cold, gnu::format(printf, 1, 2)]] void invalid_value(const char* format, ...);
[[noreturn, gnu::cold, gnu::format(printf, 1, 2)]] void invalid_operation(const char* format, ...);
// "GL_RED is not a valid target".
[[noreturn, gnu::cold]] void invalid_enum(const char* what, GLenum token);

inline void check_not_negative(const char* what, int64_t value) {
    if (value < 0)
        invalid_value("%s is negative (%jd)", what, value);
}

inline void check_index(const char* what, GLuint index, unsigned count) {
    if (index >= count)
        invalid_value("%s is %u, and must be below %u", what, index, count);
}

// Sets the error without throwing, for a function that returns something other than zero when it fails.
void report_error(Context& context, const Error& error) noexcept;
void report_error(Context& context, const char* function, const Error& error) noexcept;
// Reports the exception that is being handled. Any but an Error is GL_OUT_OF_MEMORY.
void report_exception(Context& context) noexcept;
// For a function that the dispatch table lacks.
[[noreturn]] void refuse_call(const Context& context);

// "GL_RED", or a hexadecimal number.
std::string token_name(GLenum token);

} // namespace tepui::gl
