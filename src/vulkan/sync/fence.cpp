#include "vulkan/sync/fence.h"

namespace tepui::vk {
namespace {

bool is_exportable(const VkFenceCreateInfo& info) {
    const auto* exported = find_in_chain<VkExportFenceCreateInfo>(info.pNext);
    return exported && exported->handleTypes & VK_EXTERNAL_FENCE_HANDLE_TYPE_OPAQUE_FD_BIT;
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
    answer_external_payload(device, info->handleType,
                            info->handleType == VK_EXTERNAL_FENCE_HANDLE_TYPE_SYNC_FD_BIT, *properties,
                            &VkExternalFenceProperties::externalFenceFeatures);
}

VkResult ImportFenceFdKHR(VkDevice device, const VkImportFenceFdInfoKHR* info) {
    hal::Device& driver = Device::from(device)->driver;
    Payload& payload = Fence::from(info->fence)->payload;
    if (info->handleType == VK_EXTERNAL_FENCE_HANDLE_TYPE_SYNC_FD_BIT)
        return payload.import_sync_file(driver, info->fd);
    return payload.import_fd(driver, info->fd, info->flags & VK_FENCE_IMPORT_TEMPORARY_BIT);
}

// Exporting a sync file resets the fence, which must have been signalled for that.
VkResult GetFenceFdKHR(VkDevice device, const VkFenceGetFdInfoKHR* info, int* fd) {
    Fence& fence = *Fence::from(info->fence);
    if (info->handleType != VK_EXTERNAL_FENCE_HANDLE_TYPE_SYNC_FD_BIT)
        return fence.payload.export_fd(fd);
    WaitForFences(device, 1, &info->fence, true, hal::kForever);
    fence.reset();
    *fd = winsys::signalled_sync_file(Device::from(device)->driver).release();
    return VK_SUCCESS;
}

} // namespace tepui::vk
