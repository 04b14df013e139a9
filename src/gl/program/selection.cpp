#include "gl/program/selection.h"

#include "gl/capture/transform_feedback.h"
#include "gl/context/context.h"
#include "gl/draw/emulation.h"
#include "gl/program/fixed_stages.h"
#include "gl/program/pipeline.h"
#include "gl/program/subroutines.h"

#include <algorithm>

namespace tepui::gl {

namespace {

using ir::Stage;

LinkedProgram*& at(StagePrograms& programs, Stage stage) {
    return programs[static_cast<unsigned>(stage)];
}

LinkedProgram* first_program(const StagePrograms& programs) {
    const auto found = std::ranges::find_if(programs, std::identity());
    return found == programs.end() ? nullptr : *found;
}

} // namespace

Program* program_of_stage(const Context& context, Stage stage) {
    Program* program = current_program(context);
    if (!program && context.programs.pipeline)
        program = bound_pipeline(context)->stages[static_cast<unsigned>(stage)].get();
    return program && program->linked->stages.has(stage) ? program : nullptr;
}

StagePrograms graphics_programs(const Context& context) {
    StagePrograms programs{};
    if (const Program* program = current_program(context))
        programs = program->linked->by_stage();
    else if (ProgramPipeline* pipeline = bound_pipeline(context))
        programs = pipeline->checked_programs(context);
    at(programs, Stage::Compute) = nullptr;
    return programs;
}

void check_programs_may_change(const Context& context) {
    if (is_capturing(context))
        invalid_operation("transform feedback is active and not paused");
}

void note_new_programs(Context& context, linker::StageSet stages) {
    reset_subroutines(context, stages);
    context.dirty.set(Dirty::Program);
}

Executable* select_executable(Context& context) {
    const bool has_fixed_functions = context.profile.has_fixed_functions();
    const Program* program = current_program(context);
    if (program && !has_fixed_functions && program->linked->alone &&
        !program->linked->stages.has(Stage::Compute) && !may_emulate_raster(context))
        return program->linked->alone.get();

    StagePrograms programs = graphics_programs(context);
    if (at(programs, Stage::TessControl) && !at(programs, Stage::TessEvaluation))
        invalid_operation("there is a tessellation control shader, but no evaluation shader");
    if (at(programs, Stage::TessEvaluation) && !at(programs, Stage::TessControl) && context.profile.is_es())
        invalid_operation("there is a tessellation evaluation shader, but no control shader");
    // A program of the application keeps the executable if there is one, so that the two go together.
    LinkedProgram* keeper = first_program(programs);
    const linker::FixedOperations operations =
        has_fixed_functions
            ? add_fixed_stages(context, programs)
            : linker::FixedOperations{.emulation =
                                          raster_emulation(context, form_of_primitives(context, programs))};
    if (!at(programs, Stage::Vertex))
        return nullptr;
    return &(keeper ? keeper : first_program(programs))->executable(context, programs, operations);
}

Executable& select_compute_executable(Context& context) {
    if (ProgramPipeline* pipeline = current_program(context) ? nullptr : bound_pipeline(context))
        pipeline->checked_programs(context);
    const Program* program = program_of_stage(context, Stage::Compute);
    if (!program)
        invalid_operation("no compute shader is in use");
    return *program->linked->alone;
}

CaptureSource find_capture_source(Context& context) {
    for (const Stage stage : {Stage::Geometry, Stage::TessEvaluation, Stage::Vertex}) {
        Program* program = program_of_stage(context, stage);
        if (!program)
            continue;
        CaptureSource source = {program};
        for (const linker::Resource& buffer :
             program->linked->tables->list(linker::Interface::CaptureBuffer)) {
            source.strides[buffer.location] = buffer.size;
            source.streams[buffer.location] = buffer.storage;
        }
        return source;
    }
    return {};
}

} // namespace tepui::gl
