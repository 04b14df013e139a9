#include "vulkan/sync/semaphore.h"

namespace tepui::vk {

Semaphore::Semaphore(Device& device, const VkSemaphoreCreateInfo& info) {
    const auto* type = find_in_chain<VkSemaphoreTypeCreateInfo>(info.pNext);
    is_binary_ = !type || type->semaphoreType == VK_SEMAPHORE_TYPE_BINARY;
    timeline_ = device.driver.create_timeline(is_binary_ ? 0 : type->initialValue);
}

VkResult CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo* info,
                         const VkAllocationCallbacks* callbacks, VkSemaphore* semaphore) {
    return create<Semaphore>(device, callbacks, semaphore, *info);
}

void DestroySemaphore(VkDevice device, VkSemaphore semaphore, const VkAllocationCallbacks* callbacks) {
    destroy<Semaphore>(device, semaphore, callbacks);
}

VkResult GetSemaphoreCounterValue(VkDevice, VkSemaphore semaphore, uint64_t* value) {
    *value = Semaphore::from(semaphore)->value();
    return VK_SUCCESS;
}

VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout) {
    std::vector<hal::TimelinePoint> points;
    for (uint32_t index = 0; index < info->semaphoreCount; ++index)
        points.push_back(Semaphore::from(info->pSemaphores[index])->wait_point(info->pValues[index]));
    return wait(Device::from(device)->driver, points, info->flags & VK_SEMAPHORE_WAIT_ANY_BIT, timeout);
}

VkResult SignalSemaphore(VkDevice, const VkSemaphoreSignalInfo* info) {
    const hal::TimelinePoint point = Semaphore::from(info->semaphore)->signal_point(info->value);
    point.timeline->signal(point.value);
    return VK_SUCCESS;
}

} // namespace tepui::vk
