#include "compiler/ir/rewrite.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

// Opaque members have no value to copy, and a length of 0.
void copy_vectors(Builder& b, Deref* to, Deref* from, AccessFlags access) {
    if (to->type->is_vector())
        return b.store(to, b.load(from, access), 0xf, access);
    for (uint32_t index = 0; index < to->type->length; ++index) {
        Deref* source = b.deref_child(from, index);
        copy_vectors(b, b.deref_child(to, index), source, access);
    }
}

} // namespace

bool lower_copies(Shader& shader) {
    return rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        if (instr->op != Op::copy_deref)
            return false;
        copy_vectors(build_before(b, instr), instr->source(0)->as<Deref>(), instr->source(1)->as<Deref>(),
                     instr->as<Intrinsic>()->imm.access);
        instr->remove();
        return true;
    });
}

} // namespace tepui::compiler
