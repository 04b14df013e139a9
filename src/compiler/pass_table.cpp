#include "compiler/pass_table.h"

#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"
#include "compiler/lower/passes.h"
#include "compiler/opt/passes.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::compiler {

#define PASS(name, summary) constinit const Pass pass::name = {#name, summary, compiler::name};
#include "compiler/lower/passes.def"
#include "compiler/opt/passes.def"
#undef PASS

std::span<const Pass* const> all_passes() {
    static constexpr const Pass* kPasses[] = {
#define PASS(name, summary) &pass::name,
#include "compiler/lower/passes.def"
#include "compiler/opt/passes.def"
#undef PASS
    };
    return kPasses;
}

const Pass* find_pass(std::string_view name) {
    for (const Pass* candidate : all_passes()) {
        if (candidate->name == name)
            return candidate;
    }
    return nullptr;
}

bool run_pass(ir::Shader& shader, const Pass& pass) {
    const bool changed = pass.run(shader);
    if (changed)
        check_after(shader, pass.name);
    return changed;
}

void check_after(const ir::Shader& shader, std::string_view step) {
    if (debug(Debug::Passes))
        log_message("after %s:\n%s", std::string(step).c_str(), ir::print(shader).c_str());
    if (!debug(Debug::Validate))
        return;
    if (const std::string fault = ir::validate(shader); !fault.empty())
        internal_error("invalid IR after %s: %s", std::string(step).c_str(), fault.c_str());
}

} // namespace tepui::compiler
