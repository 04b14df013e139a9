// Which values are in which registers as a block starts.

#include "drivers/cpu/x86/allocator.h"

#include <algorithm>
#include <utility>

namespace tepui::cpu::x86 {

namespace {

// Left free in a loop, for operands that have to be loaded and results that have to be copied.
constexpr int32_t kSpareRegisters = 1;

} // namespace

Allocator::RegisterFile Allocator::choose_entry() {
    const simd::BasicBlock& block = blocks_[block_];
    const BlockId main = main_predecessor();
    RegisterFile entry = exits_[main];
    for (unsigned reg : SetBits(entry.occupied))
        if (!is_live_into(entry.holder[reg], block_))
            entry.remove(reg);
    if (block.predecessors.size() == 1 && block.phis.empty())
        return entry;

    std::vector<Value> missing;
    if (block.is_loop_header())
        choose_loop_residents(entry, missing);
    else
        merge_predecessors(entry, main);
    place_phis(entry, main);
    for (Value value : missing)
        if (const RegisterSet free = registers_for(value) & ~entry.occupied)
            entry.put(pick_free(free, 0), value, true);

    for (BlockId predecessor : block.predecessors)
        if (predecessor < block_)
            connect(predecessor, block_, entry);
    if (block.is_loop_header())
        loop_entries_[block_] = entry;
    return entry;
}

// The one whose registers the block inherits: the last that is not cold, which is a branch's body rather
// than the way around it.
BlockId Allocator::main_predecessor() const {
    BlockId main = blocks_[block_].predecessors[0];
    for (BlockId predecessor : blocks_[block_].predecessors)
        if (predecessor < block_ && (!blocks_[predecessor].cold || blocks_[main].cold))
            main = predecessor;
    return main;
}

bool Allocator::is_live_into(Value value, BlockId block) const {
    return liveness_[value].end >= liveness_.start_of(block) &&
           liveness_[value].block <= blocks_[block].dominator;
}

void Allocator::merge_predecessors(RegisterFile& entry, BlockId main) const {
    for (BlockId predecessor : blocks_[block_].predecessors) {
        if (predecessor == main)
            continue;
        const RegisterFile& other = exits_[predecessor];
        for (unsigned reg : SetBits(entry.occupied)) {
            const Value value = entry.holder[reg];
            const Register there = other.find(value, registers_for(value));
            if (there != kNoRegister) {
                if (!is_clean(other, there))
                    entry.clean &= ~only(reg);
            } else if (is_clean(entry, reg) && !blocks_[predecessor].cold) {
                // Loading it on the way here might be for nothing.
                entry.remove(reg);
            }
        }
    }
}

// The values from outside the loop that its usual paths read, those that gain most from a register first.
std::vector<Value> Allocator::rank_loop_inputs() {
    std::vector<Value> inputs;
    const auto count = [&](Value value, bool folds, uint32_t weight) {
        if (!value || liveness_[value].block >= block_)
            return;
        if (!values_[value].benefit)
            inputs.push_back(value);
        values_[value].benefit += folds ? weight : 3 * weight;
    };
    for (BlockId id = block_; id <= blocks_[block_].loop_end; ++id) {
        if (blocks_[id].cold != blocks_[block_].cold)
            continue;
        const uint32_t weight = blocks_[id].loop == block_ ? 1 : 4;
        for (const Instr& instr : program_.blocks[id].code.of(program_.code)) {
            count(instr.a, has(instr.op, trait::Commutes | trait::Fused), weight);
            count(instr.rm, has(instr.op, trait::Folds), weight);
            count(instr.c, has(instr.op, trait::Fused), weight);
            count(instr.base, false, weight);
            count(instr.index, false, weight);
        }
    }
    std::ranges::sort(inputs, {}, [&](Value value) { return std::pair(~values_[value].benefit, value); });
    for (Value value : inputs)
        values_[value].benefit = 0;
    return inputs;
}

// Values from outside get only the registers that the loop's own never need.
void Allocator::choose_loop_residents(RegisterFile& entry, std::vector<Value>& missing) {
    Liveness::Pressure room = liveness_.pressure_in(block_);
    for (unsigned bank = 0; bank < kRegisterBanks; ++bank)
        room[bank] = std::popcount(banks_[bank]) - room[bank] - kSpareRegisters;
    const auto take_room = [&](Value value) {
        return room[static_cast<unsigned>(values_[value].bank)]-- > 0;
    };

    RegisterSet kept = 0;
    for (Value value : rank_loop_inputs()) {
        if (!take_room(value))
            continue;
        if (const Register reg = entry.find(value, registers_for(value)); reg != kNoRegister)
            kept |= only(reg);
        else
            missing.push_back(value);
    }
    for (unsigned reg : SetBits(entry.occupied & ~kept))
        if (!take_room(entry.holder[reg]))
            entry.remove(reg);
}

// A phi that finds no register lives in its slot.
void Allocator::place_phis(RegisterFile& entry, BlockId main) {
    const bool is_loop = blocks_[block_].is_loop_header();
    const unsigned edge = edge_index(program_, main, block_);
    if (is_loop)
        phi_homes_ = 0;
    const auto place = [&](Value phi, Register reg) {
        entry.put(reg, phi, false);
        values_[values_[phi].group].preferred = reg;
        if (is_loop)
            phi_homes_ |= only(reg);
    };

    std::vector<std::pair<uint32_t, Value>> homeless;
    for (const Phi& phi : program_.blocks[block_].phis.of(program_.phis)) {
        const Value input = program_.phi_inputs[phi.inputs + edge];
        const Register inherited = exits_[main].find(input, registers_for(input) & ~entry.occupied);
        if (inherited != kNoRegister)
            place(phi.def, inherited);
        else if (is_loop || is_constant(input) ||
                 exits_[main].find(input, registers_for(input)) != kNoRegister)
            homeless.emplace_back(liveness_.distance_to_use(phi.def, block_, now_), phi.def);
        else
            homeless.emplace_back(UINT32_MAX, phi.def);
    }
    std::ranges::sort(homeless);
    for (const auto& [distance, phi] : homeless)
        if (const RegisterSet free = registers_for(phi) & ~entry.occupied)
            place(phi, pick_free(free, phi));
}

} // namespace tepui::cpu::x86
