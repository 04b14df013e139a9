#include "drivers/intel/offline.h"

#include "drivers/intel/compiler/compile.h"

namespace tepui::intel {

std::vector<hal::Listing> compile_offline(hal::ProgramDesc desc, std::string& error) {
    return gpu_base::try_compile(error, [&] { return Compiler({std::move(desc), {}}).listings(); });
}

} // namespace tepui::intel
