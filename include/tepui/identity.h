#pragma once

#include "tepui/capabilities.h"
#include "util/digest.h"

// By these, an application finds that GL and Vulkan have one device, and can share its memory.
namespace tepui::hal {

inline Digest device_uuid(const Capabilities& capabilities) {
    return Digester().add_text(capabilities.name).digest();
}

inline Digest driver_uuid() {
    return Digester().add_text("Tepui " TEPUI_VERSION).digest();
}

} // namespace tepui::hal
