#pragma once

#include "drm/node.h"

namespace tepui::drm {

enum class WaitResult : uint8_t { Signalled, Timeout, DeviceLost };

// Holds the fence of the last submit that named it.
class SyncObject : public RefCounted {
public:
    // Null if the kernel has no memory, or no sync objects.
    static Ref<SyncObject> create(Node& node, bool is_signalled = false);
    ~SyncObject() override;

    uint32_t handle() const { return handle_; }
    // The kernel resets a GPU that hangs within seconds. So a wait that fails, or that has lasted for a
    // minute, means that the device is lost.
    WaitResult wait(uint64_t timeout_ns) const;

    // A new sync file for the fence, or -1.
    int export_fd() const;
    // Takes the fence of a sync file, which the caller keeps.
    bool import(int sync_file);

private:
    SyncObject(Node& node, uint32_t handle) : node_(&node), handle_(handle) {}

    const Ref<Node> node_;
    const uint32_t handle_;
};

} // namespace tepui::drm
