#pragma once

#include <string>

namespace tepui::virtual_gpu {

// A broken rule of the kernel or the hardware, or something that the model does not know. It ends the
// program that submitted the work.
struct Fault {
    std::string reason;
};

[[noreturn, gnu::format(printf, 1, 2)]] void fault(const char* format, ...);

// An ioctl's failure that a correct driver may meet, such as ENOMEM or ETIME.
struct Refusal {
    int error;
};

} // namespace tepui::virtual_gpu
