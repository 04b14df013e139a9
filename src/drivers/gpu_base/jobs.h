#pragma once

#include "drm/sync_object.h"
#include "tepui/hal.h"
#include "util/function_ref.h"

#include <deque>
#include <unordered_map>

namespace tepui::gpu_base {

enum class Access : uint8_t { Read, Write };

struct Slice {
    Ref<drm::Buffer> buffer;
    uint32_t offset = 0;

    uint8_t* data() const { return buffer->data() + offset; }
    uint64_t address() const { return buffer->address() + offset; }
};

// The job that is being built, and those that the kernel has. They are numbered from 1 and finish in order.
// Only the thread that replays commands builds; any may wait.
class Jobs {
public:
    struct Use {
        Ref<drm::Buffer> buffer;
        Access access;
    };

    explicit Jobs(drm::Node& node) : node_(node) {}

    // Lists the buffer for the next submit, holds it until that has finished, and returns its index.
    uint32_t use(drm::Buffer& buffer, Access access = Access::Read);
    std::span<const Use> listed() const { return building_; }
    uint64_t listed_bytes() const { return listed_bytes_; }
    // Memory for the host to fill. It is not yet listed. Throws std::bad_alloc.
    Slice allocate(uint32_t size, uint32_t alignment);

    // `call_kernel` gets a sync object to signal, and returns errno or 0. ENOMEM throws std::bad_alloc, and
    // any other error loses the device.
    void submit(FunctionRef<int(uint32_t)> call_kernel);
    // Empties the list without a submit.
    void abandon();

    uint64_t last_submitted();
    // As far as waits have found.
    uint64_t last_finished();
    hal::WaitResult wait(uint64_t job, uint64_t timeout_ns);
    // A new sync file for a submitted job; or -1, if it is known to have finished.
    int export_sync_file(uint64_t job);
    // Until the submitted jobs let the host access the buffer so.
    void wait_for(const drm::Buffer& buffer, Access access);

private:
    struct Submitted {
        Ref<drm::SyncObject> fence;
        std::vector<Use> buffers;
    };

    drm::Node& node_;
    std::vector<Use> building_;
    std::unordered_map<const drm::Buffer*, uint32_t> indices_;
    uint64_t listed_bytes_ = 0;
    Slice free_space_;

    std::mutex mutex_; // for the rest
    std::deque<Submitted> running_;
    uint64_t last_finished_ = 0;
    bool is_lost_ = false;
};

} // namespace tepui::gpu_base
