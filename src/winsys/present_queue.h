#pragma once

#include "winsys/swapchain.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace tepui::winsys {

// Copies finished images to a window.
class Presenter {
public:
    virtual ~Presenter() = default;

    virtual std::span<const Ref<hal::Image>> images() const = 0;
    // Returns when the window system has read the image.
    virtual SurfaceStatus show(uint32_t image) noexcept = 0;
};

// A swapchain whose own thread waits for each frame and shows it, while the application draws the next.
class PresentQueue final : public Swapchain {
public:
    PresentQueue(hal::Device& device, std::unique_ptr<Presenter> presenter);
    ~PresentQueue() override;

    std::span<const Ref<hal::Image>> images() const override { return presenter_->images(); }
    std::optional<uint32_t> acquire(uint64_t timeout_ns) override;
    void present(uint32_t image, hal::TimelinePoint ready) override;
    void wait_for_presents() override;
    SurfaceStatus status() override;

private:
    struct Frame {
        uint32_t image = 0;
        Ref<hal::Timeline> timeline; // null if the image is ready
        uint64_t value = 0;
    };

    void run();
    SurfaceStatus show(const Frame& frame);

    const Ref<hal::Device> device_;
    const std::unique_ptr<Presenter> presenter_;

    std::mutex mutex_;
    std::condition_variable queued_;
    std::condition_variable shown_;
    std::deque<Frame> frames_;   // the first is being shown
    std::vector<uint32_t> free_; // the last is the most recently shown, and so the likeliest to be in cache
    SurfaceStatus status_ = SurfaceStatus::Ok;
    bool stopping_ = false;
    std::thread thread_;
};

} // namespace tepui::winsys
