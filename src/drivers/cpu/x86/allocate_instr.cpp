// Registers for one instruction.

#include "drivers/cpu/x86/allocator.h"

namespace tepui::cpu::x86 {

void Allocator::allocate(Instr instr) {
    arrange_operands(instr);
    Allocated out{.op = instr.op, .offset = instr.offset, .def = instr.def, .imm = instr.imm};
    const bool folds = can_fold(instr);
    const bool tied_was_loaded = !in_register(instr.a);

    RegisterSet locked = 0;
    for (Value operand : instr.operands())
        locked |= only(values_[operand].reg);
    out.a = fetch(instr.a, locked);
    out.c = fetch(instr.c, locked);
    if (instr.has_address()) {
        out.place = Place::Address;
        out.scale = instr.scale;
        out.base = instr.base ? fetch(instr.base, locked) : kFramePointer;
        out.index = fetch(instr.index, locked);
    } else if (folds) {
        point_at(out, instr.rm);
    } else {
        out.rm = fetch(instr.rm, locked);
    }

    if (instr.def) {
        out.d = place_result(instr, out, locked, tied_was_loaded);
        assign(out.d, instr.def, false);
        if (const Value group = values_[instr.def].group; group && values_[group].preferred == kNoRegister)
            values_[group].preferred = out.d;
    }
    release_dead(instr);
    if (has(instr.op, trait::Calls))
        for (unsigned reg : SetBits(file_.occupied & ~kCalleeSaved))
            evict(reg);
    if (in_register(instr.def) && dies(instr.def))
        release(instr.def);
    result_.code.push_back(out);
}

// Puts an operand that is in memory where it can be read from there, and one that dies where it is
// overwritten.
void Allocator::arrange_operands(Instr& instr) const {
    if (has(instr.op, trait::Fused))
        return arrange_fused(instr);
    if (has(instr.op, trait::Commutes) && in_register(instr.rm)) {
        const bool tied = has(instr.op, trait::Tied);
        if (tied ? dies(instr.rm) && !(in_register(instr.a) && dies(instr.a)) : !in_register(instr.a))
            std::swap(instr.a, instr.rm);
    }

    const bool adds = instr.op == Opcode::add_imm || (instr.op == Opcode::add && in_register(instr.rm));
    if (adds && in_register(instr.a) && !dies(instr.a))
        instr = {.op = Opcode::lea,
                 .scale = 1,
                 .def = instr.def,
                 .base = instr.a,
                 .index = instr.rm,
                 .offset = instr.imm};
}

void Allocator::arrange_fused(Instr& instr) const {
    // The addend, then the factors. Zero is a folded load.
    const std::array<Value, 3> operands = {instr.a, instr.c, instr.rm};
    const Register wanted = values_[values_[instr.def].group].preferred;
    const auto merit_as_result = [&](Value value) {
        if (!value)
            return -1;
        if (in_register(value))
            return dies(value) ? 3 + (values_[value].reg == wanted) : 0;
        // Loading it straight into the result's register saves a move.
        return 1 + dies(value);
    };
    unsigned tied = 0;
    for (unsigned i : {1, 2})
        if (merit_as_result(operands[i]) > merit_as_result(operands[tied]))
            tied = i;
    unsigned memory = (tied + 1) % 3;
    unsigned other = (tied + 2) % 3;
    if (!operands[other] || (operands[memory] && in_register(operands[memory])))
        std::swap(memory, other);

    if (tied != 0)
        instr.op = following(instr.op, memory == 0 ? 2 : 1);
    instr.a = operands[tied];
    instr.c = operands[other];
    instr.rm = operands[memory];
}

bool Allocator::can_fold(const Instr& instr) const {
    if (!instr.rm)
        return false;
    // An instruction that reads part of a vector has no other way to get it.
    if (instr.op == Opcode::mov32 && values_[instr.rm].bank != Bank::General)
        return true;
    if (!has(instr.op, trait::Folds) || in_register(instr.rm) || instr.rm == instr.a || instr.rm == instr.c)
        return false;
    return !is_constant(instr.rm) || values_[instr.rm].bank == Bank::Vector;
}

Register Allocator::fetch(Value value, RegisterSet& locked) {
    if (value && !in_register(value)) {
        const Register reg = pick_register(values_[value].bank, value, locked);
        emit_load(reg, value);
        assign(reg, value, true);
        locked |= only(reg);
    }
    return values_[value].reg;
}

Register Allocator::place_result(const Instr& instr, Allocated& out, RegisterSet locked,
                                 bool tied_was_loaded) {
    const Bank bank = values_[instr.def].bank;
    if (has(instr.op, trait::Gathers)) {
        out.temporary = pick_register(program_.mask_bank(), 0, locked);
        return pick_register(bank, instr.def, locked | only(out.temporary));
    }
    if (!has(instr.op, trait::Tied)) {
        release_dead(instr);
        return pick_register(bank, instr.def, locked & file_.occupied);
    }
    if (dies(instr.a) || tied_was_loaded) {
        release(instr.a);
        return out.a;
    }
    const Register reg = pick_register(bank, instr.def, locked);
    emit_move(reg, out.a);
    return reg;
}

void Allocator::release_dead(const Instr& instr) {
    for (Value operand : instr.operands())
        if (in_register(operand) && dies(operand))
            release(operand);
}

} // namespace tepui::cpu::x86
