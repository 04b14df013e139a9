#include "drivers/gles2_tier/device.h"

#include "drivers/gles2_tier/encoder.h"
#include "drivers/gles2_tier/replay.h"
#include "meta/screen_program.h"

#include <algorithm>

namespace tepui::gles2_tier {

namespace {

constexpr uint64_t kLongestTimeoutNs = uint64_t{1} << 60; // that a clock can add

// These GPUs count nothing, and GL then gives its counters no bits.
class QueryPool final : public hal::QueryPool {
public:
    std::optional<uint64_t> result(uint32_t) override { return 0; }
    void reset(uint32_t, uint32_t) override {}
};

} // namespace

class Device::Timeline final : public hal::Timeline {
public:
    Timeline(Device& device, uint64_t value) : device_(&device), reached_(value) {}

    uint64_t value() override {
        const std::lock_guard lock(device_->timeline_mutex_);
        while (!pending_.empty() && device_->jobs.wait(pending_.front().job, 0) != hal::WaitResult::Timeout)
            retire_oldest();
        return reached_;
    }

    void signal(uint64_t value) override {
        const std::lock_guard lock(device_->timeline_mutex_);
        reached_ = std::max(reached_, value);
        device_->timeline_changed_.notify_all();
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

    const Ref<Device> device_;
    uint64_t reached_;
    std::deque<Signal> pending_;
};

// The caller's thread builds the jobs and does the transfers. All queues share the kernel's one order.
class Device::Queue final : public hal::Queue {
public:
    explicit Queue(Device& device) : device_(&device) {}
    ~Queue() override { device_->jobs.wait(device_->jobs.last_submitted(), hal::kForever); }

    void submit(const hal::Submit& submit) override {
        device_->find_job(submit.waits, false, hal::kForever);
        const std::lock_guard lock(device_->replay_mutex_);
        try {
            for (const hal::Encoder* encoder : submit.encoders)
                replay(*device_, static_cast<const Encoder*>(encoder)->recording());
        } catch (const std::bad_alloc&) {
            device_->jobs.abandon();
            signal(submit);
            throw;
        }
        signal(submit);
    }

private:
    void signal(const hal::Submit& submit) {
        for (const hal::TimelinePoint& point : submit.signals)
            static_cast<Timeline*>(point.timeline)->signal_after(device_->jobs.last_submitted(), point.value);
    }

    const Ref<Device> device_;
};

Ref<hal::Memory> Device::allocate(uint64_t size) {
    Ref<drm::Buffer> buffer = node->allocate(size);
    return buffer ? new Memory(std::move(buffer), size) : nullptr;
}

Ref<hal::Memory> Device::import_memory(int fd, uint64_t size) {
    Ref<drm::Buffer> buffer = node->import(fd);
    return buffer && buffer->size() >= size ? new Memory(std::move(buffer), size) : nullptr;
}

Ref<hal::View> Device::create_view(hal::Image* image, const hal::ViewDesc& desc) {
    return new View(image, desc);
}

Ref<hal::Sampler> Device::create_sampler(const hal::SamplerDesc& desc) {
    return new Sampler(desc);
}

Ref<hal::QueryPool> Device::create_query_pool(hal::QueryType, uint32_t) {
    return new QueryPool;
}

Ref<hal::Encoder> Device::create_encoder() {
    return new Encoder;
}

Ref<hal::Queue> Device::create_queue() {
    return new Queue(*this);
}

Ref<hal::Timeline> Device::create_timeline(uint64_t initial_value) {
    return new Timeline(*this, initial_value);
}

std::optional<uint64_t> Device::find_job(std::span<const hal::TimelinePoint> points, bool any,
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

hal::WaitResult Device::wait(std::span<const hal::TimelinePoint> points, bool any, uint64_t timeout_ns) {
    const std::optional<uint64_t> job = find_job(points, any, timeout_ns);
    return job ? jobs.wait(*job, timeout_ns) : hal::WaitResult::Timeout;
}

Program& Device::clear_program() {
    if (!clear_program_)
        clear_program_ = meta::create_clear_program(*this);
    return static_cast<Program&>(*clear_program_);
}

} // namespace tepui::gles2_tier
