// The moves that turn the registers at the end of a block into those that its successor starts with.

#include "drivers/cpu/x86/allocator.h"

#include <algorithm>

namespace tepui::cpu::x86 {

// Writes to memory come first, then moves between registers, then loads, so that each finds its source whole.
void Allocator::connect(BlockId from, BlockId to, const RegisterFile& entry) {
    const RegisterFile& exit = exits_[from];
    const uint32_t begin = result_.code.size();
    const auto register_in = [&](const RegisterFile& file, Value value, Register guess) {
        const bool hit = (file.occupied & only(guess)) && file.holder[guess] == value;
        return hit ? guess : file.find(value, registers_for(value));
    };

    // What a loop keeps in no register was saved before the loop.
    if (from < to)
        for (unsigned reg : SetBits(exit.occupied & ~exit.clean))
            if (is_live_into(exit.holder[reg], to) &&
                register_in(entry, exit.holder[reg], reg) == kNoRegister)
                save(exit, reg, from);

    moves_.clear();
    for (unsigned reg : SetBits(entry.occupied))
        if (const Value value = entry.holder[reg]; liveness_[value].block < to)
            if (const Register source = register_in(exit, value, reg); source != reg)
                moves_.push_back({value, source, static_cast<Register>(reg)});
    const unsigned edge = edge_index(program_, from, to);
    for (const Phi& phi : program_.blocks[to].phis.of(program_.phis)) {
        const Value input = program_.phi_inputs[phi.inputs + edge];
        const Register target = entry.find(phi.def, registers_for(phi.def));
        if (target != kNoRegister || input != phi.def)
            moves_.push_back({input, register_in(exit, input, target), target, phi.def});
    }

    write_phi_slots(exit.occupied, liveness_.end_of(from));
    shuffle_registers();
    for (const Move& move : moves_)
        if (move.from == kNoRegister && move.to != kNoRegister)
            emit_load(move.to, move.value);
    result_.blocks[from].edges[blocks_[from].successors[0] != to] = {begin, uint32_t(result_.code.size())};
}

void Allocator::write_phi_slots(RegisterSet occupied, Position position) {
    std::vector<Value> written;
    for (const Move& move : moves_)
        if (move.to == kNoRegister)
            written.push_back(move.phi);
    if (written.empty())
        return;

    // A phi that another one reads is copied aside before it is overwritten. Phis are numbered in order.
    for (Move& move : moves_) {
        if (move.from == kNoRegister && std::ranges::binary_search(written, move.value)) {
            const Value copy = add_temporary_slot(values_[move.value].bank, position);
            copy_slot(copy, move.value, occupied, position);
            move.value = copy;
        }
    }
    for (const Move& move : moves_) {
        if (move.to != kNoRegister)
            continue;
        if (move.from != kNoRegister)
            result_.code.push_back(store_of(move.from, move.phi));
        else
            copy_slot(move.phi, move.value, occupied, position);
    }
}

void Allocator::copy_slot(Value to, Value from, RegisterSet occupied, Position position) {
    const RegisterSet bank = registers_for(to);
    const RegisterSet free = bank & ~occupied;
    const Register reg = std::countr_zero(free ? free : bank);
    const Value borrowed = free ? 0 : add_temporary_slot(values_[to].bank, position);
    if (borrowed)
        result_.code.push_back(store_of(reg, borrowed));
    emit_load(reg, from);
    result_.code.push_back(store_of(reg, to));
    if (borrowed)
        emit_load(reg, borrowed);
}

void Allocator::shuffle_registers() {
    std::array<Register, kRegisterCount> source{};
    RegisterSet pending = 0;
    for (const Move& move : moves_) {
        if (move.from != kNoRegister && move.to != kNoRegister && move.from != move.to) {
            source[move.to] = move.from;
            pending |= only(move.to);
        }
    }
    while (pending) {
        RegisterSet still_read = 0;
        for (unsigned reg : SetBits(pending))
            still_read |= only(source[reg]);
        if (const RegisterSet ready = pending & ~still_read) {
            for (unsigned reg : SetBits(ready))
                emit_move(reg, source[reg]);
            pending &= ~ready;
            continue;
        }

        // Only cycles are left. Each exchange puts one value in place, and carries the first one onwards.
        const Register first = std::countr_zero(pending);
        Register reg = first;
        for (; source[reg] != first; reg = source[reg]) {
            emit_swap(reg, source[reg]);
            pending &= ~only(reg);
        }
        pending &= ~only(reg);
    }
}

void Allocator::emit_swap(Register a, Register b) {
    if (a < kFirstVector) {
        result_.code.push_back({.op = Opcode::xchg, .d = a, .rm = b});
        return;
    }
    for (Register changed : {a, b, a})
        result_.code.push_back(
            {.op = a < kFirstMask ? Opcode::vxorps : Opcode::kxorw, .d = changed, .a = a, .rm = b});
}

Value Allocator::add_temporary_slot(Bank bank, Position position) {
    values_.push_back({bank});
    temporary_positions_.push_back(position);
    return values_.size() - 1;
}

} // namespace tepui::cpu::x86
