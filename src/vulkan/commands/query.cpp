#include "vulkan/commands/replay.h"
#include "vulkan/resource/buffer.h"
#include "vulkan/resource/query_pool.h"

namespace tepui::vk {
namespace {

hal::QueryPool* pool_of(VkQueryPool handle) {
    return QueryPool::from(handle)->pool.get();
}

} // namespace

void CmdResetQueryPool(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count) {
    record(handle, [=](Replay& replay) { replay.encoder.reset_queries(pool_of(pool), first, count); });
}

void CmdBeginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query, VkQueryControlFlags) {
    record(handle,
           [=](Replay& replay) { replay.encoder.begin_query(pool_of(pool), query + replay.view_ordinal()); });
}

void CmdEndQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query) {
    record(handle,
           [=](Replay& replay) { replay.encoder.end_query(pool_of(pool), query + replay.view_ordinal()); });
}

void CmdWriteTimestamp2(VkCommandBuffer handle, VkPipelineStageFlags2, VkQueryPool pool, uint32_t query) {
    record(handle, [=](Replay& replay) {
        replay.encoder.write_timestamp(pool_of(pool), query + replay.view_ordinal());
    });
}

void CmdWriteTimestamp(VkCommandBuffer handle, VkPipelineStageFlagBits stage, VkQueryPool pool,
                       uint32_t query) {
    CmdWriteTimestamp2(handle, stage, pool, query);
}

// Query commands run in order, so there is never anything to wait for.
void CmdCopyQueryPoolResults(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count,
                             VkBuffer buffer, VkDeviceSize offset, VkDeviceSize stride,
                             VkQueryResultFlags flags) {
    const uint32_t word_size = result_word_size(flags);
    record(handle, [=](Replay& replay) {
        // The partial result of a query that has not ended is zero.
        if (flags & VK_QUERY_RESULT_PARTIAL_BIT) {
            for (uint32_t index = 0; index < count; ++index)
                replay.encoder.fill_buffer(buffer_range(buffer, offset + index * stride, word_size), 0);
            replay.encoder.barrier({hal::PipelineStage::Transfer, hal::PipelineStage::Transfer});
        }
        replay.encoder.copy_query_results(pool_of(pool), first, count, buffer_range(buffer, offset), stride,
                                          word_size, flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    });
}

} // namespace tepui::vk
