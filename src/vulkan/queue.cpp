#include "vulkan/queue.h"

#include "vulkan/commands/command_buffer.h"
#include "vulkan/sync/fence.h"
#include "vulkan/sync/semaphore.h"

namespace tepui::vk {
namespace {

hal::Encoder* encoder_of(VkCommandBuffer handle) {
    hal::Encoder* encoder = CommandBuffer::from(handle)->encoder();
    if (!encoder)
        fail(VK_ERROR_UNKNOWN, "a submitted command buffer is not executable");
    return encoder;
}

Batch to_batch(const VkSubmitInfo& info) {
    static constexpr VkTimelineSemaphoreSubmitInfo kNoValues{};
    const auto* given = find_in_chain<VkTimelineSemaphoreSubmitInfo>(info.pNext);
    const VkTimelineSemaphoreSubmitInfo& values = given ? *given : kNoValues;
    Batch batch;
    for (uint32_t index = 0; index < info.waitSemaphoreCount; ++index) {
        const bool has_value = values.pWaitSemaphoreValues && index < values.waitSemaphoreValueCount;
        Semaphore::from(info.pWaitSemaphores[index])
            ->add_wait(batch, has_value ? values.pWaitSemaphoreValues[index] : 0);
    }
    for (VkCommandBuffer handle : std::span(info.pCommandBuffers, info.commandBufferCount))
        batch.encoders.push_back(encoder_of(handle));
    for (uint32_t index = 0; index < info.signalSemaphoreCount; ++index) {
        const bool has_value = values.pSignalSemaphoreValues && index < values.signalSemaphoreValueCount;
        batch.signals.push_back(Semaphore::from(info.pSignalSemaphores[index])
                                    ->signal_point(has_value ? values.pSignalSemaphoreValues[index] : 0));
    }
    return batch;
}

Batch to_batch(const VkSubmitInfo2& info) {
    Batch batch;
    for (const auto& wait : std::span(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount))
        Semaphore::from(wait.semaphore)->add_wait(batch, wait.value);
    for (const auto& commands : std::span(info.pCommandBufferInfos, info.commandBufferInfoCount))
        batch.encoders.push_back(encoder_of(commands.commandBuffer));
    for (const auto& signal : std::span(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount))
        batch.signals.push_back(Semaphore::from(signal.semaphore)->signal_point(signal.value));
    return batch;
}

template <typename Info>
VkResult submit_all(VkQueue queue, std::span<const Info> submits, VkFence fence) {
    Batch last;
    for (const Info& info : submits) {
        last = to_batch(info);
        if (&info != &submits.back())
            Queue::from(queue)->submit(std::exchange(last, {}));
    }
    if (fence)
        last.signals.push_back(Fence::from(fence)->point());
    Queue::from(queue)->submit(std::move(last));
    return VK_SUCCESS;
}

} // namespace

VkResult wait(hal::Device& driver, std::span<const hal::TimelinePoint> points, bool any,
              uint64_t timeout_ns) {
    const hal::WaitResult result = driver.wait(points, any, timeout_ns);
    if (result == hal::WaitResult::DeviceLost)
        throw Failure{VK_ERROR_DEVICE_LOST};
    return result == hal::WaitResult::Reached ? VK_SUCCESS : VK_TIMEOUT;
}

Queue::Queue(hal::Device& driver)
    : driver_(driver), timeline_(driver.create_timeline(0)), queue_(driver.create_queue()) {}

hal::TimelinePoint Queue::submit(Batch batch) {
    const hal::TimelinePoint done = {timeline_.get(), submitted_ + 1};
    batch.signals.push_back(done);
    std::erase_if(kept_, [&](const auto& each) { return each.first <= timeline_->value(); });
    for (Ref<hal::Timeline>& timeline : batch.kept)
        kept_.emplace_back(done.value, std::move(timeline));
    queue_->submit({batch.waits, batch.encoders, batch.signals});
    ++submitted_;
    return done;
}

void Queue::wait_idle() {
    const hal::TimelinePoint last = {timeline_.get(), submitted_};
    wait(driver_, {&last, 1}, false, hal::kForever);
}

void Queue::wait_for_progress() {
    constexpr uint64_t kMillisecond = 1'000'000;
    const hal::TimelinePoint next = {timeline_.get(), timeline_->value() + 1};
    wait(driver_, {&next, 1}, false, kMillisecond);
}

VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* submits, VkFence fence) {
    return submit_all(queue, std::span(submits, count), fence);
}

VkResult QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2* submits, VkFence fence) {
    return submit_all(queue, std::span(submits, count), fence);
}

VkResult QueueWaitIdle(VkQueue queue) {
    Queue::from(queue)->wait_idle();
    return VK_SUCCESS;
}

VkResult QueueBindSparse(VkQueue, uint32_t, const VkBindSparseInfo*, VkFence) {
    fail(VK_ERROR_FEATURE_NOT_PRESENT, "the queue has no sparse binding");
}

} // namespace tepui::vk
