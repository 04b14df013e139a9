// Barriers and events. The driver interface has no image layouts or access masks, so only stages count.

#include "vulkan/commands/replay.h"
#include "vulkan/sync/event.h"

namespace tepui::vk {
namespace {

void record_barrier(VkCommandBuffer handle, const hal::Barrier& barrier) {
    record(handle, [barrier](Replay& replay) { replay.barrier(barrier); });
}

template <typename Barrier>
void add_dependencies(hal::Barrier& barrier, const Barrier* given, uint32_t count) {
    for (const Barrier& each : std::span(given, count))
        add_dependency(barrier, each.srcStageMask, each.dstStageMask);
}

void record_event(VkCommandBuffer handle, VkEvent event, bool is_set) {
    record(handle, [is_set, word = Event::from(event)->range()](Replay& replay) {
        replay.barrier({hal::PipelineStages::all(), hal::PipelineStage::Transfer});
        replay.encoder.fill_buffer(word, is_set);
    });
}

} // namespace

void CmdPipelineBarrier(VkCommandBuffer handle, VkPipelineStageFlags source, VkPipelineStageFlags destination,
                        VkDependencyFlags, uint32_t, const VkMemoryBarrier*, uint32_t,
                        const VkBufferMemoryBarrier*, uint32_t, const VkImageMemoryBarrier*) {
    hal::Barrier barrier = kNoBarrier;
    add_dependency(barrier, source, destination);
    record_barrier(handle, barrier);
}

void CmdPipelineBarrier2(VkCommandBuffer handle, const VkDependencyInfo* info) {
    hal::Barrier barrier = kNoBarrier;
    add_dependencies(barrier, info->pMemoryBarriers, info->memoryBarrierCount);
    add_dependencies(barrier, info->pBufferMemoryBarriers, info->bufferMemoryBarrierCount);
    add_dependencies(barrier, info->pImageMemoryBarriers, info->imageMemoryBarrierCount);
    record_barrier(handle, barrier);
}

void CmdSetEvent(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags) {
    record_event(handle, event, true);
}

void CmdSetEvent2(VkCommandBuffer handle, VkEvent event, const VkDependencyInfo*) {
    record_event(handle, event, true);
}

void CmdResetEvent(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags) {
    record_event(handle, event, false);
}

void CmdResetEvent2(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags2) {
    record_event(handle, event, false);
}

void CmdWaitEvents(VkCommandBuffer handle, uint32_t, const VkEvent*, VkPipelineStageFlags source,
                   VkPipelineStageFlags destination, uint32_t, const VkMemoryBarrier*, uint32_t,
                   const VkBufferMemoryBarrier*, uint32_t, const VkImageMemoryBarrier*) {
    CmdPipelineBarrier(handle, source, destination, 0, 0, nullptr, 0, nullptr, 0, nullptr);
}

void CmdWaitEvents2(VkCommandBuffer handle, uint32_t count, const VkEvent*, const VkDependencyInfo* infos) {
    for (const VkDependencyInfo& info : std::span(infos, count))
        CmdPipelineBarrier2(handle, &info);
}

} // namespace tepui::vk
