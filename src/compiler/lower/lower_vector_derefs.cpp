#include "compiler/analysis/derefs.h"
#include "compiler/ir/library.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

// Other invocations may write the vector's other components, so these keep their narrow accesses, as do the
// outputs of a control shader.
constexpr Modes kSharedModes = {Mode::mem_ssbo, Mode::mem_shared, Mode::mem_global};

void widen_store(Builder& b, Intrinsic* store, Deref* vector, Value index) {
    const Value scalar = store->source(1);
    const unsigned components = vector->type->components;
    if (const auto lane = constant_bits(index)) {
        if (*lane < components)
            b.store(vector, b.splat(scalar, components), 1u << *lane, store->imm.access);
    } else {
        const Value old = b.load(vector, store->imm.access);
        b.store(vector, library::insert(b, old, index, scalar), 0xf, store->imm.access);
    }
    store->remove();
}

void widen_load(Builder& b, Intrinsic* load, Deref* vector, Value index) {
    replace(load, library::extract(b, repeat_access(b, load, vector), index));
}

} // namespace

bool lower_vector_derefs(Shader& shader) {
    return rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        Deref* component = accessed_deref(instr);
        Deref* vector = component ? component->parent() : nullptr;
        if (!vector || !vector->type->is_vector() || kSharedModes.has(vector->mode))
            return false;
        if (b.shader.stage == Stage::TessControl && vector->mode == Mode::shader_out)
            return false;
        const auto widen = instr->op == Op::store_deref ? widen_store : widen_load;
        widen(build_before(b, instr), instr->as<Intrinsic>(), vector, component->source(1));
        if (!component->is_used())
            component->remove();
        return true;
    });
}

} // namespace tepui::compiler
