#pragma once

#include "compiler/ir/instr.h"

namespace tepui::compiler {

// Whether an instruction may run for invocations that would have skipped it. Texture operations could, but
// cost too much; an address may be valid only under its guard.
inline bool can_speculate(const ir::Instr* instr) {
    if (instr->effect() != ir::Effect::Pure || instr->as<ir::ImageOp>() || instr->op == ir::Op::deref_cast)
        return false;
    if (instr->op == ir::Op::load_deref)
        return instr->source(0)->as<ir::Deref>()->mode != ir::Mode::mem_global;
    return instr->op != ir::Op::load_memory || instr->as<ir::Intrinsic>()->imm.mode != ir::Mode::mem_global;
}

} // namespace tepui::compiler
