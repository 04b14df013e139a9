#include "gl/program/pipeline.h"

#include "gl/context/objects.h"
#include "gl/program/selection.h"
#include "gl/program/validation.h"
#include "gl/state/value.h"

#include <algorithm>

namespace tepui::gl {

namespace {

// By ir::Stage.
constexpr GLbitfield kStageBits[] = {GL_VERTEX_SHADER_BIT,          GL_TESS_CONTROL_SHADER_BIT,
                                     GL_TESS_EVALUATION_SHADER_BIT, GL_GEOMETRY_SHADER_BIT,
                                     GL_FRAGMENT_SHADER_BIT,        GL_COMPUTE_SHADER_BIT};

// Any use of a generated name makes its object.
ProgramPipeline& get_pipeline(Context& context, GLuint name) {
    NameTable<Object>& pipelines = context.programs.pipelines;
    if (!pipelines.is_reserved(name))
        invalid_operation("%u is not the name of a program pipeline", name);
    if (!pipelines.find(name))
        pipelines.insert(make_ref<ProgramPipeline>(name));
    return static_cast<ProgramPipeline&>(*pipelines.find(name));
}

// Null for the name 0.
Program* linked_or_none(Context& context, GLuint name) {
    if (!name)
        return nullptr;
    get_linked_program(context, name);
    return &get_program(context, name);
}

void release(Context& context, Object& object) {
    auto& pipeline = static_cast<ProgramPipeline&>(object);
    for (Ref<Program>& use : pipeline.stages)
        set_use(context, use, nullptr);
    set_use(context, pipeline.active, nullptr);
}

void note_change(Context& context, linker::StageSet stages = linker::StageSet::all()) {
    if (!current_program(context))
        note_new_programs(context, stages);
}

GLint pipeline_parameter(const Context& context, const ProgramPipeline& pipeline, GLenum pname) {
    switch (pname) {
    case GL_ACTIVE_PROGRAM: return name_of(pipeline.active);
    case GL_VALIDATE_STATUS: return pipeline.validate_status;
    case GL_INFO_LOG_LENGTH: return stored_length(pipeline.log);
    default: return name_of(pipeline.stages[static_cast<unsigned>(check_shader_type(context, pname))]);
    }
}

} // namespace

StagePrograms ProgramPipeline::programs() const {
    StagePrograms linked{};
    for (unsigned stage = 0; stage < stages.size(); ++stage) {
        if (stages[stage] && stages[stage]->linked->stages.has(static_cast<ir::Stage>(stage)))
            linked[stage] = stages[stage]->linked.get();
    }
    return linked;
}

StagePrograms ProgramPipeline::checked_programs(const Context& context) {
    const StagePrograms linked = programs();
    if (has_passed_ && std::ranges::equal(linked, checked_, {}, {}, &Ref<LinkedProgram>::get))
        return linked;
    if (const std::string fault = find_pipeline_fault(context, linked); !fault.empty())
        invalid_operation("program pipeline %u is not valid: %s", name, fault.c_str());
    std::ranges::copy(linked, checked_.begin());
    has_passed_ = true;
    return linked;
}

ProgramPipeline* bound_pipeline(const Context& context) {
    return static_cast<ProgramPipeline*>(context.programs.pipeline.get());
}

void release_pipelines(Context& context) {
    context.programs.pipeline = nullptr;
    context.programs.pipelines.for_each([&](Object& pipeline) { release(context, pipeline); });
}

void api::GenProgramPipelines(Context& context, GLsizei count, GLuint* names) {
    generate_names(context.programs.pipelines, count, names);
}

void api::CreateProgramPipelines(Context& context, GLsizei count, GLuint* names) {
    generate_names(context.programs.pipelines, count, names);
    for (GLsizei index = 0; names && index < count; ++index)
        get_pipeline(context, names[index]);
}

void api::DeleteProgramPipelines(Context& context, GLsizei count, const GLuint* names) {
    delete_objects(context.programs.pipelines, count, names, [&](Object& pipeline) {
        if (&pipeline == context.programs.pipeline.get()) {
            context.programs.pipeline = nullptr;
            note_change(context);
        }
        release(context, pipeline);
    });
}

GLboolean api::IsProgramPipeline(Context& context, GLuint name) {
    return context.programs.pipelines.find(name) != nullptr;
}

void api::BindProgramPipeline(Context& context, GLuint name) {
    check_programs_may_change(context);
    context.programs.pipeline = name ? &get_pipeline(context, name) : nullptr;
    note_change(context);
}

void api::UseProgramStages(Context& context, GLuint name, GLbitfield stages, GLuint program_name) {
    ProgramPipeline& pipeline = get_pipeline(context, name);
    GLbitfield known = 0;
    for (unsigned stage = 0; stage < ir::kStageCount; ++stage)
        known |= context.profile.knows(kShaderTypes[stage]) ? kStageBits[stage] : 0;
    if (stages != GL_ALL_SHADER_BITS && stages & ~known)
        invalid_value("stages has the unknown bits 0x%x", stages & ~known);
    const bool is_bound = &pipeline == bound_pipeline(context);
    if (is_bound)
        check_programs_may_change(context);
    Program* program = linked_or_none(context, program_name);
    if (program && !program->tables()->separable)
        invalid_operation("program %u was not linked as separable", program_name);

    for (unsigned stage = 0; stage < ir::kStageCount; ++stage) {
        const bool has_shader = program && program->linked->stages.has(static_cast<ir::Stage>(stage));
        if (!(stages & kStageBits[stage]))
            continue;
        set_use(context, pipeline.stages[stage], has_shader ? program : nullptr);
        if (is_bound)
            note_change(context, static_cast<ir::Stage>(stage));
    }
}

void api::ActiveShaderProgram(Context& context, GLuint name, GLuint program) {
    Program* active = linked_or_none(context, program);
    set_use(context, get_pipeline(context, name).active, active);
}

void api::GetProgramPipelineiv(Context& context, GLuint name, GLenum pname, GLint* value) {
    store_result(value, pipeline_parameter(context, get_pipeline(context, name), pname));
}

void api::GetProgramPipelineInfoLog(Context& context, GLuint name, GLsizei capacity, GLsizei* length,
                                    GLchar* log) {
    if (!context.programs.pipelines.is_reserved(name))
        invalid_value("%u is not the name of a program pipeline", name);
    return_string(get_pipeline(context, name).log, capacity, length, log);
}

void api::ValidateProgramPipeline(Context& context, GLuint name) {
    ProgramPipeline& pipeline = get_pipeline(context, name);
    std::string fault = find_pipeline_fault(context, pipeline.programs());
    if (fault.empty())
        fault = find_sampler_fault(pipeline.programs());
    pipeline.validate_status = fault.empty();
    pipeline.log = fault.empty() ? "" : "error: " + fault + "\n";
}

} // namespace tepui::gl
