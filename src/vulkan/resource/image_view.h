#pragma once

#include "vulkan/device.h"

namespace tepui::vk {

struct ImageView : Object<ImageView, VkImageView> {
    ImageView(Device& device, const VkImageViewCreateInfo& info);

    Ref<hal::View> view;
};

// Null for a null handle.
inline hal::View* view_of(VkImageView handle) {
    return handle ? ImageView::from(handle)->view.get() : nullptr;
}

} // namespace tepui::vk
