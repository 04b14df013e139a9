#pragma once

#include "vulkan/device.h"

namespace tepui::vk {

struct QueryPool : Object<QueryPool, VkQueryPool> {
    QueryPool(Device& device, const VkQueryPoolCreateInfo& info);

    Ref<hal::QueryPool> pool;
};

inline uint32_t result_word_size(VkQueryResultFlags flags) {
    return flags & VK_QUERY_RESULT_64_BIT ? sizeof(uint64_t) : sizeof(uint32_t);
}

} // namespace tepui::vk
