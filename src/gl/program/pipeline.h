#pragma once

#include "gl/program/objects.h"

namespace tepui::gl {

class ProgramPipeline : public Object {
public:
    using Object::Object;

    // Less the stages that a program has lost by being linked again.
    StagePrograms programs() const;
    // The same, but it throws if they cannot run together.
    StagePrograms checked_programs(const Context& context);

    std::array<Ref<Program>, ir::kStageCount> stages;
    Ref<Program> active; // which glUniform* sets
    bool validate_status = false;
    std::string log;

private:
    std::array<Ref<LinkedProgram>, ir::kStageCount> checked_; // what last passed the check
    bool has_passed_ = false;
};

// Null if there is none.
ProgramPipeline* bound_pipeline(const Context& context);

// Lets go of the programs that the context's pipelines use.
void release_pipelines(Context& context);

} // namespace tepui::gl
