#include "vulkan/commands/replay.h"
#include "vulkan/resource/buffer.h"
#include "vulkan/resource/query_pool.h"

namespace tepui::vk {
namespace {

// Records `action(encoder, counter, query)` for each of the pool's counters. Each view has its own query.
template <typename Action>
void record_query(VkCommandBuffer handle, VkQueryPool pool, uint32_t query, const Action& action) {
    record(handle, [=](Replay& replay) {
        for (const Ref<hal::QueryPool>& counter : counters_of(pool))
            action(replay.encoder, counter.get(), query + replay.view_ordinal());
    });
}

} // namespace

void CmdResetQueryPool(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count) {
    record_query(handle, pool, first,
                 [count](hal::Encoder& encoder, hal::QueryPool* counter, uint32_t query) {
                     encoder.reset_queries(counter, query, count);
                 });
}

void CmdBeginQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, VkQueryControlFlags,
                             uint32_t stream) {
    record_query(handle, pool, first,
                 [stream](hal::Encoder& encoder, hal::QueryPool* counter, uint32_t query) {
                     encoder.begin_query(counter, query, stream);
                 });
}

void CmdBeginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags) {
    CmdBeginQueryIndexedEXT(handle, pool, query, flags, 0);
}

void CmdEndQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t first) {
    record_query(handle, pool, first, [](hal::Encoder& encoder, hal::QueryPool* counter, uint32_t query) {
        encoder.end_query(counter, query);
    });
}

void CmdEndQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query, uint32_t) {
    CmdEndQuery(handle, pool, query);
}

void CmdWriteTimestamp2(VkCommandBuffer handle, VkPipelineStageFlags2, VkQueryPool pool, uint32_t first) {
    record_query(handle, pool, first, [](hal::Encoder& encoder, hal::QueryPool* counter, uint32_t query) {
        encoder.write_timestamp(counter, query);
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
        const std::span counters = counters_of(pool);
        // The partial result of a query that has not ended is zero.
        if (flags & VK_QUERY_RESULT_PARTIAL_BIT) {
            for (uint32_t index = 0; index < count; ++index)
                replay.encoder.fill_buffer(
                    buffer_range(buffer, offset + index * stride, counters.size() * word_size), 0);
            replay.encoder.barrier({hal::PipelineStage::Transfer, hal::PipelineStage::Transfer});
        }
        for (size_t index = 0; index < counters.size(); ++index) {
            const bool is_last = index + 1 == counters.size();
            replay.encoder.copy_query_results(
                counters[index].get(), first, count, buffer_range(buffer, offset + index * word_size), stride,
                word_size, is_last && flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
        }
    });
}

} // namespace tepui::vk
