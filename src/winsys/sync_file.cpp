#include "winsys/sync_file.h"

#include "util/blocked_signals.h"
#include "winsys/deadline.h"

#include <cerrno>
#include <linux/dma-buf.h>
#include <poll.h>
#include <thread>
#include <xf86drm.h>

namespace tepui::winsys {

namespace {

File signalled_by_node(int node) {
    uint32_t handle = 0;
    int sync_file = -1;
    if (drmSyncobjCreate(node, DRM_SYNCOBJ_CREATE_SIGNALED, &handle) != 0)
        return {};
    drmSyncobjExportSyncFile(node, handle, &sync_file);
    drmSyncobjDestroy(node, handle);
    return File(sync_file);
}

// Nothing has used a new dma-buf, so its fences are all signalled.
File signalled_by_dma_buf(hal::Device& device) {
    const Ref<hal::Memory> memory = device.can_allocate_dma_bufs() ? device.allocate_dma_buf(1) : nullptr;
    dma_buf_export_sync_file request = {.flags = DMA_BUF_SYNC_READ, .fd = -1};
    if (memory)
        drmIoctl(File(memory->export_fd()).get(), DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &request);
    return File(request.fd);
}

} // namespace

bool wait_for_sync_file(int sync_file, uint64_t timeout_ns) {
    const Deadline deadline(timeout_ns);
    pollfd watched = {.fd = sync_file, .events = POLLIN};
    int ready = 0;
    do
        ready = poll(&watched, 1, deadline.left_ms());
    while (ready < 0 ? errno == EINTR : ready == 0 && deadline.left_ns() > 0);
    return ready != 0;
}

File signalled_sync_file(hal::Device& device) {
    return device.node_fd() >= 0 ? signalled_by_node(device.node_fd()) : signalled_by_dma_buf(device);
}

// The kernel signals every fence within seconds, so the thread need not be stopped.
Ref<hal::Timeline> follow_sync_file(hal::Device& device, File sync_file) {
    if (!sync_file || wait_for_sync_file(sync_file.get(), 0))
        return device.create_timeline(1);
    Ref<hal::Timeline> timeline = device.create_timeline(0);
    const BlockedSignals blocked;
    std::thread([timeline, file = std::move(sync_file)] {
        wait_for_sync_file(file.get(), hal::kForever);
        timeline->signal(1);
    }).detach();
    return timeline;
}

} // namespace tepui::winsys
