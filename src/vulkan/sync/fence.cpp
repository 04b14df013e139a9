#include "vulkan/sync/fence.h"

namespace tepui::vk {

Fence::Fence(Device& device, const VkFenceCreateInfo& info)
    : timeline_(device.driver.create_timeline(0)), value_(info.flags & VK_FENCE_CREATE_SIGNALED_BIT ? 0 : 1) {
}

VkResult CreateFence(VkDevice device, const VkFenceCreateInfo* info, const VkAllocationCallbacks* callbacks,
                     VkFence* fence) {
    return create<Fence>(device, callbacks, fence, *info);
}

void DestroyFence(VkDevice device, VkFence fence, const VkAllocationCallbacks* callbacks) {
    destroy<Fence>(device, fence, callbacks);
}

VkResult ResetFences(VkDevice, uint32_t count, const VkFence* fences) {
    for (VkFence fence : std::span(fences, count))
        Fence::from(fence)->reset();
    return VK_SUCCESS;
}

VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 wait_all,
                       uint64_t timeout) {
    std::vector<hal::TimelinePoint> points;
    for (VkFence fence : std::span(fences, count))
        points.push_back(Fence::from(fence)->point());
    return wait(Device::from(device)->driver, points, !wait_all, timeout);
}

VkResult GetFenceStatus(VkDevice device, VkFence fence) {
    return WaitForFences(device, 1, &fence, true, 0) == VK_SUCCESS ? VK_SUCCESS : VK_NOT_READY;
}

} // namespace tepui::vk
