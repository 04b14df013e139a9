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

// Of an if that gives true on one side and false on the other.
Value restated_condition(Builder& b, Phi* phi) {
    Construct* branch = phi->construct;
    if (branch->op != Op::if_ || phi->bit_size != 1 || phi->components != 1)
        return nullptr;
    std::array<bool, 2> matches{true, true}; // the condition, and its opposite
    for_each_incoming(phi, [&](const Use& use) {
        const std::optional<uint64_t> value = constant_bits(use.value);
        const bool is_then = use.user->region == &branch->then_region();
        const bool is_known = value && use.user->region->parent == branch;
        matches[0] &= is_known && *value == is_then;
        matches[1] &= is_known && *value != is_then;
    });
    b.move_before(branch);
    return matches[0] ? branch->source(0) : matches[1] ? b.inot(branch->source(0)) : nullptr;
}

} // namespace

bool simplify_phis(Shader& shader) {
    Builder b(shader, *shader.entry);
    return rewrite_constructs(shader.entry->body, [&](Construct* construct) {
        return remove_phis(construct, [&](Phi* phi) {
            Value sole = sole_value(b, phi);
            if (!sole)
                sole = restated_condition(b, phi);
            if (sole)
                phi->replace_uses(sole);
            return sole != nullptr;
        });
    });
}

} // namespace tepui::compiler
