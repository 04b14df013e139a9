// Allocates the register file, resolves branches, and lists the uniforms in the order of their reading.

#include "compiler/backend/register_allocation.h"
#include "drivers/v3d/compiler/packer.h"

#include <algorithm>

namespace tepui::v3d {
namespace {

namespace backend = compiler::backend;

std::vector<backend::FlowBlock> flow_of(const Code& code, const PackedCode& packed) {
    std::vector<backend::FlowBlock> flow(packed.blocks.size());
    flow[0].steps.push_back({.writes = {{kCenterWRegister}, {kCentroidWRegister}, {kDepthRegister}}});
    for (uint32_t block = 0; block < flow.size(); ++block) {
        for (const Slot& slot : packed.blocks[block]) {
            backend::Step& step = flow[block].steps.emplace_back();
            for (uint32_t variable : slot.read) {
                if (variable != kNoVariable)
                    step.reads.push_back({variable});
            }
            for (unsigned writer = 0; writer < slot.written.size(); ++writer) {
                if (slot.written[writer] == kNoVariable)
                    continue;
                step.writes.push_back({slot.written[writer]});
                if (writer != Slot::kSignalWrite && slot.is_partial[writer])
                    step.reads.push_back({slot.written[writer]});
            }
        }
        backend::Step& declarations = flow[block].steps.emplace_back();
        for (uint32_t variable : code.blocks[block].declared)
            declarations.writes.push_back({variable});
        flow[block].successors = code.successors(block);
    }
    return flow;
}

backend::Allocation allocate(const Code& code, const PackedCode& packed, unsigned registers) {
    // Those of the payload come last.
    std::vector<backend::Place> places;
    for (unsigned index = 0; index < registers; ++index)
        places.push_back({static_cast<uint8_t>((index + kPayloadRegisters) % registers)});
    const std::span<const backend::Place> others(places.data(), registers - kPayloadRegisters);
    const std::vector<backend::FlowBlock> flow = flow_of(code, packed);
    std::vector<float> costs = find_spill_costs(code);
    costs.resize(packed.variable_count, backend::kNeverSpill);
    std::vector<backend::Demand> demands(packed.variable_count);
    for (const backend::FlowBlock& block : flow) {
        for (const backend::Step& step : block.steps) {
            for (const backend::Access& write : step.writes)
                demands[write.variable] = {places, costs[write.variable]};
        }
    }
    // The next thread's payload arrives during the last instructions.
    for (const Slot& slot : std::span(packed.blocks.back()).last(kSwitchDelay + 1)) {
        for (uint32_t variable : slot.read) {
            if (variable != kNoVariable)
                demands[variable].choices = others;
        }
    }
    for (uint32_t variable = 0; variable < kFirstVariable; ++variable)
        demands[variable] = {{&places[others.size() + variable], 1}};
    return backend::allocate_registers(demands, backend::find_interference(flow, packed.variable_count));
}

Instruction with_registers(const Slot& slot, const std::vector<backend::Place>& places) {
    Instruction instruction = slot.instruction;
    for (unsigned port = 0; port < slot.read.size(); ++port) {
        if (slot.read[port] != kNoVariable)
            instruction.ports[port] = places[slot.read[port]].index;
    }
    Destination* destinations[] = {&instruction.operations[Adder].to, &instruction.operations[Multiplier].to,
                                   &instruction.signal_to};
    for (unsigned writer = 0; writer < slot.written.size(); ++writer) {
        if (slot.written[writer] != kNoVariable)
            *destinations[writer] = {places[slot.written[writer]].index, false};
    }
    return instruction;
}

} // namespace

std::vector<uint32_t> assemble(const Code& code, const PackedCode& packed, Kernel& kernel) {
    const backend::Allocation allocation =
        allocate(code, packed, kernel.has_four_threads ? kRegisters / 2 : kRegisters);
    if (!allocation.spilled.empty())
        return allocation.spilled;
    struct Start {
        int32_t instruction = 0, uniform = 0;
    };
    std::vector<Start> starts(1);
    for (const std::vector<Slot>& slots : packed.blocks) {
        const auto uniforms = std::ranges::count_if(
            slots, [](const Slot& slot) { return slot.uniform || slot.instruction.branch; });
        starts.push_back({static_cast<int32_t>(starts.back().instruction + slots.size()),
                          static_cast<int32_t>(starts.back().uniform + uniforms)});
    }
    for (size_t block = 0; block < packed.blocks.size(); ++block) {
        for (const Slot& slot : packed.blocks[block]) {
            Instruction instruction = with_registers(slot, allocation.places);
            if (instruction.branch) {
                // A block ends with its branch's delay slots, which take no uniforms.
                const Start &target = starts[code.labels[code.blocks[block].jump->label]],
                            &next = starts[block + 1];
                instruction.branch->offset = target.instruction - next.instruction;
                kernel.uniforms.push_back(
                    {UniformKind::Literal,
                     static_cast<uint32_t>((target.uniform - next.uniform) * sizeof(uint32_t))});
            } else if (slot.uniform) {
                kernel.uniforms.push_back(code.uniforms[slot.uniform.index]);
            }
            kernel.code.push_back(encode(instruction));
        }
    }
    kernel.never_switches = packed.never_switches;
    kernel.scratch_bytes = code.scratch_words * kLanes * sizeof(uint32_t);
    return {};
}

} // namespace tepui::v3d
