#pragma once

#include "linker/parts.h"
#include "linker/stage.h"

#include <set>

namespace tepui::linker {

// A source of an instruction that names part of a uniform or of a block.
struct UniformAccess {
    const Stage* stage = nullptr;
    ir::Instr* user = nullptr;
    unsigned source = 0;
    std::vector<ir::Deref*> chain; // from the variable down

    const ir::Type& type() const { return *chain.back()->type; }
};

// A uniform, or a uniform or buffer block, over all stages.
struct SharedVariable {
    const ir::Variable* variable = nullptr; // as the first of them declares it
    const glsl::Block* block = nullptr;
    glsl::VariableLayout layout;
    StageSet declaring_stages;
    std::vector<ir::Variable*> declarations;
    std::vector<UniformAccess> accesses;
    std::set<Use> uses;

    // Where it lies, once it is listed: in the default block, at a slot of its own, or at several. The opaque
    // values that differ only in their array indices have consecutive slots, and the key is the members on
    // the way to them.
    const ir::Type* laid_out = nullptr;
    uint32_t first_word = 0;
    std::map<AccessPath, uint32_t> first_slots;

    bool is_counter() const {
        return variable->type->without_arrays()->kind == ir::Type::Kind::AtomicCounter;
    }
    // The start of a walk over its parts.
    Part whole() const;
};

// The opaque values that an access belongs to: the members on its way, and how many share them.
struct SlotGroup {
    AccessPath members;
    uint32_t size = 1;
};
SlotGroup slot_group(const UniformAccess& access);

// Those of prepared stages that have no slot yet, in the order of their declaration.
std::vector<SharedVariable> find_shared_variables(const Stages& stages);

// Redirects the accesses to a mem_push_const block and to variables with slots.
void lower_shared_variables(Stages& stages, std::span<const SharedVariable> variables);

} // namespace tepui::linker
