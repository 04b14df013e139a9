#include "drivers/cpu/driver.h"

#include "drivers/cpu/device.h"
#include "drivers/cpu/routine.h"
#include "util/private_library.h"

namespace tepui::cpu {

namespace {

// The core library's rasteriser is built for AVX2, so an x86-64 without it takes a second build. Null, with
// the cause in `reason`, if that is missing.
BaselinePlugin find_build([[maybe_unused]] std::string& reason) {
#ifdef __x86_64__
    if (default_engine() == Engine::Llvm) {
        const auto* plugin =
            static_cast<const BaselinePlugin*>(load_private_library("cpu_baseline", "tepui_plugin", reason));
        return plugin ? *plugin : nullptr;
    }
#endif
    return create_device;
}

} // namespace

bool is_supported(std::string& reason) {
    if (default_engine() == Engine::MachineCode)
        return true;
    std::string missing = missing_for(Engine::Llvm, vector_lanes());
    if (missing.empty() && find_build(missing))
        return true;
    reason = "without AVX2 it needs its plug-ins, which are built with LLVM 19: " + missing;
    return false;
}

Ref<hal::Device> open_device() {
    std::string reason;
    const BaselinePlugin create = find_build(reason);
    return create ? create() : nullptr;
}

} // namespace tepui::cpu
