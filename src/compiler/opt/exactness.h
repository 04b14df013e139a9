#pragma once

#include "compiler/ir/shader.h"

namespace tepui::compiler {

// Whether a rewrite may round the instruction differently, and ignore infinities, NaNs and the sign of zero.
inline bool is_inexact(const ir::Shader& shader, const ir::Instr* instr) {
    return !instr->exact && !shader.info.float_controls.has(ir::FloatControl::PreserveSpecialValues);
}

// Whether the value is rounded to a whole number. Then a quotient that is one bit short is off by one.
inline bool is_rounded_to_whole(const ir::Instr* value) {
    using enum ir::Op;
    for (const ir::Use* use = value->first_use; use; use = use->next) {
        const ir::Op op = use->user->op;
        if (op == ffloor || op == fceil || op == ftrunc || op == ffract || op == f2i || op == f2u)
            return true;
    }
    return false;
}

} // namespace tepui::compiler
