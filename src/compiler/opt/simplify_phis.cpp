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

} // namespace

bool simplify_phis(Shader& shader) {
    Builder b(shader, *shader.entry);
    return rewrite_constructs(shader.entry->body, [&](Construct* construct) {
        return remove_phis(construct, [&](Phi* phi) {
            const Value sole = sole_value(b, phi);
            if (sole)
                phi->replace_uses(sole);
            return sole != nullptr;
        });
    });
}

} // namespace tepui::compiler
