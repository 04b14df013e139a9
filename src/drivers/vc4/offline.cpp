#include "drivers/vc4/offline.h"

#include "drivers/vc4/compiler/compile.h"

namespace tepui::vc4 {

std::vector<hal::Listing> compile_offline(hal::ProgramDesc desc, std::string& error) {
    return gpu_base::try_compile(error, [&] { return list(LinkedProgram(std::move(desc))); });
}

} // namespace tepui::vc4
