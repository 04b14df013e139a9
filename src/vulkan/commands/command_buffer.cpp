#include "vulkan/commands/command_buffer.h"

#include "vulkan/commands/replay.h"

namespace tepui::vk {

CommandBuffer::CommandBuffer(Device& device, VkCommandBufferLevel level) : device_(device) {
    if (level == VK_COMMAND_BUFFER_LEVEL_PRIMARY)
        encoder_ = device.driver.create_encoder();
}

void CommandBuffer::fail_recording(VkResult result) {
    if (status_ == VK_SUCCESS)
        status_ = result;
}

void CommandBuffer::reset() {
    if (encoder_)
        encoder_->reset();
    arena_.reset();
    first_ = nullptr;
    tail_ = &first_;
    alive_.clear();
    status_ = VK_SUCCESS;
    is_encoded_ = false;
}

VkResult CommandBuffer::end() {
    if (encoder_ && status_ == VK_SUCCESS) {
        Replay(device_, *encoder_, alive_).run(first_);
        is_encoded_ = true;
    }
    return status_;
}

// A secondary command buffer inherits by being replayed in place, so its begin info has nothing to add.
VkResult BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo*) {
    return ResetCommandBuffer(handle, 0);
}

VkResult EndCommandBuffer(VkCommandBuffer handle) {
    return CommandBuffer::from(handle)->end();
}

VkResult ResetCommandBuffer(VkCommandBuffer handle, VkCommandBufferResetFlags) {
    CommandBuffer::from(handle)->reset();
    return VK_SUCCESS;
}

void CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer* secondaries) {
    for (VkCommandBuffer secondary : std::span(secondaries, count))
        record(handle, [=](Replay& replay) { replay.run(CommandBuffer::from(secondary)->first_command()); });
}

} // namespace tepui::vk
