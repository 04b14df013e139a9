#include "compiler/ir/rewrite.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

// Only after inlining is the entry function the one user of every global.
bool globals_to_locals(Shader& shader) {
    bool changed = false;
    for (const auto& variable : shader.variables) {
        if (variable->mode == Mode::shader_temp) {
            variable->mode = Mode::function_temp;
            changed = true;
        }
    }
    if (changed)
        settle_variables(shader);
    return changed;
}

} // namespace tepui::compiler
