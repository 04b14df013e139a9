#pragma once

#include "gbm/abi.h"
#include "winsys/window_system.h"

#include <map>
#include <mutex>
#include <string_view>

namespace tepui::gbm {

constexpr char kBackendName[] = "tepui";

// It lies over any DRM node, which need not be that of the driver that draws.
struct Device : gbm_device {
    Ref<hal::Device> driver;
    Ref<winsys::WindowSystem> window_system;

    std::mutex mutex;
    // The kernel gives one handle to all imports of a buffer, and does not count them.
    std::map<uint32_t, unsigned> handle_owners;
};

// For EGL. Null if the gbm_device is another backend's.
inline Ref<winsys::WindowSystem> window_system_of(void* native) {
    auto* device = static_cast<gbm_device*>(native);
    const bool is_ours = device->name && std::string_view(device->name) == kBackendName;
    return is_ours ? static_cast<Device*>(device)->window_system : nullptr;
}

} // namespace tepui::gbm
