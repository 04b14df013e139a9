#include "compiler/analysis/derefs.h"
#include "compiler/ir/combine.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

Builtin system_value_read_by(Instr* instr) {
    if (instr->op == Op::load_system_value)
        return instr->as<Intrinsic>()->imm.builtin;
    const Deref* deref = accessed_deref(instr);
    return deref && deref->mode == Mode::system_value ? deref->root_variable()->builtin : Builtin::None;
}

// Null if the instruction has nothing to do with subgroups.
Value value_when_alone(Builder& b, Instr* instr) {
    switch (instr->op) {
    case Op::ballot: return b.convert(Op::b2i, instr->source(0), 64);
    case Op::read_invocation:
    case Op::reduce: return instr->source(0);
    case Op::exclusive_scan:
        return b.imm(identity_of(instr->as<Intrinsic>()->imm.reduce, instr->bit_size), instr->bit_size);
    default: break;
    }
    switch (system_value_read_by(instr)) {
    case Builtin::SubgroupSize: return b.imm(1);
    case Builtin::SubgroupInvocation: return b.imm(0);
    case Builtin::SubgroupId:
        return b.intrinsic(Op::load_system_value, {}, {.builtin = Builtin::LocalInvocationIndex}, 1);
    case Builtin::SubgroupCount: return b.imm(b.shader.info.workgroup_invocations());
    default: return nullptr;
    }
}

} // namespace

bool lower_single_subgroups(Shader& shader) {
    return rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        const Value value =
            instr->as<Intrinsic>() ? value_when_alone(build_before(b, instr), instr) : nullptr;
        if (value)
            replace(instr, value);
        return value != nullptr;
    });
}

} // namespace tepui::compiler
