#include "vulkan/sync/event.h"

namespace tepui::vk {

Event::Event(Device& device) : memory_(require_memory(device.driver.allocate(sizeof(uint32_t)))) {
    word() = 0;
}

VkResult CreateEvent(VkDevice device, const VkEventCreateInfo*, const VkAllocationCallbacks* callbacks,
                     VkEvent* event) {
    return create<Event>(device, callbacks, event);
}

void DestroyEvent(VkDevice device, VkEvent event, const VkAllocationCallbacks* callbacks) {
    destroy<Event>(device, event, callbacks);
}

VkResult GetEventStatus(VkDevice, VkEvent event) {
    return Event::from(event)->word() ? VK_EVENT_SET : VK_EVENT_RESET;
}

VkResult SetEvent(VkDevice, VkEvent event) {
    Event::from(event)->word() = 1;
    return VK_SUCCESS;
}

VkResult ResetEvent(VkDevice, VkEvent event) {
    Event::from(event)->word() = 0;
    return VK_SUCCESS;
}

} // namespace tepui::vk
