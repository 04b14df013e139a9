#pragma once

#include "vulkan/device.h"
#include "winsys/sync_file.h"

namespace tepui::vk {

// The timeline behind a fence or a semaphore. An import replaces it, for good or until the next use.
class Payload {
public:
    Payload(hal::Device& driver, uint64_t value, bool is_exportable);

    hal::Timeline& timeline() const { return temporary_ ? *temporary_ : *permanent_; }
    bool has_sync_file() const { return temporary_ && is_sync_file_; }
    // Gives what was in use, which may be null.
    Ref<hal::Timeline> end_temporary() { return std::exchange(temporary_, {}); }

    // Takes the descriptor, unless it fails.
    VkResult import_fd(hal::Device& driver, int fd, bool is_temporary);
    VkResult export_fd(int* fd) const;
    // For the next use, as a timeline that reaches 1. A descriptor of -1 is a signalled one.
    VkResult import_sync_file(hal::Device& driver, int fd);

private:
    Ref<hal::Timeline> permanent_;
    Ref<hal::Timeline> temporary_;
    bool is_sync_file_ = false;
};

// A sync file for a point that a submit signals. It may wait for the point.
int export_sync_file(hal::Device& driver, hal::TimelinePoint point);

// Completes the answer to a query about external fences or semaphores.
template <typename Properties>
void answer_external_payload(VkPhysicalDevice device, VkFlags type, bool is_sync_file, Properties& properties,
                             VkFlags Properties::*features) {
    // Both kinds number their features, and the opaque descriptor, alike.
    properties = {properties.sType, properties.pNext};
    if ((type != VK_EXTERNAL_FENCE_HANDLE_TYPE_OPAQUE_FD_BIT && !is_sync_file) ||
        !PhysicalDevice::from(device)->has(hal::Feature::SharedTimelines))
        return;
    properties.compatibleHandleTypes = type;
    properties.*features = VK_EXTERNAL_FENCE_FEATURE_IMPORTABLE_BIT;
    if (is_sync_file && !winsys::signalled_sync_file(*PhysicalDevice::from(device)->driver))
        return;
    properties.exportFromImportedHandleTypes = type;
    properties.*features |= VK_EXTERNAL_FENCE_FEATURE_EXPORTABLE_BIT;
}

} // namespace tepui::vk
