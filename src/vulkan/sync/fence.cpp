#include "vulkan/sync/fence.h"

namespace tepui::vk {
namespace {

bool is_exportable(const VkFenceCreateInfo& info) {
    const auto* exported = find_in_chain<VkExportFenceCreateInfo>(info.pNext);
    return exported && exported->handleTypes;
}

} // namespace

Fence::Fence(Device& device, const VkFenceCreateInfo& info)
    : payload(device.driver, info.flags & VK_FENCE_CREATE_SIGNALED_BIT ? 1 : 0, is_exportable(info)) {}

void Fence::reset() {
    payload.end_temporary();
    if (const uint64_t value = payload.timeline().value(); value & 1)
        payload.timeline().signal(value + 1);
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

void GetPhysicalDeviceExternalFenceProperties(VkPhysicalDevice device,
                                              const VkPhysicalDeviceExternalFenceInfo* info,
                                              VkExternalFenceProperties* properties) {
    answer_external_payload(device, info->handleType, *properties,
                            &VkExternalFenceProperties::externalFenceFeatures);
}

VkResult ImportFenceFdKHR(VkDevice device, const VkImportFenceFdInfoKHR* info) {
    return Fence::from(info->fence)
        ->payload.import_fd(Device::from(device)->driver, info->fd,
                            info->flags & VK_FENCE_IMPORT_TEMPORARY_BIT);
}

VkResult GetFenceFdKHR(VkDevice, const VkFenceGetFdInfoKHR* info, int* fd) {
    return Fence::from(info->fence)->payload.export_fd(fd);
}

} // namespace tepui::vk
