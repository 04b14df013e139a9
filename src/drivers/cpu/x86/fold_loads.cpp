#include "drivers/cpu/x86/machine.h"

#include <algorithm>

namespace tepui::cpu::x86 {

namespace {

struct Uses {
    uint32_t count = 0;
    Instr* user = nullptr;
    // Uses with equal epochs are in one block, with no write to memory between them.
    uint32_t epoch = 0;
};

// Loads of a whole register, which any folding operand can do itself.
bool is_plain_load(const Instr& instr) {
    return instr.has_address() && (instr.op == Opcode::vmovups || instr.op == Opcode::mov);
}

// Leaves zero in the operand that the load replaces.
bool fold(const Program& program, const Instr& load, Instr& user) {
    if (!has(user.op, trait::Folds) || user.has_address())
        return false;
    const bool fused = has(user.op, trait::Fused);
    // A constant is better left where it can be read from the pool.
    if (user.rm != load.def && !program.values[user.rm].is_constant) {
        if (has(user.op, trait::Commutes) && user.a == load.def)
            std::swap(user.a, user.rm);
        else if (fused && user.c == load.def)
            std::swap(user.c, user.rm);
    }
    if (user.rm == load.def)
        user.rm = 0;
    else if (fused && user.a == load.def)
        user.a = 0;
    else
        return false;
    user.base = load.base;
    user.index = load.index;
    user.scale = load.scale;
    user.offset = load.offset;
    return true;
}

// Moves the instructions that are kept to the end of the block's range.
void sweep_block(Program& program, BlockId id, std::vector<Uses>& uses, uint32_t& epoch) {
    Range& range = program.blocks[id].code;
    bool flags_needed = program.source.blocks[id].condition != 0;
    uint32_t kept = range.end;
    for (uint32_t i = range.end; i-- > range.begin;) {
        const Instr instr = program.code[i];
        const Uses& own = uses[instr.def];
        const bool needed = has(instr.op, trait::SetsFlags) ? flags_needed : own.count != 0;
        if (!needed && !has(instr.op, trait::Writes))
            continue;
        flags_needed = has(instr.op, trait::ReadsFlags);
        epoch += has(instr.op, trait::Writes);

        const bool folded =
            is_plain_load(instr) && own.count == 1 && own.epoch == epoch && fold(program, instr, *own.user);
        if (!folded)
            program.code[--kept] = instr;
        for (Value operand : instr.operands())
            if (operand)
                uses[operand] = {uses[operand].count + 1, &program.code[kept], folded ? 0 : epoch};
    }
    range.begin = kept;
}

} // namespace

void fold_loads_and_sweep(Program& program) {
    std::vector<Uses> uses(program.values.size());
    for (Value input : program.phi_inputs)
        ++uses[input].count;
    uint32_t epoch = 0;
    for (BlockId id = program.blocks.size(); id-- > 0;)
        sweep_block(program, id, uses, ++epoch);
}

} // namespace tepui::cpu::x86
