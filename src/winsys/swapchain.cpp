#include "winsys/swapchain.h"

#include "util/options.h"
#include "util/settings.h"
#include "winsys/hud.h"

#include <algorithm>

namespace tepui::winsys {

std::unique_ptr<Swapchain> create_swapchain(Surface& surface, hal::Device& device,
                                            const SwapchainDesc& desc) {
    if (!debug(Debug::Hud))
        return surface.create_swapchain(device, desc);
    SwapchainDesc for_hud = desc;
    for_hud.usage.set(hal::ImageUsage::Transfer);
    return add_hud(device, surface.create_swapchain(device, for_hud));
}

VblankMode vblank_mode() {
    const std::optional<unsigned> chosen = setting(Number::VblankMode);
    return chosen ? static_cast<VblankMode>(*chosen) : VblankMode::OnByDefault;
}

hal::Rect clip(int64_t x, int64_t y, int64_t width, int64_t height, const hal::Extent3D& extent) {
    const int64_t left = std::max<int64_t>(x, 0);
    const int64_t top = std::max<int64_t>(y, 0);
    const int64_t right = std::min<int64_t>(x + width, extent.width);
    const int64_t bottom = std::min<int64_t>(y + height, extent.height);
    if (left >= right || top >= bottom)
        return {};
    return {static_cast<int32_t>(left), static_cast<int32_t>(top), static_cast<uint32_t>(right - left),
            static_cast<uint32_t>(bottom - top)};
}

bool wait_until_ready(hal::Device& device, hal::TimelinePoint point, uint64_t timeout_ns) {
    return !point.timeline || device.wait({&point, 1}, false, timeout_ns) == hal::WaitResult::Reached;
}

} // namespace tepui::winsys
