#pragma once

#include "vulkan/sync/payload.h"

namespace tepui::vk {

// Signalled while its timeline is odd. So all of its state is in the timeline, which others may share.
struct Fence : Object<Fence, VkFence> {
    Fence(Device& device, const VkFenceCreateInfo& info);

    hal::TimelinePoint point() const { return {&payload.timeline(), payload.timeline().value() | 1}; }
    void reset();

    Payload payload;
};

} // namespace tepui::vk
