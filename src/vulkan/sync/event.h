#pragma once

#include "vulkan/device.h"

namespace tepui::vk {

// A word of device memory that is 1 while the event is set. Commands fill it, and only the host reads it: one
// queue runs them in order, so a command that waits for an event is a barrier.
class Event : public Object<Event, VkEvent> {
public:
    explicit Event(Device& device);

    hal::BufferRange range() const { return {memory_.get(), 0, sizeof(uint32_t)}; }
    std::atomic_ref<uint32_t> word() const {
        return std::atomic_ref(*reinterpret_cast<uint32_t*>(memory_->map()));
    }

private:
    Ref<hal::Memory> memory_;
};

} // namespace tepui::vk
