#pragma once

#include "drivers/gpu_base/jobs.h"

#include <condition_variable>

namespace tepui::gpu_base {

// Memory and timelines on a kernel that finishes jobs in order.
class KernelDevice : public hal::Device {
public:
    Ref<hal::Memory> allocate(uint64_t size) override;
    Ref<hal::Memory> allocate_shareable(uint64_t size) final { return KernelDevice::allocate(size); }
    Ref<hal::Memory> import_memory(int fd, uint64_t size) final;
    int export_sync_file(hal::TimelinePoint point) final;
    int node_fd() const final { return node->fd(); }
    Ref<hal::Timeline> create_timeline(uint64_t initial_value) final;
    hal::WaitResult wait(std::span<const hal::TimelinePoint> points, bool any, uint64_t timeout_ns) final;

    const Ref<drm::Node> node;
    Jobs jobs;

protected:
    explicit KernelDevice(Ref<drm::Node> open_node) : node(std::move(open_node)), jobs(*node) {}

    // Waits until each point, or any, has been given to a submit or the host, and returns the job after which
    // it is reached. Nothing, at the timeout.
    std::optional<uint64_t> find_job(std::span<const hal::TimelinePoint> points, bool any,
                                     uint64_t timeout_ns);

    void signal_after_last_job(std::span<const hal::TimelinePoint> points);
    virtual void after_host_signal() {}

private:
    class Timeline;

    std::mutex timeline_mutex_;
    std::condition_variable timeline_changed_;
};

} // namespace tepui::gpu_base
