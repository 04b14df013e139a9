#pragma once

#include "vulkan/device.h"

namespace tepui::vk {

struct Buffer : Object<Buffer, VkBuffer> {
    Buffer(Device& device, const VkBufferCreateInfo& info);

    uint64_t size;
    uint64_t padding; // that it asks for after its end
    Ref<hal::Memory> memory;
    uint64_t memory_offset = 0;
};

// The part of the range that lies inside the buffer; empty for a null or unbound one.
hal::BufferRange buffer_range(VkBuffer buffer, uint64_t offset, uint64_t size = VK_WHOLE_SIZE);

// Empty unless all four bytes lie inside the buffer.
hal::BufferRange word_at(VkBuffer buffer, uint64_t offset);

struct BufferView : Object<BufferView, VkBufferView> {
    BufferView(Device& device, const VkBufferViewCreateInfo& info);

    Ref<hal::View> view;
};

} // namespace tepui::vk
