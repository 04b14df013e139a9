#include "winsys/present_queue.h"

#include "util/blocked_signals.h"
#include "winsys/deadline.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <tuple>

namespace tepui::winsys {

namespace {

struct QueuedFrame {
    hal::TimelinePoint ready() const { return {timeline.get(), value}; }

    uint32_t image = 0;
    Ref<hal::Timeline> timeline; // null if the device has finished with the image
    uint64_t value = 0;
    PresentMode mode = PresentMode::Immediate;
    std::vector<hal::Rect> damage;
};

// The thread, and all that it shares with the application's.
class Worker {
public:
    Worker(hal::Device& device, std::unique_ptr<Presenter> owned)
        : presenter(std::move(owned)), device_(&device) {
        for (uint32_t image = presenter->buffers.images().size(); image-- > 0;)
            free_.push_back({image});
        const BlockedSignals blocked;
        thread_ = std::thread(&Worker::run, this);
    }

    ~Worker() {
        {
            const std::lock_guard lock(mutex_);
            stopping_ = true;
        }
        queued_.notify_one();
        thread_.join();
        for (const QueuedFrame& replaced : free_)
            wait_until_ready(*device_, replaced.ready());
    }

    std::optional<uint32_t> acquire(const Deadline& deadline) {
        std::unique_lock lock(mutex_);
        if (!changed_.wait_until(lock, deadline.end(), [this] { return !free_.empty(); }))
            return {};
        QueuedFrame taken = std::move(free_.back());
        free_.pop_back();
        lock.unlock();
        if (wait_until_ready(*device_, taken.ready(), deadline.left_ns()))
            return taken.image;
        lock.lock();
        free_.insert(free_.begin(), std::move(taken));
        return {};
    }

    void present(QueuedFrame frame) {
        const std::lock_guard lock(mutex_);
        if (frame.mode == PresentMode::Mailbox && frames_.size() > 1) {
            free_.insert(free_.begin(), std::move(frames_.back()));
            frames_.pop_back();
            frame.damage.clear();
        }
        // The window has nothing yet for the first frame's damage to be relative to.
        if (!std::exchange(has_presented_, true))
            frame.damage.clear();
        frames_.push_back(std::move(frame));
        queued_.notify_one();
    }

    void wait_for_presents() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return frames_.empty(); });
    }

    SurfaceStatus status() {
        const std::lock_guard lock(mutex_);
        return status_;
    }

    const std::unique_ptr<Presenter> presenter;

private:
    void run() {
        pthread_setname_np(pthread_self(), "tepui-present");
        std::unique_lock lock(mutex_);
        for (;;) {
            queued_.wait(lock, [this] { return stopping_ || !frames_.empty(); });
            if (frames_.empty())
                return;
            const QueuedFrame& frame = frames_.front();
            lock.unlock();
            const SurfaceStatus status = show(frame);
            lock.lock();
            status_ = status;
            frames_.pop_front();
            changed_.notify_all();
        }
    }

    SurfaceStatus show(const QueuedFrame& frame) {
        // There is room for every image, so this does not allocate.
        const auto release = [this](uint32_t image) {
            const std::lock_guard lock(mutex_);
            free_.push_back({image});
            changed_.notify_all();
        };
        if (!wait_until_ready(*device_, frame.ready())) {
            release(frame.image);
            return SurfaceStatus::Lost;
        }
        presenter->buffers.buffers()[frame.image].update_pages();
        return presenter->show({frame.image, {}, frame.mode, frame.damage}, release);
    }

    const Ref<hal::Device> device_;
    std::mutex mutex_;
    std::condition_variable queued_;
    std::condition_variable changed_;
    std::deque<QueuedFrame> frames_; // the first is being shown
    std::vector<QueuedFrame>
        free_; // the last is the most recently shown, and so the likeliest to be in cache
    SurfaceStatus status_ = SurfaceStatus::Ok;
    bool has_presented_ = false;
    bool stopping_ = false;
    std::thread thread_;
};

class PresentQueue final : public Swapchain {
public:
    PresentQueue(hal::Device& device, std::unique_ptr<Presenter> presenter)
        : worker_(std::make_unique<Worker>(device, std::move(presenter))) {}

    ~PresentQueue() override {
        if (is_inherited())
            std::ignore = worker_.release();
    }

    std::span<const Ref<hal::Image>> images() const override { return worker_->presenter->buffers.images(); }

    std::optional<uint32_t> acquire(uint64_t timeout_ns) override {
        return is_inherited() ? std::nullopt : worker_->acquire(Deadline(timeout_ns));
    }

    void present(const Frame& frame) override {
        if (!is_inherited())
            worker_->present({frame.image, frame.ready.timeline, frame.ready.value, frame.mode,
                              std::vector(frame.damage.begin(), frame.damage.end())});
    }

    void wait_for_presents() override {
        if (!is_inherited())
            worker_->wait_for_presents();
    }

    SurfaceStatus status() override { return is_inherited() ? SurfaceStatus::Lost : worker_->status(); }

private:
    // A child has no thread, and the locks are as the fork found them.
    bool is_inherited() const { return getpid() != process_; }

    const pid_t process_ = getpid();
    std::unique_ptr<Worker> worker_;
};

} // namespace

std::unique_ptr<Swapchain> create_present_queue(hal::Device& device, std::unique_ptr<Presenter> presenter) {
    return std::make_unique<PresentQueue>(device, std::move(presenter));
}

} // namespace tepui::winsys
