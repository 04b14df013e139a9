#include "compiler/analysis/derefs.h"
#include "compiler/lower/passes.h"

#include <algorithm>

namespace tepui::compiler {

using namespace ir;

namespace {

// A larger array would cost more in phis than it saves in loads.
constexpr uint32_t kMaxSplitScalars = 4096;

struct Part {
    uint32_t index;
    Deref* deref;
};

// The steps into a variable from its `roots`, sorted; nothing if one has no constant index.
std::optional<std::vector<Part>> find_parts(std::span<Deref* const> roots) {
    std::vector<Part> parts;
    for (const Deref* root : roots) {
        for (const Use* use = root->first_use; use; use = use->next) {
            Deref* step = use->user->as<Deref>();
            const auto index = step ? child_index(step) : std::nullopt;
            if (!index)
                return std::nullopt;
            parts.push_back({*index, step});
        }
    }
    std::sort(parts.begin(), parts.end(), [](const Part& a, const Part& b) { return a.index < b.index; });
    return parts;
}

void make_root(Deref* step, Variable* variable) {
    while (step->source_count)
        step->remove_source(step->source_count - 1);
    step->op = Op::deref_var;
    step->index = 0;
    step->variable = variable;
}

bool is_splittable(const Type& type) {
    return type.is_struct() || type.is_matrix() ||
           (type.is_array() && type.scalar_count() <= kMaxSplitScalars);
}

// Parts that nothing names get no variable. Returns whether `variable` is now unused.
bool split(Function& function, const Variable& variable, std::span<Deref* const> roots) {
    const auto parts = is_splittable(*variable.type) ? find_parts(roots) : std::nullopt;
    if (!parts)
        return false;
    std::vector<Deref*> part_roots;
    for (auto part = parts->begin(); part != parts->end();) {
        const uint32_t index = part->index;
        Variable* piece = function.add_local(variable.type->child(index));
        piece->precision =
            variable.type->is_struct() ? variable.type->members[index].precision : variable.precision;
        part_roots.clear();
        for (; part != parts->end() && part->index == index; ++part) {
            make_root(part->deref, piece);
            part_roots.push_back(part->deref);
        }
        piece->scratch = split(function, *piece, part_roots);
    }
    for (Deref* root : roots)
        root->remove();
    return true;
}

} // namespace

bool split_variables(Shader& shader) {
    Function& function = *shader.entry;
    if (std::ranges::none_of(function.locals, [](const auto& local) { return is_splittable(*local->type); }))
        return false;

    std::vector<std::vector<Deref*>> roots(number_locals(shader));
    for_each_instr(function.body, [&](Instr* instr) {
        Deref* deref = instr->as<Deref>();
        if (instr->op == Op::deref_var && deref->mode == Mode::function_temp && !deref->type->is_vector())
            roots[deref->variable->scratch].push_back(deref);
    });
    // From here `scratch` says whether the variable was split.
    for (size_t index = 0; index < roots.size(); ++index) {
        Variable* local = function.locals[index].get();
        local->scratch = split(function, *local, roots[index]);
    }
    return std::erase_if(function.locals, [](const auto& local) { return local->scratch; });
}

} // namespace tepui::compiler
