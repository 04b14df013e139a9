#include "tools/compile_target.h"

#include "tepui/program.h"
#include "tools/compile_input.h"

// The build lists the GPUs, as X(vc4) X(lima). Each has this function in its offline.h.
#define X(name)                                                                                              \
    namespace tepui::name {                                                                                  \
    std::vector<hal::Listing> compile_offline(hal::ProgramDesc desc, std::string& error);                    \
    }
TEPUI_TARGETS
#undef X

namespace tepui::tools {

namespace {

using Compiler = std::vector<hal::Listing> (*)(hal::ProgramDesc, std::string&);

Compiler find_compiler(std::string_view gpu) {
#define X(name)                                                                                              \
    if (gpu == #name)                                                                                        \
        return name::compile_offline;
    TEPUI_TARGETS
#undef X
    return nullptr;
}

} // namespace

bool is_target(std::string_view gpu) {
    return find_compiler(gpu);
}

std::string compile_for_target(std::string_view gpu, std::vector<std::unique_ptr<ir::Shader>> shaders,
                               const std::string& subject) {
    std::string text, error;
    for (const hal::Listing& listing : find_compiler(gpu)({std::move(shaders)}, error))
        text += "; " + listing.stage + " shader\n" + listing.machine_code;
    if (!error.empty())
        fail(subject, error);
    return text;
}

} // namespace tepui::tools
