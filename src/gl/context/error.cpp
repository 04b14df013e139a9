#include "gl/command/stream.h"
#include "gl/context/context.h"
#include "gl/debug/output.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::gl {

#define THROW_FORMATTED(code, format)                                                                        \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    std::string message = vstrprintf(format, arguments);                                                     \
    va_end(arguments);                                                                                       \
    throw Error {                                                                                            \
        code, std::move(message)                                                                             \
    }

void fail(GLenum code, const char* format, ...) {
    THROW_FORMATTED(code, format);
}

void invalid_value(const char* format, ...) {
    THROW_FORMATTED(GL_INVALID_VALUE, format);
}

void invalid_operation(const char* format, ...) {
    THROW_FORMATTED(GL_INVALID_OPERATION, format);
}

void invalid_enum(const char* what, GLenum token) {
    fail(GL_INVALID_ENUM, "%s is not a valid %s", token_name(token).c_str(), what);
}

void report_error(Context& context, const char* function, const Error& error) noexcept {
    if (context.error == GL_NO_ERROR && (!context.options.no_error || error.code == GL_OUT_OF_MEMORY))
        context.error = error.code;
    if (!debug(Debug::Errors) && !context.debug->enabled)
        return;
    try {
        std::string text =
            strprintf("%s in %s: %s", token_name(error.code).c_str(), function, error.message.c_str());
        if (debug(Debug::Errors))
            log_message("%s", text.c_str());
        send_debug_message(context, {.id = error.code, .text = std::move(text)});
    } catch (const std::bad_alloc&) {
        // The error is set; only its message is lost.
    }
}

void report_error(Context& context, const Error& error) noexcept {
    report_error(context, function_name(context.running), error);
}

void report_exception(Context& context) noexcept {
    try {
        throw;
    } catch (const Error& error) {
        report_error(context, error);
    } catch (...) {
        context.stream.abandon_batch();
        report_error(context, {GL_OUT_OF_MEMORY, "out of memory"});
    }
}

void refuse_call(const Context& context) {
    if (context.execute_table[context.running])
        invalid_operation("the function cannot be called between glBegin and glEnd");
    invalid_operation("the context's version and extensions do not have this function");
}

GLenum api::GetError(Context& context) {
    return std::exchange(context.error, GL_NO_ERROR);
}

GLenum api::GetGraphicsResetStatus(Context& context) {
    return context.options.lose_on_reset && context.stream.is_lost() ? GL_UNKNOWN_CONTEXT_RESET : GL_NO_ERROR;
}

} // namespace tepui::gl
