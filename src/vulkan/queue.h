#pragma once

#include "tepui/hal.h"
#include "vulkan/object.h"

namespace tepui::vk {

// What one submit waits for, runs and signals.
struct Batch {
    std::vector<hal::TimelinePoint> waits;
    std::vector<hal::Encoder*> encoders;
    std::vector<hal::TimelinePoint> signals;
    std::vector<Ref<hal::Timeline>> kept; // that it names, and nothing else holds
};

class Queue : public Object<Queue, VkQueue> {
public:
    explicit Queue(hal::Device& driver);

    // The point that is reached when the batch, and all before it, have run.
    hal::TimelinePoint submit(Batch batch);
    void wait_idle();
    // Returns when another batch has finished, or after a moment. Any thread may call it.
    void wait_for_progress();

private:
    hal::Device& driver_;
    Ref<hal::Timeline> timeline_; // counts finished batches
    uint64_t submitted_ = 0;
    std::vector<std::pair<uint64_t, Ref<hal::Timeline>>> kept_; // each until that many have finished
    Ref<hal::Queue> queue_;
};

// Waits for all of the points or for any, and gives VK_SUCCESS, VK_TIMEOUT or a Failure.
VkResult wait(hal::Device& driver, std::span<const hal::TimelinePoint> points, bool any, uint64_t timeout_ns);

} // namespace tepui::vk
