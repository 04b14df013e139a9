#include "device/plugins.h"

#include "drm/node.h"
#include "tepui/plugin.h"
#include "util/log.h"

#include <dlfcn.h>

namespace tepui::device {

namespace {

std::string path_of(std::string_view name) {
    Dl_info core = {};
    dladdr(reinterpret_cast<const void*>(&list_plugins), &core);
    std::string path = core.dli_fname ? core.dli_fname : "";
    path.erase(path.rfind('/') + 1);
    return path.append("libtepui_").append(name).append(".so");
}

} // namespace

std::vector<std::string> list_plugins() {
    return {TEPUI_PLUGINS};
}

Ref<hal::Device> open_plugin(std::string_view name, std::string& reason) {
    void* library = dlopen(path_of(name).c_str(), RTLD_NOW);
    const auto* plugin = library ? static_cast<const hal::Plugin*>(dlsym(library, "tepui_plugin")) : nullptr;
    if (!plugin) {
        reason = dlerror();
        return {};
    }
    const int node = drm::open_render_node(plugin->kernel_driver);
    if (node < 0) {
        reason =
            strprintf("no render node that can be opened has the kernel driver %s", plugin->kernel_driver);
        return {};
    }
    return plugin->open(node, reason);
}

} // namespace tepui::device
