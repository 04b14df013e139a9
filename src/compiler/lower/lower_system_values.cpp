#include "compiler/analysis/derefs.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

Value load(Builder& b, Builtin builtin, unsigned components, unsigned bit_size = 32) {
    return b.intrinsic(Op::load_system_value, {}, {.builtin = builtin}, components, bit_size);
}

Value local_invocation_id(Builder& b) {
    const std::array<uint32_t, 3>& size = b.shader.info.workgroup_size;
    const uint32_t invocations = size[0] * size[1] * size[2];
    const Value index = load(b, Builtin::LocalInvocationIndex, 1);
    std::array<Value, 3> id{};
    uint32_t stride = 1;
    for (unsigned axis = 0; axis < id.size(); ++axis) {
        id[axis] = size[axis] == 1 ? b.imm(0) : b.udiv(index, b.imm(stride));
        stride *= size[axis];
        if (stride != invocations)
            id[axis] = b.umod(id[axis], b.imm(size[axis]));
    }
    return b.vec(id);
}

Value global_invocation_id(Builder& b) {
    const std::array<uint32_t, 3>& size = b.shader.info.workgroup_size;
    const uint64_t sizes[] = {size[0], size[1], size[2]};
    const Value group = load(b, Builtin::WorkgroupId, 3);
    const Value first = b.imul(group, b.constant(sizes, 32));
    return b.iadd(first, local_invocation_id(b));
}

// SampleMaskIn is an array of one word, so its index does not matter.
Value lower_load(Builder& b, const Instr* read, Builtin builtin) {
    switch (builtin) {
    case Builtin::LocalInvocationId: return local_invocation_id(b);
    case Builtin::GlobalInvocationId: return global_invocation_id(b);
    default: return load(b, builtin, read->components, read->bit_size);
    }
}

} // namespace

bool lower_system_values(Shader& shader) {
    return rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        const Deref* deref = accessed_deref(instr);
        if (!deref || deref->mode != Mode::system_value)
            return false;
        replace(instr, lower_load(build_before(b, instr), instr, deref->root_variable()->builtin));
        return true;
    });
}

} // namespace tepui::compiler
