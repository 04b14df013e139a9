#include "compiler/backend/scheduling.h"
#include "drivers/freedreno/compiler/code.h"
#include "drivers/freedreno/hardware/hazards.h"

namespace tepui::freedreno {

namespace {

namespace backend = compiler::backend;

// No register has these numbers.
constexpr uint32_t kMemory = 0, kPrivateMemory = 1;
// A flag waits for these results, so the cycles only say how early to ask for them.
constexpr uint32_t kShortCycles = 5, kLongCycles = 8;

uint32_t distance(const Instruction& writer, const Instruction& reader, unsigned source) {
    switch (wait_for_result(writer)) {
    case Wait::Short: return kShortCycles;
    case Wait::Long: return kLongCycles;
    default: return 1 + delay_before(reader, source);
    }
}

void order_memory(backend::Dependencies& graph, uint32_t node, const Instruction& instruction) {
    using enum Operation;
    const Operation operation = instruction.operation;
    const uint32_t memory = operation == LoadPrivate || operation == StorePrivate ? kPrivateMemory : kMemory;
    if (has_effects(instruction) && !instruction.branches())
        graph.write(node, memory, 1);
    else if (instruction.is(Form::Load) || operation == LoadImage)
        graph.read(node, memory);
}

backend::Dependencies find_dependencies(std::span<const Instruction> instructions) {
    backend::Dependencies graph(instructions.size());
    std::unordered_map<uint32_t, uint32_t> writers;
    for (uint32_t node = 0; node < instructions.size(); ++node) {
        const Instruction& instruction = instructions[node];
        for (unsigned index = 0; index < instruction.sources.size(); ++index) {
            const Operand& source = instruction.sources[index];
            for (uint32_t part = 0; source.kind == Operand::Register && part < source.count; ++part) {
                graph.read(node, source.number + part);
                if (const auto found = writers.find(source.number + part); found != writers.end())
                    graph.add(found->second, node, distance(instructions[found->second], instruction, index));
            }
        }
        const Operand& target = instruction.target;
        for (uint32_t part = 0; target.kind == Operand::Register && part < target.count; ++part) {
            graph.write(node, target.number + part, 1);
            writers[target.number + part] = node;
        }
        order_memory(graph, node, instruction);
    }
    return graph;
}

} // namespace

void schedule(Code& code, uint32_t window) {
    for (Block& block : code.blocks) {
        std::vector<Instruction> ordered;
        std::optional<uint32_t> last_cycle;
        backend::schedule(find_dependencies(block.instructions), {.window = window},
                          [&](uint32_t node, uint32_t cycle) {
                              if (block.instructions[node].branches())
                                  return true;
                              if (std::exchange(last_cycle, cycle) == cycle)
                                  return false;
                              ordered.push_back(block.instructions[node]);
                              return true;
                          });
        if (ordered.size() < block.instructions.size())
            ordered.push_back(block.instructions.back());
        block.instructions = std::move(ordered);
    }
}

} // namespace tepui::freedreno
