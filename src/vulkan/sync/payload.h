#pragma once

#include "vulkan/device.h"

namespace tepui::vk {

// The timeline behind a fence or a semaphore. An import replaces it, for good or until the next use.
class Payload {
public:
    Payload(hal::Device& driver, uint64_t value, bool is_exportable);

    hal::Timeline& timeline() const { return temporary_ ? *temporary_ : *permanent_; }
    // Gives what was in use, which may be null.
    Ref<hal::Timeline> end_temporary() { return std::exchange(temporary_, {}); }

    // Takes the descriptor, unless it fails.
    VkResult import_fd(hal::Device& driver, int fd, bool is_temporary);
    VkResult export_fd(int* fd) const;

private:
    Ref<hal::Timeline> permanent_;
    Ref<hal::Timeline> temporary_;
};

// Completes the answer to a query about external fences or semaphores.
template <typename Properties>
void answer_external_payload(VkPhysicalDevice device, VkFlags type, Properties& properties,
                             VkFlags Properties::*features) {
    // Both kinds number their bits alike.
    properties = {properties.sType, properties.pNext};
    if (type != VK_EXTERNAL_FENCE_HANDLE_TYPE_OPAQUE_FD_BIT ||
        !PhysicalDevice::from(device)->has(hal::Feature::SharedTimelines))
        return;
    properties.exportFromImportedHandleTypes = properties.compatibleHandleTypes = type;
    properties.*features =
        VK_EXTERNAL_FENCE_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_FENCE_FEATURE_IMPORTABLE_BIT;
}

} // namespace tepui::vk
