#pragma once

#include "linker/link.h"
#include "linker/stage.h"
#include "linker/uniform_access.h"

namespace tepui::linker {

// Checks that the stages declare each uniform and each uniform or buffer block alike, and gives every
// declaration its size, initialiser, location and binding.
void match_uniforms(Stages& stages, Language language);

// Lists the active uniforms and blocks of prepared stages, and moves them into the default block and the
// slots.
void lay_out_uniforms(Stages& stages, const Limits& limits, Program& program);

// The steps of that. Each lists its variables, counts them for each stage, and notes where they lie.
struct StageUsage {
    uint64_t components = 0;
    uint32_t samplers = 0;
    uint32_t images = 0;
    uint32_t counters = 0;
    uint32_t counter_buffers = 0;
    uint32_t uniform_blocks = 0;
    uint32_t storage_blocks = 0;
};
struct UniformTables {
    const Limits& limits;
    Program& program;
    std::array<StageUsage, ir::kStageCount> usage{};

    // Calls `visit` with the usage of each of the stages.
    void count(StageSet stages, FunctionRef<void(StageUsage&)> visit);
    // Returns the first of the new slots.
    uint32_t add_slots(ir::ResourceKind kind, uint32_t count, const ir::Variable& variable);
    // Gives a slot the unit `index` places after the variable's binding, if it has one.
    void bind_slot(ir::ResourceKind kind, uint32_t slot, const ir::Variable& variable, uint32_t index,
                   uint32_t limit);
};
void list_default_uniforms(std::span<SharedVariable> variables, UniformTables& tables);
void list_buffer_blocks(std::span<SharedVariable> variables, UniformTables& tables);
void list_counters(std::span<SharedVariable> variables, UniformTables& tables);

} // namespace tepui::linker
