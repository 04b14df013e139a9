#pragma once

#include "vulkan/device.h"
#include "vulkan/format.h"

namespace tepui::vk {

struct ImageView : Object<ImageView, VkImageView> {
    ImageView(Device& device, const VkImageViewCreateInfo& info);

    std::array<Ref<hal::View>, kMaxPlanes> planes;
};

// Null for a null handle, or a plane that it lacks.
inline hal::View* view_of(VkImageView handle, uint32_t plane = 0) {
    return handle ? ImageView::from(handle)->planes[plane].get() : nullptr;
}

Swizzle4 to_swizzle(const VkComponentMapping& mapping);

} // namespace tepui::vk
