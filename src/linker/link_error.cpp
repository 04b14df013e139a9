#include "linker/link_error.h"

#include "util/float_mode.h"
#include "util/log.h"

namespace tepui::linker {

namespace {

struct LinkError {
    std::string message;
};

} // namespace

void fail(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    LinkError error = {vstrprintf(format, arguments)};
    va_end(arguments);
    throw error;
}

void check_limit(const std::string& user, uint64_t count, const char* what, uint64_t limit) {
    if (count > limit)
        fail("the %s uses %ju %s, and the limit is %ju", user.c_str(), count, what, limit);
}

bool attempt(FunctionRef<void()> steps, std::string& log) {
    const DefaultFloatMode float_mode;
    try {
        steps();
        return true;
    } catch (const LinkError& error) {
        log += "error: " + error.message + "\n";
        return false;
    }
}

} // namespace tepui::linker
