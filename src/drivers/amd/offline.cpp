#include "drivers/amd/offline.h"

#include "drivers/amd/compiler/compile.h"

namespace tepui::amd {

std::vector<hal::Listing> compile_offline(hal::ProgramDesc desc, std::string& error) {
    try {
        return list({with_pixel_shader(std::move(desc)), kBackendOptions});
    } catch (const CompileError& refused) {
        error = refused.message;
        return {};
    }
}

} // namespace tepui::amd
