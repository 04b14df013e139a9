// Transform feedback.

#include "vulkan/commands/replay.h"
#include "vulkan/resource/buffer.h"

namespace tepui::vk {
namespace {

using Counters = std::array<hal::BufferRange, hal::kMaxCaptureBuffers>;

Counters to_counters(uint32_t first, uint32_t count, const VkBuffer* buffers, const VkDeviceSize* offsets) {
    Counters counters;
    for (uint32_t index = 0; buffers && index < count && first + index < counters.size(); ++index)
        counters[first + index] = word_at(buffers[index], offsets ? offsets[index] : 0);
    return counters;
}

} // namespace

void CmdBindTransformFeedbackBuffersEXT(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                        const VkBuffer* buffers, const VkDeviceSize* offsets,
                                        const VkDeviceSize* sizes) {
    for (uint32_t index = 0; index < count && first + index < hal::kMaxCaptureBuffers; ++index) {
        const hal::BufferRange range =
            buffer_range(buffers[index], offsets[index], sizes ? sizes[index] : VK_WHOLE_SIZE);
        record(handle, [range, binding = first + index](Replay& replay) {
            replay.change({}).capture_buffers[binding] = range;
        });
    }
}

void CmdBeginTransformFeedbackEXT(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                  const VkBuffer* buffers, const VkDeviceSize* offsets) {
    record(handle, [counters = to_counters(first, count, buffers, offsets)](Replay& replay) {
        std::array<hal::CaptureBuffer, hal::kMaxCaptureBuffers> captured;
        for (size_t index = 0; index < captured.size(); ++index)
            captured[index] = {replay.bound().capture_buffers[index], counters[index]};
        replay.match_samples();
        replay.encoder.begin_capture(captured);
    });
}

void CmdEndTransformFeedbackEXT(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                const VkBuffer* buffers, const VkDeviceSize* offsets) {
    record(handle, [counters = to_counters(first, count, buffers, offsets)](Replay& replay) {
        replay.encoder.end_capture(counters);
    });
}

void CmdDrawIndirectByteCountEXT(VkCommandBuffer handle, uint32_t instance_count, uint32_t first_instance,
                                 VkBuffer buffer, VkDeviceSize offset, uint32_t counter_offset,
                                 uint32_t stride) {
    record(handle, [=, counter = word_at(buffer, offset)](Replay& replay) {
        if (counter.memory && stride && replay.prepare_draw())
            replay.encoder.draw_captured({replay.graphics().topology, counter, counter_offset, stride,
                                          first_instance, instance_count});
    });
}

} // namespace tepui::vk
