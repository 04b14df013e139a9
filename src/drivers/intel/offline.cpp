#include "drivers/intel/offline.h"

#include "drivers/intel/compiler/compile.h"

namespace tepui::intel {

std::vector<hal::Listing> compile_offline(hal::ProgramDesc desc, std::string& error) {
    try {
        return Compiler({std::move(desc), {}}).listings();
    } catch (const CompileError& refused) {
        error = refused.message;
        return {};
    }
}

} // namespace tepui::intel
