#include "linker/declarations.h"
#include "linker/link_error.h"
#include "linker/uniforms.h"

namespace tepui::linker {

namespace {

using ir::Mode;

struct Merged {
    ir::Variable variable;
    const Stage* first_stage = nullptr;
    glsl::VariableLayout layout;
    bool implicitly_sized = false;
};

// In GLSL ES 1.00 precisions have to agree only where both stages use the uniform, so that a shared header
// may declare it under different defaults.
void check_precision(const ir::Variable& first, const ir::Variable& second, Language language) {
    const bool differ =
        first.precision != second.precision || first.type->without_arrays() != second.type->without_arrays();
    if (differ && (language.version > 100 || (first.static_use && second.static_use)))
        fail("uniform '%s' has different precisions in two stages", first.name.c_str());
}

void merge(Merged& merged, const Stage& stage, const ir::Variable& other, Language language) {
    const bool implicit = stage.implicitly_sized.contains(&other);
    const ir::Type* type = common_type({merged.variable, merged.implicitly_sized}, {other, implicit});
    if (other.mode != Mode::uniform && !language.spirv) {
        match_blocks_of_one_interface(*merged.first_stage->find_block(other.mode, other.name),
                                      *stage.find_block(other.mode, other.name));
    } else if (language.es) {
        check_precision(merged.variable, other, language);
    }
    const glsl::VariableLayout layout = stage.layout_of(other);
    if (layout.counter_offset != merged.layout.counter_offset)
        fail("atomic counter '%s' has different offsets in two stages", other.name.c_str());
    if (layout.image_format != merged.layout.image_format)
        fail("image '%s' has different formats in two stages", other.name.c_str());
    merge_initializer(merged.variable, other);
    merge_placement(merged.variable, other);
    merged.variable.type = type;
    merged.implicitly_sized &= implicit;
}

void adopt(ir::Variable& uniform, const ir::Variable& merged) {
    // A struct may carry this stage's precisions.
    if (!same_type(uniform.type, merged.type))
        uniform.type = merged.type;
    uniform.initializer = merged.initializer;
    uniform.location = merged.location;
    uniform.binding = merged.binding;
}

// The members of a block without an instance name are globals, which no other block or uniform may declare.
void check_global_members(const Stages& stages) {
    std::unordered_map<std::string_view, const glsl::Block*> owners;
    for (const Stage& stage : stages) {
        for (const glsl::Block& block : stage.blocks) {
            if (!block.variable || !block.instance_name.empty())
                continue;
            for (const ir::Member& member : block.type->members) {
                const glsl::Block& owner = *owners.emplace(member.name, &block).first->second;
                if (owner.name != block.name && owner.mode == block.mode)
                    fail("'%s' is a member of both '%s' and '%s'", member.name.c_str(), owner.name.c_str(),
                         block.name.c_str());
            }
        }
    }
    for (const Stage& stage : stages) {
        for (const ir::Variable* uniform : stage.variables(Mode::uniform)) {
            if (owners.contains(uniform->name))
                fail("'%s' is declared both inside and outside a block", uniform->name.c_str());
        }
    }
}

} // namespace

void match_uniforms(Stages& stages, Language language) {
    check_global_members(stages);
    for (const Mode mode : {Mode::uniform, Mode::mem_ubo, Mode::mem_ssbo}) {
        std::unordered_map<std::string_view, Merged> by_name;
        std::vector<ir::Variable*> uniforms;
        for (const Stage& stage : stages) {
            for (ir::Variable* variable : stage.variables(mode)) {
                uniforms.push_back(variable);
                if (const auto earlier = by_name.find(variable->name); earlier != by_name.end())
                    merge(earlier->second, stage, *variable, language);
                else
                    by_name[variable->name] = {*variable, &stage, stage.layout_of(*variable),
                                               stage.implicitly_sized.contains(variable)};
            }
        }
        for (ir::Variable* uniform : uniforms)
            adopt(*uniform, by_name[uniform->name].variable);
    }
}

} // namespace tepui::linker
