#include "drivers/freedreno/offline.h"

#include "drivers/freedreno/compiler/compile.h"
#include "drivers/gpu_base/compile_error.h"

namespace tepui::freedreno {

std::vector<hal::Listing> compile_offline(hal::ProgramDesc desc, std::string& error) {
    return gpu_base::try_compile(error, [&] { return make_ref<Shaders>(std::move(desc))->listings(); });
}

} // namespace tepui::freedreno
