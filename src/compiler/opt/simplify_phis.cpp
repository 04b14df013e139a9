#include "compiler/ir/rewrite.h"
#include "compiler/opt/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

// The one value that reaches the phi besides itself, if that is visible wherever the phi is.
Value sole_value(Builder& b, Phi* phi) {
    Value sole = nullptr;
    bool differs = false;
    for_each_incoming(phi, [&](const Use& use) {
        if (use.value == phi)
            return;
        differs |= sole && sole != use.value;
        sole = use.value;
    });
    if (!sole) {
        b.move_before(phi->construct);
        return b.undef(phi->components, phi->bit_size);
    }
    return differs || is_inside(sole, phi->construct) ? nullptr : sole;
}

// Inner constructs first, as their results feed the phis of outer ones.
bool simplify_region(Builder& b, Region& region) {
    bool changed = false;
    for (Instr* instr : region) {
        Construct* construct = instr->as<Construct>();
        if (!construct)
            continue;
        for (Region& nested : construct->regions())
            changed |= simplify_region(b, nested);
        changed |= remove_phis(construct, [&](Phi* phi) {
            const Value sole = sole_value(b, phi);
            if (sole)
                phi->replace_uses(sole);
            return sole != nullptr;
        });
    }
    return changed;
}

} // namespace

bool simplify_phis(Shader& shader) {
    Builder b(shader, *shader.entry);
    return simplify_region(b, shader.entry->body);
}

} // namespace tepui::compiler
