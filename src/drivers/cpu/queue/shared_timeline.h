#pragma once

#include "drivers/cpu/queue/scheduler.h"

namespace tepui::cpu {

// As hal::Device::open_shared_timeline. Null if the descriptor is not a timeline's, or there is none to be
// had.
Ref<hal::Timeline> open_shared_timeline(Scheduler& scheduler, int fd);

} // namespace tepui::cpu
