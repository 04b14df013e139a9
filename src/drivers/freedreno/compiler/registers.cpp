// Gives variables their registers. The shared allocator's register is four full ones, and its lanes are their
// halves, so half and full variables share them as they do in the hardware.

#include "compiler/backend/register_allocation.h"
#include "drivers/freedreno/compiler/code.h"
#include "drivers/gpu_base/compile_error.h"
#include "util/bits.h"

#include <cmath>
#include <map>

namespace tepui::freedreno {

namespace {

namespace backend = compiler::backend;

constexpr uint32_t kHalves = 8, kRegistersWithHalves = kLaneRegisters / kHalves;
// An access adds 13 signed bits to its base.
constexpr int32_t kSpillReach = 4096;
constexpr float kLoopWeight = 8;

void add_access(std::vector<backend::Access>& accesses, uint32_t number) {
    accesses.push_back({variable_of(number), static_cast<uint8_t>(1 << number % 4)});
}

class Allocator {
public:
    Allocator(Code& code, RegisterBudget& budget)
        : code_(code), budget_(budget), spill_start_(budget.private_bytes) {}

    bool run();

private:
    std::vector<backend::FlowBlock> find_flow();
    std::span<const backend::Place> choices_for(uint32_t variable);
    void assign(std::span<const backend::Place> places);
    void spill(std::span<const uint32_t> variables);
    void spill_around(Instruction instruction, const std::map<uint32_t, int32_t>& slots,
                      std::vector<Instruction>& result);
    void transfer(bool stores, const Operand& registers, int32_t slot, std::vector<Instruction>& result);

    Code& code_;
    RegisterBudget& budget_;
    const uint32_t spill_start_;
    std::vector<uint8_t> widths_;
    std::vector<float> costs_;
    std::map<std::pair<uint32_t, uint32_t>, std::vector<backend::Place>> choices_;
    Operand spill_base_;
};

std::vector<backend::FlowBlock> Allocator::find_flow() {
    widths_.assign(code_.variables.size(), 0);
    costs_.assign(code_.variables.size(), 0);
    code_.for_each_operand([&](const Operand& operand) {
        for_each_component(operand, ~0u, [&](uint32_t number) {
            uint8_t& width = widths_[variable_of(number)];
            width = variable_of(number) < kFixedVariables ? 4 : std::max<uint8_t>(width, number % 4 + 1);
        });
    });
    std::vector<backend::FlowBlock> flow(code_.blocks.size());
    backend::Step& entry = flow.front().steps.emplace_back();
    for (const PortRegisters& port : code_.inputs)
        for_each_component(port.first, ~0u, [&](uint32_t number) { add_access(entry.writes, number); });
    for (uint32_t index = 0; index < flow.size(); ++index) {
        const float weight =
            std::pow(kLoopWeight, static_cast<float>(std::min(code_.blocks[index].loop_depth, 8u)));
        flow[index].successors = code_.successors(index);
        for (const Instruction& instruction : code_.blocks[index].instructions) {
            backend::Step& step = flow[index].steps.emplace_back();
            for_each_read(instruction, [&](uint32_t number) { add_access(step.reads, number); });
            for_each_write(instruction, [&](uint32_t number) { add_access(step.writes, number); });
            for (const auto* accesses : {&step.reads, &step.writes}) {
                for (const backend::Access& access : *accesses)
                    costs_[access.variable] += weight / static_cast<float>(widths_[access.variable]);
            }
        }
    }
    backend::Step& exit = flow.back().steps.emplace_back();
    for (const PortRegisters& port : code_.outputs)
        for_each_component(port.first, port.mask, [&](uint32_t number) { add_access(exit.reads, number); });
    return flow;
}

std::span<const backend::Place> Allocator::choices_for(uint32_t variable) {
    if (!widths_[variable])
        return {};
    const uint32_t step = code_.variables[variable].is_half ? 1 : 2, halves = widths_[variable] * step;
    if (variable < kFixedVariables)
        return choices_[{0, variable}] = {{static_cast<uint8_t>(variable), UINT8_MAX}};
    std::vector<backend::Place>& places = choices_[{step, halves}];
    const uint32_t count = step == 1 ? std::min(budget_.registers, kRegistersWithHalves) : budget_.registers;
    for (uint32_t index = places.empty() ? 0 : count; index < count; ++index) {
        for (uint32_t first = 0; first + halves <= kHalves; first += step)
            places.push_back({static_cast<uint8_t>(index), static_cast<uint8_t>(low_bits(halves) << first)});
    }
    return places;
}

void Allocator::assign(std::span<const backend::Place> places) {
    budget_.registers = 1;
    code_.for_each_operand([&](Operand& operand) {
        if (!is_variable(operand))
            return;
        const backend::Place& place = places[variable_of(operand.number)];
        const uint32_t half = place.index * kHalves + std::countr_zero(place.lanes);
        budget_.registers = std::max(budget_.registers, place.index + divide_up(uint32_t{operand.count}, 4));
        operand.number = (operand.is_half ? half : half / 2) + operand.number % 4;
    });
    for (Block& block : code_.blocks) {
        std::erase_if(block.instructions, [](const Instruction& instruction) {
            return instruction.operation == Operation::Move && instruction.type == instruction.source_type &&
                   instruction.target == instruction.sources[0];
        });
    }
}

// A half takes a word of memory, by way of a full register.
void Allocator::transfer(bool stores, const Operand& registers, int32_t slot,
                         std::vector<Instruction>& result) {
    const Operand words =
        registers.is_half ? code_.add_variable({.may_spill = false}, registers.count) : registers;
    const int32_t offset = slot + 4 * static_cast<int32_t>(registers.number % 4);
    if (!stores)
        result.push_back({.operation = Operation::LoadPrivate,
                          .target = words,
                          .sources = {spill_base_},
                          .offset = offset});
    for (uint32_t index = 0; registers.is_half && index < registers.count; ++index) {
        const Operand half = component_of(registers, index), word = component_of(words, index);
        result.push_back(stores ? make_move(word, half) : make_move(half, word));
    }
    if (stores)
        result.push_back(
            {.operation = Operation::StorePrivate, .sources = {spill_base_, words}, .offset = offset});
    budget_.spills += stores;
}

void Allocator::spill_around(Instruction instruction, const std::map<uint32_t, int32_t>& slots,
                             std::vector<Instruction>& result) {
    // The operands in one variable keep their places in it, as an atomic needs.
    std::map<uint32_t, Operand> stand_ins;
    const auto replace = [&](Operand& operand) -> std::optional<int32_t> {
        const auto slot = is_variable(operand) ? slots.find(variable_of(operand.number)) : slots.end();
        if (slot == slots.end())
            return {};
        if (!stand_ins.contains(slot->first))
            stand_ins[slot->first] = code_.add_variable({.is_half = operand.is_half, .may_spill = false});
        operand.number = stand_ins[slot->first].number + operand.number % 4;
        return slot->second;
    };
    for (Operand& source : instruction.sources) {
        if (const std::optional<int32_t> slot = replace(source))
            transfer(false, {Operand::Register, source.number, source.is_half, source.count}, *slot, result);
    }
    const std::optional<int32_t> slot = replace(instruction.target);
    result.push_back(instruction);
    if (!slot)
        return;
    if (instruction.mask == 0xf)
        return transfer(true, instruction.target, *slot, result);
    for (unsigned index : SetBits(instruction.mask))
        transfer(true, component_of(instruction.target, index), *slot, result);
}

void Allocator::spill(std::span<const uint32_t> variables) {
    if (spill_base_.kind == Operand::None) {
        spill_base_ = code_.add_variable({.may_spill = false});
        std::vector<Instruction>& first = code_.blocks.front().instructions;
        first.insert(first.begin(), make_move(spill_base_, {Operand::Immediate, spill_start_ + kSpillReach}));
    }
    std::map<uint32_t, int32_t> slots;
    for (uint32_t variable : variables) {
        slots[variable] = static_cast<int32_t>(budget_.private_bytes - spill_start_) - kSpillReach;
        budget_.private_bytes += 4 * widths_[variable];
        if (!code_.variables[variable].may_spill || budget_.private_bytes - spill_start_ > 2 * kSpillReach)
            throw gpu_base::CompileError{"a shader needs more registers than the GPU has, or can spill"};
    }
    for (Block& block : code_.blocks) {
        std::vector<Instruction> result;
        for (const Instruction& instruction : block.instructions)
            spill_around(instruction, slots, result);
        block.instructions = std::move(result);
    }
}

bool Allocator::run() {
    for (Ports* ports : {&code_.inputs, &code_.outputs}) {
        for (const PortRegisters& port : *ports)
            for_each_component(port.first, 1, [&](uint32_t number) {
                code_.variables[variable_of(number)].may_spill = false;
            });
    }
    for (;;) {
        const backend::Interference interference =
            backend::find_interference(find_flow(), code_.variables.size());
        std::vector<backend::Demand> demands;
        for (uint32_t variable = 0; variable < code_.variables.size(); ++variable)
            demands.push_back({choices_for(variable), code_.variables[variable].may_spill
                                                          ? costs_[variable]
                                                          : backend::kNeverSpill});
        const backend::Allocation allocation = backend::allocate_registers(demands, interference);
        if (allocation.spilled.empty()) {
            assign(allocation.places);
            return true;
        }
        if (!budget_.may_spill)
            return false;
        spill(allocation.spilled);
    }
}

} // namespace

bool allocate_registers(Code& code, RegisterBudget& budget) {
    return Allocator(code, budget).run();
}

} // namespace tepui::freedreno
