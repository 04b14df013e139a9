#pragma once

#include "vulkan/sync/payload.h"

namespace tepui::vk {

// A binary semaphore is a timeline too, which counts its signals: a wait is for the last one submitted.
class Semaphore : public Object<Semaphore, VkSemaphore> {
public:
    Semaphore(Device& device, const VkSemaphoreCreateInfo& info);

    // A binary semaphore ignores `value`.
    void add_wait(Batch& batch, uint64_t value = 0);
    hal::TimelinePoint signal_point(uint64_t value = 0);

    // It counts as a wait.
    int export_sync_file(hal::Device& driver);

    Payload payload;

private:
    uint64_t last_signal() const;

    bool is_binary_;
    // The last signal that was submitted, and to which timeline.
    Ref<hal::Timeline> signalled_;
    uint64_t signals_ = 0;
};

} // namespace tepui::vk
