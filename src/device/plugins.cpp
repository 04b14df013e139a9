#include "device/plugins.h"

#include "drm/node.h"
#include "tepui/plugin.h"
#include "util/log.h"
#include "util/private_library.h"

namespace tepui::device {

std::vector<std::string> list_plugins() {
    return {TEPUI_PLUGINS};
}

Ref<hal::Device> open_plugin(std::string_view name, std::string& reason) {
    const auto* plugin = static_cast<const hal::Plugin*>(load_private_library(name, "tepui_plugin", reason));
    if (!plugin)
        return {};
    const int node = drm::open_render_node(plugin->kernel_driver);
    if (node < 0) {
        reason =
            strprintf("no render node that can be opened has the kernel driver %s", plugin->kernel_driver);
        return {};
    }
    return plugin->open(node, reason);
}

} // namespace tepui::device
