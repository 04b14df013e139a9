#pragma once

#include "vulkan/device.h"

namespace tepui::vk {

// A binary semaphore is a timeline too, which counts its signals: a wait is for the last one submitted.
class Semaphore : public Object<Semaphore, VkSemaphore> {
public:
    Semaphore(Device& device, const VkSemaphoreCreateInfo& info);

    // A binary semaphore ignores `value`.
    hal::TimelinePoint wait_point(uint64_t value = 0) const {
        return {timeline_.get(), is_binary_ ? signals_ : value};
    }
    hal::TimelinePoint signal_point(uint64_t value = 0) {
        return {timeline_.get(), is_binary_ ? ++signals_ : value};
    }
    uint64_t value() const { return timeline_->value(); }

private:
    Ref<hal::Timeline> timeline_;
    bool is_binary_;
    uint64_t signals_ = 0;
};

} // namespace tepui::vk
