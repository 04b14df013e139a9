#include "compiler/backend/register_allocation.h"
#include "drivers/lima/compiler/fragment/program.h"
#include "drivers/lima/hardware.h"
#include "util/bits.h"

#include <algorithm>
#include <utility>

namespace tepui::lima::fragment {

namespace backend = compiler::backend;

namespace {

// How far the scheduler looks ahead. It narrows to need fewer registers, and only then are variables spilled.
constexpr uint32_t kWindows[] = {32, 10, 4, 1};
constexpr unsigned kMaxSpillRounds = 32;

void add_steps(std::vector<backend::Step>& steps, const Bundle& bundle) {
    std::array<backend::Step, static_cast<size_t>(FragmentUnit::Branch) + 1> stages;
    for (const Placed& placed : bundle) {
        for (uint8_t role = 0; role < RoleCount; ++role) {
            const Operand& operand = placed.operation.operands[role];
            if (operand.kind == Operand::Variable && !(role == A && placed.a_is_product))
                stages[reading_stage(placed, static_cast<Role>(role))].reads.push_back(
                    {operand.variable, operand.lane_mask()});
        }
        if (const Operand& written = placed.operation.destination;
            written.kind == Operand::Variable && !placed.is_product)
            stages[stage_of(placed.unit)].writes.push_back({written.variable, written.lane_mask()});
    }
    for (backend::Step& stage : stages) {
        if (!stage.reads.empty() || !stage.writes.empty())
            steps.push_back(std::move(stage));
    }
}

std::vector<backend::FlowBlock> find_flow(const Program& program, const Schedule& schedule) {
    std::vector<backend::FlowBlock> flow;
    for (size_t index = 0; index < program.blocks.size(); ++index) {
        flow.push_back({.successors = program.blocks[index].successors});
        for (const Bundle& bundle : schedule.blocks[index])
            add_steps(flow.back().steps, bundle);
    }
    backend::Step& end = flow.back().steps.emplace_back();
    for (const Operand& output : program.outputs)
        end.reads.push_back({output.variable, output.lane_mask()});
    return flow;
}

// By whether it starts at x, and then by its number of lanes. Those that need not start at x keep away from
// it.
using Choices = std::array<std::array<std::vector<backend::Place>, 5>, 2>;

Choices list_choices() {
    Choices choices;
    for (uint8_t index = 0; index < kFragmentRegisters; ++index) {
        for (uint8_t lanes = 0xf; lanes > 0; --lanes) {
            choices[false][std::popcount(lanes)].push_back({index, lanes});
            if (lanes == low_bits(std::popcount(lanes)))
                choices[true][std::popcount(lanes)].push_back({index, lanes});
        }
    }
    return choices;
}

// Returns the variables to spill.
std::vector<uint32_t> assign_places(const Program& program, Schedule& schedule) {
    const std::vector<backend::FlowBlock> flow = find_flow(program, schedule);
    const Choices choices = list_choices();
    const std::vector<Counts> counts = count_accesses(program);
    std::vector<backend::Demand> demands(program.variables.size());
    for (const backend::FlowBlock& block : flow) {
        for (const backend::Step& step : block.steps) {
            for (const backend::Access& write : step.writes) {
                const Variable& variable = program.variables[write.variable];
                const auto cost =
                    static_cast<float>(counts[write.variable].reads + counts[write.variable].writes);
                demands[write.variable] = {choices[variable.starts_at_x][variable.count],
                                           variable.may_spill ? cost : backend::kNeverSpill};
            }
        }
    }
    backend::Allocation allocation =
        allocate_registers(demands, find_interference(flow, static_cast<uint32_t>(demands.size())));
    for (const backend::Place& place : allocation.places) {
        Lanes components = kInOrder;
        unsigned lane = 0;
        for (unsigned component : SetBits(place.lanes))
            components[lane++] = static_cast<uint8_t>(component);
        schedule.places.emplace_back(place.index, components);
    }
    return std::move(allocation.spilled);
}

// Each access gets a short-lived variable of its own.
class Spiller {
public:
    Spiller(Program& program, std::span<const uint32_t> variables)
        : program_(program), slots_(program.variables.size()) {
        for (uint32_t variable : variables) {
            if (program.variables[variable].may_spill)
                slots_[variable] = -static_cast<int32_t>(++program.stack_vectors);
        }
    }

    void run() {
        for (Block& block : program_.blocks) {
            for (const Operation& operation : block.operations)
                rewrite(operation);
            block.operations = std::exchange(rewritten_, {});
        }
    }

private:
    bool is_spilled(const Operand& operand) const {
        return operand.kind == Operand::Variable && slots_[operand.variable];
    }
    LoadUniform slot_of(uint32_t variable) const {
        return {.space = Space::Stack, .index = slots_[variable]};
    }

    void load(const Operand& destination, const Lanes& lanes, uint32_t variable) {
        const Operand memory{.kind = Operand::Memory, .count = destination.count, .lanes = lanes};
        rewritten_.push_back({.destination = destination, .operands = {memory}, .memory = slot_of(variable)});
    }

    void rewrite(Operation operation) {
        for (Operand& operand : operation.operands) {
            if (!is_spilled(operand))
                continue;
            const Operand loaded = program_.add_variable({.count = operand.count, .may_spill = false});
            load(loaded, operand.lanes, operand.variable);
            operand.variable = loaded.variable;
            operand.lanes = kInOrder;
        }
        if (!is_spilled(operation.destination))
            return rewritten_.push_back(operation);
        const uint32_t variable = operation.destination.variable;
        const Operand whole = program_.add_variable({program_.variables[variable].count, true, false});
        if (operation.destination.count < whole.count)
            load(whole, kInOrder, variable);
        operation.destination.variable = whole.variable;
        rewritten_.push_back(operation);
        rewritten_.push_back({.op = Opcode::Store, .operands = {whole}, .memory = slot_of(variable)});
    }

    Program& program_;
    std::vector<int32_t> slots_;
    std::vector<Operation> rewritten_;
};

} // namespace

Schedule allocate(Program& program) {
    for (unsigned round = 0; round < kMaxSpillRounds; ++round) {
        const size_t narrowest = std::size(kWindows) - 1;
        Schedule schedule{bundle(program, kWindows[std::min<size_t>(round, narrowest)])};
        const std::vector<uint32_t> spilled = assign_places(program, schedule);
        if (spilled.empty())
            return schedule;
        if (round >= narrowest)
            Spiller(program, spilled).run();
    }
    refuse("the fragment shader needs more than the Mali-400's %u registers at once", kFragmentRegisters);
}

} // namespace tepui::lima::fragment
