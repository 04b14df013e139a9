#pragma once

#include "tepui/hal.h"
#include "util/file.h"

namespace tepui::winsys {

// Whether it was signalled in time.
bool wait_for_sync_file(int sync_file, uint64_t timeout_ns);

// One that is signalled already. None unless the device has a render node, or can allocate dma-bufs.
File signalled_sync_file(hal::Device& device);

// A timeline that goes from 0 to 1 when the sync file is signalled.
Ref<hal::Timeline> follow_sync_file(hal::Device& device, File sync_file);

} // namespace tepui::winsys
