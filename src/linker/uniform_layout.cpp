// The order in which uniforms and blocks are laid out, and the limits on them.

#include "linker/link_error.h"
#include "linker/uniforms.h"
#include "util/bits.h"

namespace tepui::linker {

namespace {

void check_stage_limits(const Stage& stage, const StageUsage& usage, const Limits& limits) {
    const glsl::Limits& language = limits.language;
    const bool is_fragment = stage.is(ir::Stage::Fragment);
    const std::string user = stage.title();
    check_limit(user, usage.components, "uniform components",
                is_fragment ? language.fragment_uniform_components : language.vertex_uniform_components);
    check_limit(user, usage.samplers, "samplers",
                is_fragment ? language.fragment_texture_units : language.vertex_texture_units);
    check_limit(user, usage.uniform_blocks, "uniform blocks", limits.stage_uniform_blocks);
    check_limit(user, usage.storage_blocks, "storage blocks", limits.stage_storage_blocks);
}

uint32_t color_output_count(const Program& program) {
    uint32_t count = 0;
    for (const Resource& output : program.list(Interface::Output)) {
        if (output.stages.has(ir::Stage::Fragment) && output.location >= 0)
            count += output.count;
    }
    return count;
}

void check_limits(const Stages& stages, const UniformTables& tables) {
    const glsl::Limits& limits = tables.limits.language;
    for (const Stage& stage : stages)
        check_stage_limits(stage, tables.usage[static_cast<unsigned>(stage.shader->stage)], tables.limits);

    const auto total = [&](uint32_t StageUsage::*count) {
        uint64_t sum = 0;
        for (const StageUsage& usage : tables.usage)
            sum += usage.*count;
        return sum;
    };
    const std::string user = "program";
    check_limit(user, total(&StageUsage::samplers), "samplers", limits.combined_texture_units);
    check_limit(user, total(&StageUsage::images), "images", limits.image_units);
    check_limit(user, total(&StageUsage::counters), "atomic counters", limits.atomic_counters);
    check_limit(user, total(&StageUsage::counter_buffers), "atomic counter buffers",
                limits.atomic_counter_bindings);
    check_limit(user, total(&StageUsage::uniform_blocks), "uniform blocks", limits.uniform_buffer_bindings);
    check_limit(user, total(&StageUsage::storage_blocks), "storage blocks", limits.storage_buffer_bindings);
    check_limit(user,
                total(&StageUsage::images) + total(&StageUsage::storage_blocks) +
                    color_output_count(tables.program),
                "images, storage blocks and colour outputs", limits.output_resources);
}

} // namespace

void UniformTables::count(StageSet stages, FunctionRef<void(StageUsage&)> visit) {
    for (const unsigned stage : SetBits(stages.bits))
        visit(usage[stage]);
}

uint32_t UniformTables::add_slots(ir::ResourceKind kind, uint32_t count, const ir::Variable& variable) {
    std::vector<uint8_t>& units = program.units_of(kind);
    const uint32_t first = units.size();
    if (uint64_t{first} + count > limits.slots) {
        fail("with '%s', the program declares more than the limit of %u samplers, images or blocks of a kind",
             variable.name.c_str(), limits.slots);
    }
    units.resize(first + count);
    return first;
}

void UniformTables::bind_slot(ir::ResourceKind kind, uint32_t slot, const ir::Variable& variable,
                              uint32_t index, uint32_t limit) {
    if (variable.binding < 0)
        return;
    if (uint64_t{index} + variable.binding >= limit)
        fail("'%s' goes past the last binding of its kind, %u", variable.name.c_str(), limit - 1);
    program.units_of(kind)[slot] = variable.binding + index;
}

void lay_out_uniforms(Stages& stages, const Limits& limits, Program& program) {
    std::vector<SharedVariable> variables = find_shared_variables(stages);
    UniformTables tables = {limits, program};
    list_default_uniforms(variables, tables);
    list_buffer_blocks(variables, tables);
    list_counters(variables, tables);
    check_limits(stages, tables);
    lower_shared_variables(stages, variables);
}

} // namespace tepui::linker
