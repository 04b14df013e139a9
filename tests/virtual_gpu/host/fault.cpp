#include "virtual_gpu/host/fault.h"

#include "util/log.h"

namespace tepui::virtual_gpu {

void fault(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Fault broken{vstrprintf(format, arguments)};
    va_end(arguments);
    throw Fault(std::move(broken));
}

} // namespace tepui::virtual_gpu
