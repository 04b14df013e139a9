#include "vulkan/resource/query_pool.h"

#include "util/bits.h"

#include <cstring>

namespace tepui::vk {
namespace {

std::vector<hal::QueryType> counter_types(const VkQueryPoolCreateInfo& info) {
    using enum hal::QueryType;
    switch (info.queryType) {
    case VK_QUERY_TYPE_OCCLUSION: return {SamplesPassed};
    case VK_QUERY_TYPE_TIMESTAMP: return {Timestamp};
    case VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT: return {PrimitivesCaptured, PrimitivesToCapture};
    case VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT: return {PrimitivesGenerated};
    case VK_QUERY_TYPE_PIPELINE_STATISTICS: break;
    default: fail(VK_ERROR_FEATURE_NOT_PRESENT, "query type %d is not supported", info.queryType);
    }
    std::vector<hal::QueryType> statistics;
    for (unsigned bit :
         SetBits(info.pipelineStatistics & low_bits(static_cast<unsigned>(ComputeInvocations) + 1)))
        statistics.push_back(static_cast<hal::QueryType>(bit));
    return statistics;
}

void write_word(uint8_t* to, uint64_t value, uint32_t size) {
    const auto narrow = static_cast<uint32_t>(value);
    std::memcpy(to, size == sizeof(narrow) ? static_cast<const void*>(&narrow) : &value, size);
}

} // namespace

QueryPool::QueryPool(Device& device, const VkQueryPoolCreateInfo& info) {
    for (hal::QueryType type : counter_types(info))
        counters.push_back(require_memory(device.driver.create_query_pool(type, info.queryCount)));
}

VkResult CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo* info,
                         const VkAllocationCallbacks* callbacks, VkQueryPool* pool) {
    return create<QueryPool>(device, callbacks, pool, *info);
}

void DestroyQueryPool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks* callbacks) {
    destroy<QueryPool>(device, pool, callbacks);
}

VkResult GetQueryPoolResults(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count, size_t,
                             void* data, VkDeviceSize stride, VkQueryResultFlags flags) {
    const std::span counters = counters_of(handle);
    const uint32_t word_size = result_word_size(flags);
    VkResult status = VK_SUCCESS;
    for (uint32_t index = 0; index < count; ++index) {
        const auto has_ended = [&](const Ref<hal::QueryPool>& counter) {
            return counter->result(first + index).has_value();
        };
        bool is_available = false;
        while (!(is_available = std::ranges::all_of(counters, has_ended)) && flags & VK_QUERY_RESULT_WAIT_BIT)
            Device::from(device)->queue.wait_for_progress();
        uint8_t* out = static_cast<uint8_t*>(data) + index * stride;
        for (const Ref<hal::QueryPool>& counter : counters) {
            if (is_available || flags & VK_QUERY_RESULT_PARTIAL_BIT)
                write_word(out, counter->result(first + index).value_or(0), word_size);
            out += word_size;
        }
        if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
            write_word(out, is_available, word_size);
        if (!is_available)
            status = VK_NOT_READY;
    }
    return status;
}

void ResetQueryPool(VkDevice, VkQueryPool pool, uint32_t first, uint32_t count) {
    for (const Ref<hal::QueryPool>& counter : counters_of(pool))
        counter->reset(first, count);
}

} // namespace tepui::vk
