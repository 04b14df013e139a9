#include "drm/sync_object.h"

#include <cerrno>
#include <chrono>
#include <xf86drm.h>

namespace tepui::drm {

namespace {

constexpr uint64_t kLongestWaitNs = std::chrono::nanoseconds(std::chrono::minutes(1)).count();

} // namespace

Ref<SyncObject> SyncObject::create(Node& node, bool is_signalled) {
    uint32_t handle = 0;
    const int error = drmSyncobjCreate(node.fd(), is_signalled ? DRM_SYNCOBJ_CREATE_SIGNALED : 0, &handle);
    return error ? nullptr : new SyncObject(node, handle);
}

SyncObject::~SyncObject() {
    drmSyncobjDestroy(node_->fd(), handle_);
}

WaitResult SyncObject::wait(uint64_t timeout_ns) const {
    // The deadline is absolute, so an interruption does not prolong the wait.
    const auto deadline =
        std::chrono::steady_clock::now() + std::chrono::nanoseconds(std::min(timeout_ns, kLongestWaitNs));
    uint32_t handle = handle_;
    const int error =
        -drmSyncobjWait(node_->fd(), &handle, 1, timeout_ns ? deadline.time_since_epoch().count() : 0,
                        DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT, nullptr);
    if (!error)
        return WaitResult::Signalled;
    return error == ETIME && timeout_ns < kLongestWaitNs ? WaitResult::Timeout : WaitResult::DeviceLost;
}

int SyncObject::export_fd() const {
    int sync_file = -1;
    return drmSyncobjExportSyncFile(node_->fd(), handle_, &sync_file) == 0 ? sync_file : -1;
}

bool SyncObject::import(int sync_file) {
    return drmSyncobjImportSyncFile(node_->fd(), handle_, sync_file) == 0;
}

} // namespace tepui::drm
