#pragma once

#include "vulkan/device.h"

namespace tepui::vk {

struct QueryPool : Object<QueryPool, VkQueryPool> {
    QueryPool(Device& device, const VkQueryPoolCreateInfo& info);

    // A pool of the driver's for each number in a result, in order.
    std::vector<Ref<hal::QueryPool>> counters;
};

inline std::span<const Ref<hal::QueryPool>> counters_of(VkQueryPool handle) {
    return QueryPool::from(handle)->counters;
}

inline uint32_t result_word_size(VkQueryResultFlags flags) {
    return flags & VK_QUERY_RESULT_64_BIT ? sizeof(uint64_t) : sizeof(uint32_t);
}

} // namespace tepui::vk
