#pragma once

#include "util/arena.h"
#include "vulkan/device.h"

namespace tepui::vk {

class Replay;
struct PassStep;

struct RecordedCommand {
    void (*run)(const RecordedCommand& self, Replay& replay);
    const RecordedCommand* next = nullptr;
};

// A list of closures. Ending a primary command buffer replays it, with the secondary ones that it executes,
// into an encoder of the driver's.
class CommandBuffer : public Object<CommandBuffer, VkCommandBuffer> {
public:
    CommandBuffer(Device& device, VkCommandBufferLevel level);

    // Appends `action(Replay&)`. It may refer to what keep() gives, and to objects that the command buffer's
    // validity depends on.
    template <typename Action>
    void record(const Action& action) {
        struct Closure : RecordedCommand {
            Action action;
        };
        const auto run = [](const RecordedCommand& self, Replay& replay) {
            static_cast<const Closure&>(self).action(replay);
        };
        RecordedCommand* command = arena_.make<Closure>(Closure{{run}, action});
        *tail_ = command;
        tail_ = &command->next;
    }

    // A copy that lasts as long as the recording.
    template <typename T>
    std::span<const T> keep(const T* items, size_t count) {
        return arena_.copy(std::span(items, count));
    }

    // The first failure is what vkEndCommandBuffer returns.
    void fail_recording(VkResult result);
    bool is_failed() const { return status_ != VK_SUCCESS; }
    void reset();
    VkResult end();

    const RecordedCommand* first_command() const { return first_; }
    // Null unless it is ready to submit.
    hal::Encoder* encoder() const { return is_encoded_ ? encoder_.get() : nullptr; }

    const PassStep* next_step = nullptr; // of the render pass that is being recorded

private:
    Device& device_;
    Ref<hal::Encoder> encoder_; // of a primary one
    Arena arena_;
    const RecordedCommand* first_ = nullptr;
    const RecordedCommand** tail_ = &first_;
    meta::KeepAlive alive_;
    VkResult status_ = VK_SUCCESS;
    bool is_encoded_ = false;
};

template <typename Action>
void record(VkCommandBuffer handle, const Action& action) {
    CommandBuffer::from(handle)->record(action);
}

template <typename T>
std::span<const T> keep(VkCommandBuffer handle, const T* items, size_t count) {
    return CommandBuffer::from(handle)->keep(items, count);
}

} // namespace tepui::vk
