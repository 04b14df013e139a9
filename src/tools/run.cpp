// tepui-run runs a program on the libraries of the build folder or the installed folder that holds this file.
// It first checks that they load, since the loaders would fall back to another driver without a word.

#include "device/device.h"
#include "util/log.h"

#include <cstring>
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
constexpr char kUsage[] = R"(Usage: tepui-run [--gpu NAME] PROGRAM [ARGUMENT...]
       tepui-run --env
Runs an OpenGL or Vulkan program on Tepui.
  --gpu NAME   on the driver of that GPU, and a model of the GPU in place of the hardware (only in a build)
  --env        prints the variables that choose Tepui, as NAME=VALUE lines
)";
constexpr char kVirtualGpu[] = "tests/virtual_gpu/virtual-gpu";
constexpr char kEglManifest[] = "src/egl/tepui_egl.json";
constexpr char kVulkanManifest[] = "src/vulkan/tepui_icd.json";
constexpr char kGbmBackend[] = "src/gbm/tepui_gbm.so";

using Variables = std::vector<std::pair<const char*, std::string>>;

// Files are named by their place in a build. Once installed, they all lie in one folder.
path locate(const path& folder, const path& file) {
    return folder / (access((folder / "src").c_str(), F_OK) == 0 ? file : file.filename());
}

bool can_load(const path& folder) {
    for (const char* library : kLibraries) {
        if (!dlopen(locate(folder, library).c_str(), RTLD_NOW)) {
            log_message("cannot load %s", dlerror());
            return false;
        }
    }
    for (const char* manifest : {kEglManifest, kVulkanManifest}) {
        if (const path file = locate(folder, manifest); access(file.c_str(), R_OK) != 0) {
            log_message("cannot read %s: %s", file.c_str(), std::strerror(errno));
            return false;
        }
    }
    return !tepui::device::list_adapters().empty();
}

Variables choosing_variables(const path& folder) {
    const path egl = locate(folder, kEglManifest).parent_path();
    std::string libraries = egl == folder ? egl.string() : egl.string() + ":" + (folder / "src/glx").string();
    if (const char* inherited = std::getenv("LD_LIBRARY_PATH"); inherited && *inherited)
        libraries.append(":").append(inherited);
    Variables variables = {
        {"LD_LIBRARY_PATH", libraries},
        {"__EGL_VENDOR_LIBRARY_FILENAMES", locate(folder, kEglManifest)},
        {"__GLX_VENDOR_LIBRARY_NAME", "tepui"},
        {"VK_DRIVER_FILES", locate(folder, kVulkanManifest)},
        {"VK_ICD_FILENAMES", locate(folder, kVulkanManifest)},
    };
    if (const path gbm = locate(folder, kGbmBackend); access(gbm.c_str(), R_OK) == 0)
        variables.insert(variables.end(),
                         {{"GBM_BACKEND", "tepui"}, {"GBM_BACKENDS_PATH", gbm.parent_path()}});
    return variables;
}

int execute(char** command) {
    execvp(command[0], command);
    const int cause = errno;
    log_message("cannot run %s: %s", command[0], std::strerror(cause));
    return cause == ENOENT ? kNotFound : kCannotExecute;
}

// Under the model, the launcher starts again, and so checks that the driver loads and finds its GPU.
int run_on_model(const path& build, char* gpu, std::span<char*> program) {
    std::string host = build / kVirtualGpu, launcher = build / "tepui-run";
    std::vector<char*> command = {host.data(), gpu, launcher.data()};
    command.insert(command.end(), program.begin(), program.end());
    command.push_back(nullptr);
    setenv("TEPUI_DEVICE", gpu, true);
    return execute(command.data());
}

} // namespace

int main(int count, char** arguments) {
    const std::string_view first = count > 1 ? arguments[1] : "";
    const int program = first == "--gpu" ? 3 : 1;
    if (count <= program || first == "--help") {
        std::fputs(kUsage, count <= program ? stderr : stdout);
        return count <= program ? EX_USAGE : EX_OK;
    }
    const path build = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    if (build.string().find_first_of(":;") != std::string::npos) {
        log_message("the loaders' search paths cannot hold %s, which has a colon or semicolon",
                    build.c_str());
        return EX_UNAVAILABLE;
    }
    if (first == "--gpu")
        return run_on_model(build, arguments[2], {arguments + program, arguments + count});
    if (!can_load(build)) {
        log_message("not starting %s, which would not run on Tepui", arguments[1]);
        return EX_UNAVAILABLE;
    }
    const bool only_prints = first == "--env";
    for (const auto& [name, value] : choosing_variables(build)) {
        if (only_prints)
            std::printf("%s=%s\n", name, value.c_str());
        else
            setenv(name, value.c_str(), true);
    }
    return only_prints ? EX_OK : execute(arguments + 1);
}
