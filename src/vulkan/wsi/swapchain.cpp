#include "vulkan/wsi/swapchain.h"

#include "vulkan/format.h"
#include "vulkan/sync/fence.h"
#include "vulkan/sync/semaphore.h"
#include "vulkan/wsi/surface.h"

namespace tepui::vk {
namespace {

void signal(const hal::TimelinePoint& point) {
    point.timeline->signal(point.value);
}

std::vector<hal::Rect> damage_of(const VkPresentInfoKHR& info, uint32_t index, const hal::Extent3D& extent) {
    const auto* regions = find_in_chain<VkPresentRegionsKHR>(info.pNext);
    std::vector<hal::Rect> damage;
    if (!regions || !regions->pRegions || !regions->pRegions[index].pRectangles)
        return damage;
    const VkPresentRegionKHR& region = regions->pRegions[index];
    for (const VkRectLayerKHR& given : std::span(region.pRectangles, region.rectangleCount)) {
        const hal::Rect area =
            winsys::clip(given.offset.x, given.offset.y, given.extent.width, given.extent.height, extent);
        if (area.width)
            damage.push_back(area);
    }
    return damage;
}

} // namespace

Swapchain::Swapchain(Device& device, const VkSwapchainCreateInfoKHR& info)
    : extent{info.imageExtent.width, info.imageExtent.height},
      mode(static_cast<winsys::PresentMode>(info.presentMode)) {
    // Its frames must reach the window before ours.
    if (Swapchain* old = from(info.oldSwapchain)) {
        old->is_retired = true;
        old->chain->wait_for_presents();
    }
    const Surface& surface = *Surface::from(info.surface);
    surface.extent(); // so that a lost window is not taken for a lack of memory
    const winsys::SwapchainDesc desc = {
        .format = require_format(device.driver, info.imageFormat),
        .width = info.imageExtent.width,
        .height = info.imageExtent.height,
        // One waits in the mailbox, and the application must not wait for it.
        .image_count = info.minImageCount + (mode == winsys::PresentMode::Mailbox),
        .usage = to_usage(info.imageUsage, format_features(device.driver, info.imageFormat)),
        .is_opaque = info.compositeAlpha == VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR};
    chain = require_memory(winsys::create_swapchain(*surface.window, device.driver, desc));
    for (const Ref<hal::Image>& image : chain->images())
        images.emplace_back(image);
}

VkResult Swapchain::status() const {
    switch (chain->status()) {
    case winsys::SurfaceStatus::Ok: return VK_SUCCESS;
    case winsys::SurfaceStatus::Resized: return VK_ERROR_OUT_OF_DATE_KHR;
    default: return VK_ERROR_SURFACE_LOST_KHR;
    }
}

VkResult CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR* info,
                            const VkAllocationCallbacks* callbacks, VkSwapchainKHR* swapchain) {
    return create<Swapchain>(device, callbacks, swapchain, *info);
}

void DestroySwapchainKHR(VkDevice device, VkSwapchainKHR swapchain, const VkAllocationCallbacks* callbacks) {
    destroy<Swapchain>(device, swapchain, callbacks);
}

VkResult GetSwapchainImagesKHR(VkDevice, VkSwapchainKHR swapchain, uint32_t* count, VkImage* images) {
    std::vector<VkImage> handles;
    for (Image& image : Swapchain::from(swapchain)->images)
        handles.push_back(image.handle());
    return enumerate(handles, count, images);
}

// An acquired image is free at once, so the host signals.
VkResult AcquireNextImageKHR(VkDevice, VkSwapchainKHR handle, uint64_t timeout, VkSemaphore semaphore,
                             VkFence fence, uint32_t* index) {
    const Swapchain& swapchain = *Swapchain::from(handle);
    if (const VkResult status = swapchain.is_retired ? VK_ERROR_OUT_OF_DATE_KHR : swapchain.status();
        status != VK_SUCCESS)
        return status;
    const std::optional<uint32_t> image = swapchain.chain->acquire(timeout);
    if (!image && swapchain.status() == VK_ERROR_SURFACE_LOST_KHR)
        return VK_ERROR_SURFACE_LOST_KHR;
    if (!image)
        return timeout ? VK_TIMEOUT : VK_NOT_READY;
    *index = *image;
    if (semaphore)
        signal(Semaphore::from(semaphore)->signal_point());
    if (fence)
        signal(Fence::from(fence)->point());
    return VK_SUCCESS;
}

VkResult AcquireNextImage2KHR(VkDevice device, const VkAcquireNextImageInfoKHR* info, uint32_t* index) {
    return AcquireNextImageKHR(device, info->swapchain, info->timeout, info->semaphore, info->fence, index);
}

VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR* info) {
    Batch batch;
    for (VkSemaphore semaphore : std::span(info->pWaitSemaphores, info->waitSemaphoreCount))
        Semaphore::from(semaphore)->add_wait(batch);
    const hal::TimelinePoint ready = Queue::from(queue)->submit(std::move(batch));
    VkResult worst = VK_SUCCESS;
    for (uint32_t index = 0; index < info->swapchainCount; ++index) {
        const Swapchain& swapchain = *Swapchain::from(info->pSwapchains[index]);
        swapchain.chain->present(
            {info->pImageIndices[index], ready, swapchain.mode, damage_of(*info, index, swapchain.extent)});
        const VkResult status = swapchain.status();
        if (info->pResults)
            info->pResults[index] = status;
        if (status != VK_SUCCESS && worst != VK_ERROR_SURFACE_LOST_KHR)
            worst = status;
    }
    return worst;
}

} // namespace tepui::vk
