#include "linker/interface_lists.h"

#include "linker/parts.h"

namespace tepui::linker {

namespace {

using ir::Mode;

// A block's members are listed once, without the arrays of its instance.
Part listed_form(const Stage& stage, const ir::Variable& variable) {
    Part part = {.name = variable.name, .type = variable.type};
    if (is_builtin_name(variable.name) && stage.is_per_vertex(variable))
        return {.name = "gl_PerVertex." + variable.name, .type = variable.type->element};
    const glsl::Block* block = stage.block_of(variable);
    if (!block || is_builtin_name(variable.name))
        return part;
    for (const ir::Type* instance = block->type; instance->is_array(); instance = instance->element)
        part.type = part.type->element;
    if (block->instance_name.empty())
        part.name.erase(0, block->name.size() + 1);
    return part;
}

void list_variable(const Stage& stage, const ir::Variable& variable, std::vector<Resource>& list) {
    Part whole = listed_form(stage, variable);
    // All vertices have the same locations, so the first stands for them.
    const bool is_by_vertex = whole.type == variable.type && stage.is_per_vertex(variable);
    if (is_by_vertex && !whole.is_leaf())
        whole = {.name = whole.name + "[0]", .type = whole.type->element};
    const bool has_location = variable.location >= 0 && !is_builtin_name(variable.name);
    for_each_leaf(whole, false, [&](const Part& leaf) {
        Resource resource = describe_leaf(leaf);
        resource.stages = stage.shader->stage;
        resource.patch = variable.patch;
        resource.component = variable.component;
        resource.blend_index = variable.blend_index;
        resource.location = has_location ? variable.location + leaf.varying_location : -1;
        resource.location_step =
            is_by_vertex && leaf.type == variable.type ? 0 : resource.type->location_count();
        add_resource(list, std::move(resource));
    });
}

void list_variables(const Stage& stage, Mode mode, std::vector<Resource>& list) {
    for (const ir::Variable* variable : stage.variables(mode)) {
        if (variable->static_use)
            list_variable(stage, *variable, list);
    }
}

} // namespace

void list_inputs_and_outputs(const Stages& stages, Program& program) {
    if (!stages.front().is(ir::Stage::Vertex))
        list_variables(stages.front(), Mode::shader_in, program.list(Interface::Input));
    list_variables(stages.front(), Mode::system_value, program.list(Interface::Input));
    list_variables(stages.back(), Mode::shader_out, program.list(Interface::Output));
}

} // namespace tepui::linker
