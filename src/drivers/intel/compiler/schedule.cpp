// Orders each block so that messages start early. The hardware waits for results by itself.

#include "drivers/intel/compiler/code.h"

#include "compiler/backend/scheduling.h"

namespace tepui::intel {

namespace {

namespace backend = compiler::backend;

// In instructions issued, since other threads hide most of the rest.
constexpr uint32_t kArithmeticLatency = 2, kFunctionLatency = 4, kMessageLatency = 24;
constexpr uint32_t kWindow = 24;
// After the general registers and before the variables' own.
constexpr uint32_t kMemory = kRegisterCount, kFirstFlag = kMemory + 1, kFirstVariable = kFirstFlag + 4;

uint32_t resource(const Operand& operand, unsigned index) {
    return operand.file == File::General ? index : kFirstVariable + operand.number * kLargestVariable + index;
}

backend::Dependencies dependencies_of(std::span<const Operation> block) {
    backend::Dependencies dependencies(block.size());
    for (uint32_t node = 0; node < block.size(); ++node) {
        const Operation& operation = block[node];
        for (unsigned index = 0; index < operation.sources.size(); ++index) {
            const auto [first, count] = source_footprint(operation, index);
            for (unsigned part = first; part < first + count; ++part)
                dependencies.read(node, resource(operation.sources[index], part));
            if (operation.sources[index].is(Special::Flag))
                dependencies.read(node, kFirstFlag + flag_number(operation.sources[index]));
        }
        if (operation.predicate != Predicate::None)
            dependencies.read(node, kFirstFlag + operation.flag);
        if (is_send(operation.opcode) && !operation.has_effect)
            dependencies.read(node, kMemory);
        const uint32_t latency = is_send(operation.opcode)          ? kMessageLatency
                                 : operation.opcode == Opcode::Math ? kFunctionLatency
                                                                    : kArithmeticLatency;
        const auto [first, count] = target_footprint(operation);
        for (unsigned part = first; part < first + count; ++part)
            dependencies.write(node, resource(operation.target, part), latency);
        if (writes_flag(operation))
            dependencies.write(node, kFirstFlag + written_flag(operation), latency);
        if (operation.has_effect)
            dependencies.write(node, kMemory, 1);
    }
    return dependencies;
}

void schedule_block(std::span<Operation> block) {
    std::vector<Operation> ordered;
    uint32_t free_cycle = 0;
    backend::schedule(dependencies_of(block), {.window = kWindow}, [&](uint32_t node, uint32_t cycle) {
        if (cycle < free_cycle)
            return false;
        free_cycle = cycle + 1;
        ordered.push_back(block[node]);
        return true;
    });
    std::copy(ordered.begin(), ordered.end(), block.begin());
}

} // namespace

void schedule(Code& code) {
    size_t start = 0;
    for (size_t index = 0; index < code.operations.size(); ++index) {
        if (ends_block(code.operations[index]) || code.operations[index].message.ends_thread) {
            schedule_block(std::span(code.operations).subspan(start, index - start));
            start = index + 1;
        }
    }
}

} // namespace tepui::intel
