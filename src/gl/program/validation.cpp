#include "gl/program/validation.h"

#include "gl/context/context.h"
#include "gl/program/combination.h"
#include "gl/program/objects.h"
#include "linker/varyings.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::gl {

namespace {

std::string find_program_fault(const StagePrograms& programs, const LinkedProgram& program) {
    const auto& shaders = program.tables->shaders;
    if (!program.tables->separable)
        return "one of its programs has been linked again, and not as separable";
    const auto last = static_cast<unsigned>(shaders.back()->stage);
    for (auto index = static_cast<unsigned>(shaders.front()->stage); index <= last; ++index) {
        const auto stage = static_cast<ir::Stage>(index);
        if (program.stages.has(stage) && programs[index] != &program)
            return strprintf("it uses a program, but not that program's %s shader",
                             ir::stage_name(stage).data());
        if (programs[index] && programs[index] != &program)
            return strprintf("its %s shader comes between two shaders of another program",
                             ir::stage_name(stage).data());
    }
    return {};
}

} // namespace

std::string find_pipeline_fault(const Context& context, const StagePrograms& programs) {
    using enum ir::Stage;
    const std::vector<LinkedProgram*> distinct = distinct_programs(programs);
    if (distinct.empty())
        return "it has no programs";
    linker::StageSet stages;
    for (const LinkedProgram* program : distinct) {
        if (std::string fault = find_program_fault(programs, *program); !fault.empty())
            return fault;
        stages |= program->stages;
    }
    if (!stages.has(Vertex) && stages.has_any({TessControl, TessEvaluation, Geometry}))
        return "it has a tessellation or geometry shader, but no vertex shader";
    if (!context.profile.is_es())
        return {};
    if (stages.has(TessControl) != stages.has(TessEvaluation))
        return "it has only one of the two tessellation shaders";
    for (size_t index = 1; index < distinct.size() && !distinct[index]->stages.has(Compute); ++index) {
        std::string fault = linker::find_inexact_match(*distinct[index - 1]->tables->shaders.back(),
                                                       *distinct[index]->tables->shaders.front());
        if (!fault.empty())
            return fault;
    }
    return {};
}

std::string find_sampler_fault(const StagePrograms& programs) {
    const std::optional<unsigned> unit = find_contested_unit(list_samplers(programs));
    return unit ? strprintf("samplers of two types use texture unit %u", *unit) : "";
}

void api::ValidateProgram(Context& context, GLuint name) {
    Program& program = get_program(context, name);
    const std::string fault =
        program.link_status ? find_sampler_fault(program.linked->by_stage()) : "the program is not linked";
    program.validate_status = fault.empty();
    program.log = fault.empty() ? "" : "error: " + fault + "\n";
}

} // namespace tepui::gl
