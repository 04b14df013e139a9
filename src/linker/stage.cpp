#include "linker/stage.h"

#include "compiler/ir/rewrite.h"

#include <algorithm>

namespace tepui::linker {

ir::Variable* Stage::find(ir::Mode mode, std::string_view variable_name) const {
    for (const auto& variable : shader->variables) {
        if (variable->mode == mode && variable->name == variable_name)
            return variable.get();
    }
    return nullptr;
}

std::vector<ir::Variable*> Stage::variables(ir::Mode mode) const {
    std::vector<ir::Variable*> found;
    for (const auto& variable : shader->variables) {
        if (variable->mode == mode)
            found.push_back(variable.get());
    }
    return found;
}

const glsl::Block* Stage::find_block(ir::Mode mode, std::string_view block_name) const {
    for (const glsl::Block& block : blocks) {
        if (block.mode == mode && block.name == block_name)
            return &block;
    }
    return nullptr;
}

const glsl::Block* Stage::block_of(const ir::Variable& member) const {
    for (const glsl::Block& block : blocks) {
        if (std::ranges::count(block.members, &member))
            return &block;
    }
    return nullptr;
}

glsl::VariableLayout Stage::layout_of(const ir::Variable& variable) const {
    const auto found = variable_layouts.find(&variable);
    return found == variable_layouts.end() ? glsl::VariableLayout() : found->second;
}

bool Stage::writes(std::string_view output_name) const {
    return written_outputs.contains(find(ir::Mode::shader_out, output_name));
}

bool is_per_vertex(ir::Stage stage, const ir::Variable& variable) {
    if (variable.patch || !variable.type->is_array())
        return false;
    if (variable.mode == ir::Mode::shader_in)
        return stage > ir::Stage::Vertex && stage < ir::Stage::Fragment;
    return variable.mode == ir::Mode::shader_out && stage == ir::Stage::TessControl;
}

const ir::Type* vertex_type(ir::Stage stage, const ir::Variable& variable) {
    return is_per_vertex(stage, variable) ? variable.type->element : variable.type;
}

void Stage::set_vertex_type(ir::Variable& variable, const ir::Type* type) const {
    variable.type = is_per_vertex(variable) ? ir::array_type(type, variable.type->length) : type;
}

ir::Builder Stage::build_at_start() {
    ir::Builder builder(*shader, *shader->entry);
    builder.move_to_start(shader->entry->body);
    return builder;
}

ir::Builder Stage::build_at_end() {
    if (shader->entry == main) {
        shader->entry = shader->add_function("entry");
        ir::Builder wrapper(*shader, *shader->entry);
        wrapper.call(main, {});
        wrapper.return_();
    }
    ir::Builder builder(*shader, *shader->entry);
    builder.move_to_end(shader->entry->body);
    return builder;
}

void Stage::before_each_vertex(FunctionRef<void(ir::Builder&)> build) {
    if (!is(ir::Stage::Geometry)) {
        ir::Builder builder = build_at_end();
        return build(builder);
    }
    ir::rewrite_instrs(*shader, [&](ir::Builder& builder, ir::Instr* instr) {
        if (instr->op != ir::Op::emit_vertex)
            return false;
        builder.move_before(instr);
        build(builder);
        return true;
    });
}

void Stage::update_derefs() {
    ir::for_each_instr(*shader, [](ir::Instr* instr) {
        ir::Deref* deref = instr->as<ir::Deref>();
        if (deref && deref->op == ir::Op::deref_var) {
            deref->type = deref->variable->type;
            deref->mode = deref->variable->mode;
        } else if (const ir::Deref* parent = deref ? deref->parent() : nullptr) {
            deref->type = parent->type->child(deref->index);
            deref->mode = parent->mode;
        }
    });
}

Stage* find_stage(Stages& stages, ir::Stage which) {
    const auto found = std::ranges::find_if(stages, [which](const Stage& stage) { return stage.is(which); });
    return found == stages.end() ? nullptr : &*found;
}

Stage* last_before_raster(Stages& stages) {
    Stage* last = nullptr;
    for (Stage& stage : stages) {
        if (stage.shader->stage < ir::Stage::Fragment && !stage.is(ir::Stage::TessControl))
            last = &stage;
    }
    return last;
}

void make_temporary(ir::Variable& variable) {
    variable = {.name = std::move(variable.name),
                .type = variable.type,
                .mode = ir::Mode::shader_temp,
                .precision = variable.precision};
}

} // namespace tepui::linker
