#include "compiler/backend/register_allocation.h"
#include "drivers/lima/compiler/vertex/block_scheduler.h"
#include "drivers/lima/hardware.h"

#include <algorithm>
#include <bit>

namespace tepui::lima::vertex {

namespace backend = compiler::backend;

namespace {

constexpr uint32_t kLowTargets = 256;

// The first two compete. The others need ever fewer registers, and are tried only if those run out.
constexpr size_t kCompeting = 2;
constexpr backend::Strategy kStrategies[] = {
    {true, 160, kMaxVertexInstructions},
    {true, 32, kMaxVertexInstructions},
    {false, 16, kMaxVertexInstructions},
    {false, 4, kMaxVertexInstructions},
};

// The scheduler may reorder a block, so all the variables that a block touches are live throughout it.
std::vector<backend::FlowBlock> find_flow(const Program& program) {
    std::vector<backend::FlowBlock> flow;
    for (const Block& block : program.blocks) {
        backend::Step step;
        for (const Operation& operation : block.operations) {
            for (const Source& source : operation.sources) {
                if (source.kind == Source::Variable)
                    step.reads.push_back({source.index});
            }
            if (operation.target.kind == Target::Variable)
                step.writes.push_back({operation.target.index});
        }
        backend::Step end{step.reads};
        end.reads.insert(end.reads.end(), step.writes.begin(), step.writes.end());
        flow.push_back({{std::move(step), std::move(end)}, block.successors});
    }
    return flow;
}

std::vector<uint8_t> allocate_variables(std::span<const backend::FlowBlock> flow, uint32_t count) {
    std::vector<backend::Place> choices;
    for (uint8_t cell = 0; cell < 4 * kVertexRegisters; ++cell)
        choices.push_back({static_cast<uint8_t>(cell / 4), static_cast<uint8_t>(1 << cell % 4)});
    const std::vector demands(count, backend::Demand{choices});
    const backend::Allocation allocation = allocate_registers(demands, find_interference(flow, count));
    if (!allocation.spilled.empty())
        refuse("the vertex shader needs more than the Mali-400's %u registers", kVertexRegisters);
    std::vector<uint8_t> cells;
    for (const backend::Place& place : allocation.places)
        cells.push_back(4 * place.index + std::countr_zero(place.lanes));
    return cells;
}

uint64_t reserved_cells(const backend::FlowBlock& block, std::span<const uint8_t> live_out,
                        std::span<const uint8_t> cells) {
    uint64_t reserved = 0;
    for (const backend::Access& access : block.steps.back().reads)
        reserved |= uint64_t{1} << cells[access.variable];
    for (size_t variable = 0; variable < cells.size(); ++variable)
        reserved |= uint64_t{live_out[variable] != 0} << cells[variable];
    return reserved;
}

ScheduledBlock schedule_best(const Block& block, const BlockRegisters& registers) {
    std::optional<ScheduledBlock> best;
    for (size_t index = 0; index < std::size(kStrategies) && (index < kCompeting || !best); ++index) {
        std::optional<ScheduledBlock> candidate = schedule_block(block, registers, kStrategies[index]);
        if (candidate && (!best || candidate->bundles.size() < best->bundles.size()))
            best = std::move(candidate);
    }
    if (!best)
        refuse("the vertex shader needs more than the Mali-400's %u instructions or %u registers",
               kMaxVertexInstructions, kVertexRegisters);
    return std::move(*best);
}

std::vector<ScheduledBlock> schedule_blocks(const Program& program) {
    const std::vector<backend::FlowBlock> flow = find_flow(program);
    const std::vector<uint8_t> cells = allocate_variables(flow, program.variable_count);
    const auto live_out = find_live_out(flow, program.variable_count);
    // A loop's end is scheduled after its start, and may store in its last instruction.
    std::vector<uint32_t> ready_at(flow.size());
    for (uint32_t index = 0; index < flow.size(); ++index) {
        for (uint32_t successor : flow[index].successors)
            ready_at[successor] = successor <= index ? kVertexRegisterLatency - 1 : ready_at[successor];
    }
    std::vector<ScheduledBlock> blocks;
    for (uint32_t index = 0; index < flow.size(); ++index) {
        const BlockRegisters registers{cells, reserved_cells(flow[index], live_out[index], cells),
                                       ready_at[index]};
        blocks.push_back(schedule_best(program.blocks[index], registers));
        for (uint32_t successor : flow[index].successors)
            ready_at[successor] = std::max(ready_at[successor], blocks.back().next_ready_at);
    }
    return blocks;
}

void add_branch(VertexInstruction& instruction, uint32_t target) {
    instruction.branches = true;
    instruction.flow = VertexFlow::Branch;
    instruction.target_is_low = target < kLowTargets;
    instruction.target = target % kLowTargets;
}

} // namespace

void schedule(const Program& program, VertexCode& code) {
    const std::vector<ScheduledBlock> blocks = schedule_blocks(program);
    std::vector<uint32_t> starts{0};
    for (const ScheduledBlock& block : blocks)
        starts.push_back(starts.back() + static_cast<uint32_t>(block.bundles.size()));
    if (starts.back() > kMaxVertexInstructions)
        refuse("the vertex shader needs %u instructions, and the Mali-400 has %u", starts.back(),
               kMaxVertexInstructions);

    code.bytes.resize(starts.back() * VertexInstruction::kBytes);
    for (size_t index = 0; index < blocks.size(); ++index) {
        const Block& block = program.blocks[index];
        for (uint32_t at = starts[index]; at < starts[index + 1]; ++at) {
            VertexInstruction instruction = encode(blocks[index].bundles[at - starts[index]], code.uniforms);
            if (code.uniforms.size() > kMaxVertexUniforms)
                refuse("the vertex shader needs more than the Mali-400's %u uniform vectors",
                       kMaxVertexUniforms);
            if (at + 1 == starts[index + 1] && block.operations.back().op == Opcode::Branch)
                add_branch(instruction, starts[block.branch_target]);
            if (instruction.port_0_is_attribute)
                code.last_attribute_read = at;
            pack(instruction, &code.bytes[at * VertexInstruction::kBytes]);
        }
    }
}

} // namespace tepui::lima::vertex
