#include "drivers/v3d/offline.h"

#include "drivers/v3d/compiler/compile.h"

namespace tepui::v3d {

std::vector<hal::Listing> compile_offline(hal::ProgramDesc desc, std::string& error) {
    return gpu_base::try_compile(error, [&] {
        return Compiler({std::move(desc), kBackendOptions}).listings();
    });
}

} // namespace tepui::v3d
