#include "drivers/gpu_base/kernel_device.h"

#include "drivers/gpu_base/memory.h"

#include <algorithm>

namespace tepui::gpu_base {

namespace {

constexpr uint64_t kLongestTimeoutNs = uint64_t{1} << 60; // that a clock can add

} // namespace

class KernelDevice::Timeline final : public hal::Timeline {
public:
    Timeline(KernelDevice& device, uint64_t value) : device_(&device), reached_(value) {}

    uint64_t value() override {
        const std::lock_guard lock(device_->timeline_mutex_);
        while (!pending_.empty() && device_->jobs.wait(pending_.front().job, 0) != hal::WaitResult::Timeout)
            retire_oldest();
        return reached_;
    }

    void signal(uint64_t value) override {
        {
            const std::lock_guard lock(device_->timeline_mutex_);
            reached_ = std::max(reached_, value);
            device_->timeline_changed_.notify_all();
        }
        device_->after_host_signal();
    }

    void signal_after(uint64_t job, uint64_t value) {
        const std::lock_guard lock(device_->timeline_mutex_);
        while (!pending_.empty() && pending_.front().job <= device_->jobs.last_finished())
            retire_oldest();
        pending_.push_back({job, value});
        device_->timeline_changed_.notify_all();
    }

    // With the lock held.
    std::optional<uint64_t> job_that_reaches(uint64_t value) const {
        if (value <= reached_)
            return 0;
        const auto found =
            std::ranges::find_if(pending_, [=](Signal signal) { return signal.value >= value; });
        return found == pending_.end() ? std::nullopt : std::optional(found->job);
    }

private:
    struct Signal {
        uint64_t job, value;
    };

    void retire_oldest() {
        reached_ = std::max(reached_, pending_.front().value);
        pending_.pop_front();
    }

    const Ref<KernelDevice> device_;
    uint64_t reached_;
    std::deque<Signal> pending_;
};

Ref<hal::Memory> KernelDevice::allocate(uint64_t size) {
    Ref<drm::Buffer> buffer = node->allocate(size);
    return buffer ? new Memory(std::move(buffer), size) : nullptr;
}

Ref<hal::Memory> KernelDevice::import_memory(int fd, uint64_t size) {
    Ref<drm::Buffer> buffer = node->import(fd);
    return buffer && buffer->size() >= size ? new Memory(std::move(buffer), size) : nullptr;
}

void KernelDevice::signal_after_last_job(std::span<const hal::TimelinePoint> points) {
    for (const hal::TimelinePoint& point : points)
        static_cast<Timeline*>(point.timeline)->signal_after(jobs.last_submitted(), point.value);
}

Ref<hal::Timeline> KernelDevice::create_timeline(uint64_t initial_value) {
    return new Timeline(*this, initial_value);
}

std::optional<uint64_t> KernelDevice::find_job(std::span<const hal::TimelinePoint> points, bool any,
                                               uint64_t timeout_ns) {
    std::optional<uint64_t> chosen;
    const auto is_known = [&] {
        chosen = points.empty() ? std::optional<uint64_t>(0) : std::nullopt;
        for (const hal::TimelinePoint& point : points) {
            const auto job = static_cast<Timeline*>(point.timeline)->job_that_reaches(point.value);
            if (!job && !any)
                return false;
            if (job && (!chosen || any == (*job < *chosen)))
                chosen = job;
        }
        return chosen.has_value();
    };
    std::unique_lock lock(timeline_mutex_);
    const std::chrono::nanoseconds timeout(std::min(timeout_ns, kLongestTimeoutNs));
    return timeline_changed_.wait_for(lock, timeout, is_known) ? chosen : std::nullopt;
}

int KernelDevice::export_sync_file(hal::TimelinePoint point) {
    const std::optional<uint64_t> job = find_job({&point, 1}, false, 0);
    return job ? jobs.export_sync_file(*job) : -1;
}

hal::WaitResult KernelDevice::wait(std::span<const hal::TimelinePoint> points, bool any,
                                   uint64_t timeout_ns) {
    const std::optional<uint64_t> job = find_job(points, any, timeout_ns);
    return job ? jobs.wait(*job, timeout_ns) : hal::WaitResult::Timeout;
}

} // namespace tepui::gpu_base
