#include "vulkan/commands/command_buffer.h"

#include <unordered_set>

namespace tepui::vk {
namespace {

class CommandPool : public Object<CommandPool, VkCommandPool> {
public:
    CommandPool(Device& device, const VkAllocationCallbacks* callbacks)
        : device_(device), allocator_(device.allocator.unless(callbacks)) {}
    ~CommandPool() {
        for (CommandBuffer* buffer : buffers_)
            allocator_.destroy(buffer);
    }

    CommandBuffer* allocate(VkCommandBufferLevel level) {
        auto* buffer = allocator_.make<CommandBuffer>(VK_SYSTEM_ALLOCATION_SCOPE_OBJECT, device_, level);
        try {
            buffers_.insert(buffer);
        } catch (...) {
            allocator_.destroy(buffer);
            throw;
        }
        return buffer;
    }

    void free(CommandBuffer* buffer) {
        if (buffers_.erase(buffer))
            allocator_.destroy(buffer);
    }

    void reset() {
        for (CommandBuffer* buffer : buffers_)
            buffer->reset();
    }

private:
    Device& device_;
    Allocator allocator_;
    std::unordered_set<CommandBuffer*> buffers_;
};

} // namespace

VkResult CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo*,
                           const VkAllocationCallbacks* callbacks, VkCommandPool* pool) {
    return create<CommandPool>(device, callbacks, pool, callbacks);
}

void DestroyCommandPool(VkDevice device, VkCommandPool pool, const VkAllocationCallbacks* callbacks) {
    destroy<CommandPool>(device, pool, callbacks);
}

VkResult ResetCommandPool(VkDevice, VkCommandPool pool, VkCommandPoolResetFlags) {
    CommandPool::from(pool)->reset();
    return VK_SUCCESS;
}

// All of a pool's memory belongs to its command buffers.
void TrimCommandPool(VkDevice, VkCommandPool, VkCommandPoolTrimFlags) {}

VkResult AllocateCommandBuffers(VkDevice, const VkCommandBufferAllocateInfo* info, VkCommandBuffer* buffers) {
    CommandPool& pool = *CommandPool::from(info->commandPool);
    return allocate_all<CommandBuffer>(pool, {buffers, info->commandBufferCount},
                                       [&](size_t) { return pool.allocate(info->level); });
}

void FreeCommandBuffers(VkDevice, VkCommandPool pool, uint32_t count, const VkCommandBuffer* buffers) {
    for (VkCommandBuffer buffer : std::span(buffers, count))
        CommandPool::from(pool)->free(CommandBuffer::from(buffer));
}

} // namespace tepui::vk
