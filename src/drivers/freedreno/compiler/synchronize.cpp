#include "drivers/freedreno/compiler/code.h"
#include "drivers/freedreno/hardware/hazards.h"

#include <algorithm>
#include <set>

namespace tepui::freedreno {

namespace {

using enum Operation;

bool reads_varying(const Instruction& instruction) {
    return instruction.operation == Interpolate || instruction.operation == Flat;
}

// Writes one block, from what may be in flight at its start.
class BlockWriter {
public:
    BlockWriter(Hazards at_start, bool is_join) : hazards(std::move(at_start)), owes_join_(is_join) {}

    void add(Instruction instruction);
    void add_expanded(Instruction instruction, ir::Stage stage);
    // The hardware takes the outputs as they are, so what is still in flight must land.
    void add_end(const Ports& outputs);

    Hazards hazards;
    std::vector<Instruction> instructions;

private:
    void push(Instruction instruction);
    void idle(uint32_t cycles);

    bool owes_join_;
};

void BlockWriter::push(Instruction instruction) {
    instruction.joins = std::exchange(owes_join_, false);
    hazards.issue(instruction);
    instructions.push_back(instruction);
}

void BlockWriter::idle(uint32_t cycles) {
    if (cycles && !instructions.empty()) {
        Instruction& last = instructions.back();
        const bool counts_idle = (last.is(Form::Binary) || last.is_ternary()) && !reads_varying(last);
        uint8_t& count = counts_idle ? last.idle_cycles : last.repeat;
        const uint32_t room = counts_idle             ? kMostIdleCycles
                              : last.operation == Nop ? kMostRepeatedNops - 1
                                                      : 0;
        if (const uint32_t taken = std::min(cycles, room - count)) {
            count += taken;
            cycles -= taken;
            hazards.issue({.repeat = static_cast<uint8_t>(taken - 1)});
        }
    }
    if (cycles)
        push({.repeat = static_cast<uint8_t>(cycles - 1)});
}

void BlockWriter::add(Instruction instruction) {
    const Needs needs = hazards.needs_of(instruction);
    const bool is_barrier = instruction.operation == Barrier;
    instruction.waits_long |= needs.long_wait || is_barrier;
    // The later categories have no bit for a short wait, so a nop takes it.
    if (instruction.info().form < Form::Lookup)
        instruction.waits_short = needs.short_wait;
    else if (needs.short_wait || is_barrier)
        push({.waits_short = true});
    if (owes_join_ && instruction.info().form >= Form::Special)
        push({});
    idle(hazards.needs_of(instruction).idle_cycles);
    push(instruction);
}

void BlockWriter::add_expanded(Instruction instruction, ir::Stage stage) {
    if (instruction.operation == SampleSlopes && stage == ir::Stage::Vertex) {
        for (Operation lane : {SampleSlopes0, SampleSlopes1, SampleSlopes2, SampleSlopes3}) {
            instruction.operation = lane;
            instruction.waits_long = lane >= SampleSlopes2;
            add(instruction);
        }
        return;
    }
    add(instruction);
    if (instruction.is_between(FineSlopeX, FineSlopeY)) {
        instruction.projects = true;
        add(instruction);
    }
}

void BlockWriter::add_end(const Ports& outputs) {
    Instruction end = {.operation = End};
    for (const PortRegisters& port : outputs) {
        const Needs needs = hazards.needs_of({.operation = End, .sources = {port.first}});
        end.waits_short |= needs.short_wait;
        end.waits_long |= needs.long_wait;
    }
    push(end);
}

// The blocks at which lanes may be waiting. An empty one passes that on.
std::vector<bool> find_joins(const Code& code) {
    std::vector<bool> joins(code.blocks.size());
    for (uint32_t index = 0; index + 1 < code.blocks.size(); ++index) {
        const std::vector<Instruction>& instructions = code.blocks[index].instructions;
        if (!instructions.empty() && instructions.back().branches())
            joins[instructions.back().offset] = joins[index + 1] = true;
    }
    for (uint32_t index = 0; index + 1 < code.blocks.size(); ++index)
        joins[index + 1] = joins[index + 1] || (joins[index] && code.blocks[index].instructions.empty());
    return joins;
}

// Varyings are released early only if all lanes pass the last read of one, once.
void release_varyings(std::vector<Instruction>& program, size_t first_block_size) {
    const auto last = std::find_if(program.rbegin(), program.rend(), reads_varying);
    if (last != program.rend() && static_cast<size_t>(program.rend() - last) <= first_block_size)
        last->ends_inputs = true;
}

} // namespace

std::vector<Instruction> synchronize(const Code& code, ir::Stage stage) {
    const std::vector<bool> joins = find_joins(code);
    std::vector<Hazards> at_start(code.blocks.size());
    std::vector<std::vector<Instruction>> written(code.blocks.size());
    std::set<uint32_t> waiting;
    for (uint32_t index = 0; index < code.blocks.size(); ++index)
        waiting.insert(index);
    while (!waiting.empty()) {
        const uint32_t index = waiting.extract(waiting.begin()).value();
        BlockWriter writer(at_start[index], joins[index]);
        for (const Instruction& instruction : code.blocks[index].instructions)
            writer.add_expanded(instruction, stage);
        if (index + 1 == code.blocks.size())
            writer.add_end(code.outputs);
        for (uint32_t next : code.successors(index)) {
            if (at_start[next].merge(writer.hazards))
                waiting.insert(next);
        }
        written[index] = std::move(writer.instructions);
    }

    // The first instruction must be one that could wait.
    const auto first = std::ranges::find_if_not(written, &std::vector<Instruction>::empty);
    std::vector<Instruction> program(first->front().info().form >= Form::Lookup);
    std::vector<int32_t> starts;
    for (const std::vector<Instruction>& block : written) {
        starts.push_back(static_cast<int32_t>(program.size()));
        program.insert(program.end(), block.begin(), block.end());
    }
    for (size_t index = 0; index < program.size(); ++index) {
        if (program[index].branches())
            program[index].offset = starts[program[index].offset] - static_cast<int32_t>(index);
    }
    release_varyings(program, starts.size() > 1 ? starts[1] : program.size());
    return program;
}

} // namespace tepui::freedreno
