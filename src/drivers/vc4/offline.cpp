#include "drivers/vc4/offline.h"

#include "drivers/vc4/compiler/compile.h"

namespace tepui::vc4 {

std::vector<hal::Listing> compile_offline(hal::ProgramDesc desc, std::string& error) {
    try {
        return list(LinkedProgram(std::move(desc)));
    } catch (const CompileError& refused) {
        error = refused.message;
        return {};
    }
}

} // namespace tepui::vc4
