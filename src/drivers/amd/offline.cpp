#include "drivers/amd/offline.h"

#include "drivers/amd/compiler/compile.h"

namespace tepui::amd {

std::vector<hal::Listing> compile_offline(hal::ProgramDesc desc, std::string& error) {
    return gpu_base::try_compile(error, [&] {
        return list({with_pixel_shader(std::move(desc)), kBackendOptions});
    });
}

} // namespace tepui::amd
