// tepui-run PROGRAM [ARGUMENT...]: runs a program on the libraries of the build folder that holds this file.
// It first checks that they load, since the loaders would fall back to another driver without a word.

#include "device/device.h"
#include "util/log.h"

#include <dlfcn.h>
#include <filesystem>
#include <sysexits.h>
#include <unistd.h>

namespace {

using std::filesystem::path;
using tepui::log_message;

// As a shell has them.
constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;

constexpr const char* kLibraries[] = {
    "src/egl/libEGL_tepui.so.0",
#ifdef TEPUI_X11
    "src/glx/libGLX_tepui.so.0",
#endif
    "src/vulkan/libvulkan_tepui.so",
};
constexpr char kEglManifest[] = "src/egl/tepui_egl.json";
constexpr char kVulkanManifest[] = "src/vulkan/tepui_icd.json";

bool can_load(const path& build) {
    for (const char* library : kLibraries) {
        if (!dlopen((build / library).c_str(), RTLD_NOW)) {
            log_message("cannot load %s", dlerror());
            return false;
        }
    }
    for (const char* manifest : {kEglManifest, kVulkanManifest}) {
        if (access((build / manifest).c_str(), R_OK) != 0) {
            log_message("cannot read %s: %s", (build / manifest).c_str(), std::strerror(errno));
            return false;
        }
    }
    return !tepui::device::list_adapters().empty();
}

void set_environment(const path& build) {
    std::string libraries = (build / "src/egl").string() + ":" + (build / "src/glx").string();
    if (const char* inherited = std::getenv("LD_LIBRARY_PATH"); inherited && *inherited)
        libraries.append(":").append(inherited);
    const std::pair<const char*, std::string> variables[] = {
        {"LD_LIBRARY_PATH", libraries},
        {"__EGL_VENDOR_LIBRARY_FILENAMES", build / kEglManifest},
        {"__GLX_VENDOR_LIBRARY_NAME", "tepui"},
        {"VK_DRIVER_FILES", build / kVulkanManifest},
        {"VK_ICD_FILENAMES", build / kVulkanManifest},
    };
    for (const auto& [name, value] : variables)
        setenv(name, value.c_str(), true);
}

} // namespace

int main(int count, char** arguments) {
    if (count < 2 || arguments[1] == std::string_view("--help")) {
        std::fputs("Usage: tepui-run PROGRAM [ARGUMENT...]\nRuns an OpenGL or Vulkan program on Tepui.\n",
                   count < 2 ? stderr : stdout);
        return count < 2 ? EX_USAGE : EX_OK;
    }
    const path build = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    if (build.string().find_first_of(":;") != std::string::npos) {
        log_message("the loaders' search paths cannot hold %s, which has a colon or semicolon",
                    build.c_str());
        return EX_UNAVAILABLE;
    }
    if (!can_load(build)) {
        log_message("not starting %s, which would not run on Tepui", arguments[1]);
        return EX_UNAVAILABLE;
    }
    set_environment(build);
    execvp(arguments[1], arguments + 1);
    const int cause = errno;
    log_message("cannot run %s: %s", arguments[1], std::strerror(cause));
    return cause == ENOENT ? kNotFound : kCannotExecute;
}
