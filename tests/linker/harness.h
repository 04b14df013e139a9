#pragma once

#include "compiler/ir/validate.h"
#include "linker/assemble.h"

#include <gtest/gtest.h>

namespace tepui::linker {

using Sources = std::vector<std::string>;

struct StageSources {
    Sources vertex, control, evaluation, geometry, fragment, compute;
};

struct LinkSetup {
    Options options;
    Limits limits;
    FixedOperations operations;
};

// Only the log is there after a failure.
struct Linked {
    std::unique_ptr<Program> program;
    std::optional<Pipeline> pipeline;
    std::string log;
};

inline Linked link_stages(const StageSources& stages, const LinkSetup& setup = {}) {
    const Sources* by_stage[] = {&stages.vertex,   &stages.control,  &stages.evaluation,
                                 &stages.geometry, &stages.fragment, &stages.compute};
    std::vector<glsl::Unit> units;
    for (unsigned stage = 0; stage < ir::kStageCount; ++stage) {
        for (const std::string_view source : *by_stage[stage]) {
            units.push_back(glsl::compile({&source, 1}, static_cast<ir::Stage>(stage),
                                          {.desktop_version = 460, .es_version = 320}));
            if (!units.back().shader)
                return {.log = "does not compile: " + units.back().log};
        }
    }
    std::vector<const glsl::Unit*> pointers;
    for (const glsl::Unit& unit : units)
        pointers.push_back(&unit);
    Linked linked;
    linked.program = link(pointers, setup.options, setup.limits, linked.log);
    if (const Program* const programs[] = {linked.program.get()}; linked.program)
        linked.pipeline = assemble(programs, setup.operations, setup.limits, linked.log);
    if (!linked.pipeline)
        return {.log = linked.log};
    for (const auto& shader : linked.pipeline->shaders)
        EXPECT_EQ(ir::validate(*shader), "");
    return linked;
}

// An array's name may lack its "[0]".
inline Resource find(const Program& program, Interface which, std::string_view name) {
    for (const Resource& resource : program.list(which)) {
        if (resource.name == name || resource.name == std::string(name) + "[0]")
            return resource;
    }
    ADD_FAILURE() << name << " is not active";
    return {};
}

} // namespace tepui::linker
