#include "vulkan/resource/query_pool.h"

namespace tepui::vk {
namespace {

hal::QueryType to_query_type(VkQueryType type) {
    if (type != VK_QUERY_TYPE_OCCLUSION && type != VK_QUERY_TYPE_TIMESTAMP)
        fail(VK_ERROR_FEATURE_NOT_PRESENT, "query type %d is not supported", type);
    return type == VK_QUERY_TYPE_OCCLUSION ? hal::QueryType::SamplesPassed : hal::QueryType::Timestamp;
}

void write_word(uint8_t* to, uint64_t value, uint32_t size) {
    const auto narrow = static_cast<uint32_t>(value);
    std::memcpy(to, size == sizeof(narrow) ? static_cast<const void*>(&narrow) : &value, size);
}

} // namespace

QueryPool::QueryPool(Device& device, const VkQueryPoolCreateInfo& info)
    : pool(require_memory(device.driver.create_query_pool(to_query_type(info.queryType), info.queryCount))) {}

VkResult CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo* info,
                         const VkAllocationCallbacks* callbacks, VkQueryPool* pool) {
    return create<QueryPool>(device, callbacks, pool, *info);
}

void DestroyQueryPool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks* callbacks) {
    destroy<QueryPool>(device, pool, callbacks);
}

VkResult GetQueryPoolResults(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count, size_t,
                             void* data, VkDeviceSize stride, VkQueryResultFlags flags) {
    hal::QueryPool& pool = *QueryPool::from(handle)->pool;
    const uint32_t word_size = result_word_size(flags);
    VkResult status = VK_SUCCESS;
    for (uint32_t index = 0; index < count; ++index) {
        std::optional<uint64_t> result;
        while (!(result = pool.result(first + index)) && flags & VK_QUERY_RESULT_WAIT_BIT)
            Device::from(device)->queue.wait_for_progress();
        uint8_t* out = static_cast<uint8_t*>(data) + index * stride;
        if (result || flags & VK_QUERY_RESULT_PARTIAL_BIT)
            write_word(out, result.value_or(0), word_size);
        if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
            write_word(out + word_size, result.has_value(), word_size);
        if (!result)
            status = VK_NOT_READY;
    }
    return status;
}

} // namespace tepui::vk
