#pragma once

#include "compiler/glsl/compile.h"
#include "compiler/ir/builder.h"

#include <unordered_map>
#include <unordered_set>

namespace tepui::linker {

// The language whose rules a program is linked by.
struct Language {
    unsigned version = 0;
    bool es = false;
    bool spirv = false;
    glsl::Workarounds workarounds;
};

// Whether an input or output is an array with an element for each vertex.
bool is_per_vertex(ir::Stage stage, const ir::Variable& variable);
// Its type for one vertex.
const ir::Type* vertex_type(ir::Stage stage, const ir::Variable& variable);

// All of a program's shaders of one stage, as one.
struct Stage {
    std::unique_ptr<ir::Shader> shader;
    // As in glsl::Unit. Functions, and variables that become temporaries, hold until the shader is prepared.
    std::unordered_set<const ir::Variable*> implicitly_sized;
    std::unordered_set<const ir::Variable*> written_outputs;
    ir::Function* main = nullptr;
    bool invariant_outputs = false;
    glsl::StageLayout layout;
    std::vector<glsl::Block> blocks;
    std::unordered_map<const ir::Variable*, glsl::VariableLayout> variable_layouts;
    std::vector<glsl::SubroutineType> subroutine_types;
    std::vector<glsl::Subroutine> subroutines;

    const char* name() const { return ir::stage_name(shader->stage).data(); }
    std::string title() const { return name() + std::string(" shader"); }
    bool is(ir::Stage stage) const { return shader->stage == stage; }

    ir::Variable* find(ir::Mode mode, std::string_view variable_name) const;
    std::vector<ir::Variable*> variables(ir::Mode mode) const;
    const glsl::Block* find_block(ir::Mode mode, std::string_view block_name) const;
    // The input or output block that has this member, or null.
    const glsl::Block* block_of(const ir::Variable& member) const;
    glsl::VariableLayout layout_of(const ir::Variable& variable) const;
    bool writes(std::string_view output_name) const;

    bool is_per_vertex(const ir::Variable& variable) const {
        return linker::is_per_vertex(shader->stage, variable);
    }
    const ir::Type* vertex_type(const ir::Variable& variable) const {
        return linker::vertex_type(shader->stage, variable);
    }
    void set_vertex_type(ir::Variable& variable, const ir::Type* type) const;

    // For code that runs before all the rest, or after every return of main.
    ir::Builder build_at_start();
    ir::Builder build_at_end();
    // For code that runs wherever the outputs of a vertex are complete.
    void before_each_vertex(FunctionRef<void(ir::Builder&)> build);
    // Brings derefs in line with variables whose type or mode has changed.
    void update_derefs();
};

using Stages = std::vector<Stage>;

// These return null if there is none.
Stage* find_stage(Stages& stages, ir::Stage which);
Stage* last_before_raster(Stages& stages);

// Cuts a variable off from the stage's interface.
void make_temporary(ir::Variable& variable);

} // namespace tepui::linker
