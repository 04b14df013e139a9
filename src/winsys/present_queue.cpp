#include "winsys/present_queue.h"

#include "util/blocked_signals.h"

namespace tepui::winsys {

PresentQueue::PresentQueue(hal::Device& device, std::unique_ptr<Presenter> presenter)
    : device_(&device), presenter_(std::move(presenter)) {
    for (uint32_t image = presenter_->images().size(); image-- > 0;)
        free_.push_back(image);
    const BlockedSignals blocked;
    thread_ = std::thread(&PresentQueue::run, this);
}

PresentQueue::~PresentQueue() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    queued_.notify_one();
    thread_.join();
}

std::optional<uint32_t> PresentQueue::acquire(uint64_t timeout_ns) {
    // Longer waits would overflow the clock.
    constexpr uint64_t kLongestWait = uint64_t{1} << 60;
    std::unique_lock lock(mutex_);
    if (!shown_.wait_for(lock, std::chrono::nanoseconds(std::min(timeout_ns, kLongestWait)),
                         [this] { return !free_.empty(); }))
        return {};
    const uint32_t image = free_.back();
    free_.pop_back();
    return image;
}

void PresentQueue::present(uint32_t image, hal::TimelinePoint ready) {
    {
        const std::lock_guard lock(mutex_);
        frames_.push_back({image, ready.timeline, ready.value});
    }
    queued_.notify_one();
}

void PresentQueue::wait_for_presents() {
    std::unique_lock lock(mutex_);
    shown_.wait(lock, [this] { return frames_.empty(); });
}

SurfaceStatus PresentQueue::status() {
    const std::lock_guard lock(mutex_);
    return status_;
}

void PresentQueue::run() {
    pthread_setname_np(pthread_self(), "tepui-present");
    std::unique_lock lock(mutex_);
    for (;;) {
        queued_.wait(lock, [this] { return stopping_ || !frames_.empty(); });
        if (frames_.empty())
            return;
        const Frame& frame = frames_.front();
        lock.unlock();
        const SurfaceStatus status = show(frame);
        lock.lock();
        status_ = status;
        free_.push_back(frame.image);
        frames_.pop_front();
        shown_.notify_all();
    }
}

SurfaceStatus PresentQueue::show(const Frame& frame) {
    const hal::TimelinePoint ready = {frame.timeline.get(), frame.value};
    if (ready.timeline && device_->wait({&ready, 1}, false, hal::kForever) != hal::WaitResult::Reached)
        return SurfaceStatus::Lost;
    return presenter_->show(frame.image);
}

} // namespace tepui::winsys
