#pragma once

#include "vulkan/device.h"

namespace tepui::vk {

// Signalled when its timeline has reached a value. A reset moves the value on.
class Fence : public Object<Fence, VkFence> {
public:
    Fence(Device& device, const VkFenceCreateInfo& info);

    hal::TimelinePoint point() const { return {timeline_.get(), value_}; }
    void reset() { value_ = timeline_->value() + 1; }

private:
    Ref<hal::Timeline> timeline_;
    uint64_t value_;
};

} // namespace tepui::vk
