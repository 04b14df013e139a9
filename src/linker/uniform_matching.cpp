#include "linker/declarations.h"
#include "linker/link_error.h"
#include "linker/uniforms.h"

#include <unordered_map>

namespace tepui::linker {

namespace {

struct Merged {
    ir::Variable variable;
    bool implicitly_sized = false;
};

// Precisions have to agree only where both stages use the uniform, so that a shared header may declare it
// under different defaults.
void check_precision(const ir::Variable& first, const ir::Variable& second) {
    const bool differ =
        first.precision != second.precision || first.type->without_arrays() != second.type->without_arrays();
    if (differ && first.static_use && second.static_use)
        fail("uniform '%s' has different precisions in two stages", first.name.c_str());
}

void merge(Merged& merged, const ir::Variable& other, bool implicitly_sized, Language language) {
    const ir::Type* type = common_type({merged.variable, merged.implicitly_sized}, {other, implicitly_sized});
    if (language.es)
        check_precision(merged.variable, other);
    merge_initializer(merged.variable, other);
    merged.variable.type = type;
    merged.implicitly_sized &= implicitly_sized;
}

// Keeps the element type, whose struct may carry this stage's precisions.
void adopt(ir::Variable& uniform, const ir::Variable& merged) {
    if (uniform.type->length != merged.type->length)
        uniform.type = ir::array_type(uniform.type->element, merged.type->length);
    uniform.initializer = merged.initializer;
}

} // namespace

void match_uniforms(Stages& stages, Language language) {
    std::unordered_map<std::string_view, Merged> by_name;
    std::vector<ir::Variable*> uniforms;
    for (const Stage& stage : stages) {
        for (const auto& variable : stage.shader->variables) {
            if (variable->mode != ir::Mode::uniform)
                continue;
            uniforms.push_back(variable.get());
            const bool implicit = stage.implicitly_sized.contains(variable.get());
            const auto [entry, is_first] = by_name.try_emplace(variable->name, Merged{*variable, implicit});
            if (!is_first)
                merge(entry->second, *variable, implicit, language);
        }
    }
    for (ir::Variable* uniform : uniforms)
        adopt(*uniform, by_name[uniform->name].variable);
}

} // namespace tepui::linker
