#include "winsys/window_system.h"

#include "util/log.h"
#include "util/private_library.h"

#include <cstdlib>

namespace tepui::winsys {

Ref<WindowSystem> open_window_system(const NativeDisplay& display) {
    const bool is_x11 = display.platform != Platform::Wayland;
    if (is_x11 && !display.handle && !std::getenv("DISPLAY"))
        return {};
    std::string reason;
    const auto* module = static_cast<const Module*>(
        load_private_library(is_x11 ? "x11" : "wayland", "tepui_window_system", reason));
    if (!module) {
        log_message("cannot load %s", reason.c_str());
        return {};
    }
    return module->open(display);
}

} // namespace tepui::winsys
