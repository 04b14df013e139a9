#include "linker/link.h"

#include "compiler/ir/rewrite.h"
#include "compiler/pipeline.h"
#include "linker/attributes.h"
#include "linker/captures.h"
#include "linker/fragment_outputs.h"
#include "linker/interface_lists.h"
#include "linker/join.h"
#include "linker/link_error.h"
#include "linker/stage_layout.h"
#include "linker/subroutines.h"
#include "linker/uniforms.h"
#include "linker/varyings.h"

#include <algorithm>

namespace tepui::linker {

namespace {

using ir::Builtin;
using ir::Mode;
using Units = std::span<const glsl::Unit* const>;

// From this version on, a desktop vertex shader need not write gl_Position.
constexpr unsigned kOptionalPositionVersion = 140;

Language common_language(Units units, const Options& options) {
    if (units.empty())
        fail("the program has no shaders");
    Language language = {.version = units[0]->version, .es = units[0]->es, .spirv = options.by_location};
    for (const glsl::Unit* unit : units) {
        if (unit->es != language.es)
            fail("GLSL ES shaders cannot be linked with desktop GLSL shaders");
        if (unit->es && unit->version != language.version)
            fail("GLSL ES shaders of versions %u and %u cannot be linked", language.version, unit->version);
        language.workarounds |= unit->workarounds;
        language.version = std::max(language.version, unit->version);
    }
    return language;
}

void check_stage_set(Units units, Language language, bool separable) {
    using enum ir::Stage;
    StageSet present;
    for (const glsl::Unit* unit : units) {
        if (language.spirv && present.has(unit->shader->stage))
            fail("the program has more than one SPIR-V %s shader",
                 ir::stage_name(unit->shader->stage).data());
        present.set(unit->shader->stage);
    }
    if (present.has(Compute) && present != Compute)
        fail("a compute shader cannot be linked with shaders of other stages");
    if (present.has(Compute) || separable)
        return;
    const auto require = [&](bool is_needed, ir::Stage stage) {
        if (is_needed && !present.has(stage))
            fail("the program has no %s shader", ir::stage_name(stage).data());
    };
    require(language.es || present.has_any({TessControl, TessEvaluation, Geometry}), Vertex);
    require(language.es, Fragment);
    require(present.has(TessControl), TessEvaluation);
    require(language.es && present.has(TessEvaluation), TessControl);
}

Stages join_stages(Units units, const glsl::Limits& limits) {
    Stages stages;
    for (unsigned index = 0; index < ir::kStageCount; ++index) {
        std::vector<const glsl::Unit*> of_stage;
        for (const glsl::Unit* unit : units) {
            if (unit->shader->stage == static_cast<ir::Stage>(index))
                of_stage.push_back(unit);
        }
        if (of_stage.empty())
            continue;
        stages.push_back(join_units(of_stage));
        link_stage_layout(stages.back(), of_stage, limits);
    }
    return stages;
}

void check_builtin_outputs(const Stage& stage, Language language, bool separable,
                           const glsl::Limits& limits) {
    if (stage.is(ir::Stage::Vertex) && !language.es && !language.spirv && !separable &&
        language.version < kOptionalPositionVersion && !stage.writes("gl_Position"))
        fail("the vertex shader does not write gl_Position");
    uint32_t distances = 0;
    for (const Builtin builtin : {Builtin::ClipDistance, Builtin::CullDistance}) {
        const ir::Variable* output = stage.shader->find_builtin(Mode::shader_out, builtin);
        if (!stage.written_outputs.contains(output))
            continue;
        if (stage.writes("gl_ClipVertex"))
            fail("the %s shader writes both gl_ClipVertex and %s", stage.name(), output->name.c_str());
        distances += stage.vertex_type(*output)->length;
    }
    check_limit(stage.title(), distances, "clip and cull distances", limits.clip_planes);
}

void check_shared_memory(const Stage& stage, const Limits& limits) {
    uint64_t words = 0;
    for (const ir::Variable* variable : stage.variables(Mode::mem_shared))
        words += variable->static_use ? word_count(*variable->type) : 0;
    check_limit(stage.title(), words * kWordBytes, "bytes of shared memory", limits.shared_bytes);
}

// Arrays that lacked a size have one by now, unless they end a storage block.
void resolve_lengths(ir::Shader& shader) {
    ir::rewrite_instrs(shader, [](ir::Builder& builder, ir::Instr* instr) {
        const uint32_t length =
            instr->op == ir::Op::array_length ? instr->source(0)->as<ir::Deref>()->type->length : 0;
        if (length)
            ir::replace(instr, ir::build_before(builder, instr).imm(length));
        return length != 0;
    });
}

// Shared and fetched outputs are left alone: they hold what others wrote.
void zero_variables(const Stage& stage) {
    const auto zero = [](ir::Variable& variable) {
        if (variable.initializer.empty() && !variable.type->contains_opaque())
            variable.initializer.resize(variable.type->scalar_count());
    };
    for (ir::Variable* global : stage.variables(Mode::shader_temp))
        zero(*global);
    for (ir::Variable* output : stage.variables(Mode::shader_out)) {
        if (output->static_use && output->builtin == Builtin::None && !output->fetched &&
            !stage.is(ir::Stage::TessControl))
            zero(*output);
    }
    for (const auto& function : stage.shader->functions) {
        for (const auto& local : function->locals)
            zero(*local);
    }
}

// What the shader still reads afterwards is active.
void prepare(Stage& stage, Language language) {
    for (ir::Variable* output : stage.variables(Mode::shader_out))
        output->static_use = stage.written_outputs.contains(output);
    stage.update_derefs();
    resolve_lengths(*stage.shader);
    if (language.workarounds.has(glsl::Workaround::ZeroVariables))
        zero_variables(stage);
    std::string error;
    if (!compiler::prepare(*stage.shader, error))
        fail("in the %s shader: %s", stage.name(), error.c_str());
    if (stage.is(ir::Stage::Vertex))
        compiler::remove_unused_variables(*stage.shader, Mode::shader_in);
}

// The names of SPIR-V's variables are the linker's own.
void forget_names(Program& program) {
    for (const Interface which :
         {Interface::Uniform, Interface::UniformBlock, Interface::Input, Interface::Output,
          Interface::BufferVariable, Interface::StorageBlock, Interface::CapturedVarying}) {
        for (Resource& resource : program.list(which))
            resource.name.clear();
    }
}

void link_program(Units units, const Options& options, const Limits& limits, Program& program) {
    const Language language = common_language(units, options);
    check_stage_set(units, language, options.separable);
    program.separable = options.separable;
    for (const glsl::Unit* unit : units)
        program.smooth_colors |= unit->smooth_colors[0] | unit->smooth_colors[1] << 1;
    Stages stages = join_stages(units, limits.language);
    for (Stage& stage : stages) {
        check_builtin_outputs(stage, language, options.separable, limits.language);
        check_shared_memory(stage, limits);
        link_subroutines(stage, limits.language, program);
        program.advanced_blending |= stage.layout.advanced_blending;
    }
    match_uniforms(stages, language);
    link_captures(last_before_raster(stages), options, limits.language, program);
    match_varyings(stages, language, limits.language, program);
    if (Stage* fragment = find_stage(stages, ir::Stage::Fragment))
        assign_fragment_outputs(*fragment, language, options, limits.language);
    list_inputs_and_outputs(stages, program);

    for (Stage& stage : stages)
        prepare(stage, language);
    if (Stage* vertex = find_stage(stages, ir::Stage::Vertex))
        assign_attributes(*vertex, language, options, limits.language, program);
    lay_out_uniforms(stages, limits, program);
    if (language.spirv)
        forget_names(program);
    for (Stage& stage : stages)
        program.shaders.push_back(std::move(stage.shader));
}

} // namespace

std::unique_ptr<Program> link(Units units, const Options& options, const Limits& limits, std::string& log) {
    auto program = std::make_unique<Program>();
    return attempt([&] { link_program(units, options, limits, *program); }, log) ? std::move(program)
                                                                                 : nullptr;
}

} // namespace tepui::linker
