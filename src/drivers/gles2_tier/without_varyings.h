#pragma once

#include "compiler/ir/clone.h"
#include "compiler/pipeline.h"

namespace tepui::gles2_tier {

// The part of a lowered vertex shader that writes built-in outputs.
inline std::unique_ptr<ir::Shader> without_varyings(const ir::Shader& vertex) {
    std::unique_ptr<ir::Shader> shader = ir::clone(vertex);
    for (ir::Instr* instr : shader->entry->body) {
        if (instr->op == ir::Op::store_output &&
            instr->as<ir::Intrinsic>()->imm.location < ir::kGenericLocations)
            instr->remove();
    }
    compiler::optimize(*shader);
    return shader;
}

} // namespace tepui::gles2_tier
