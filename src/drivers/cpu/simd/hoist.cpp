#include "drivers/cpu/simd/optimize.h"
#include "drivers/cpu/simd/replacements.h"
#include "drivers/cpu/simd/value_table.h"

#include <algorithm>

namespace tepui::cpu::simd {

namespace {

// The earliest preheader that the instruction can move to, or its own block.
BlockId destination(const Function& function, const Instr& instr) {
    BlockId block = instr.block;
    // A vector takes one register or slot, and its lanes many.
    if (!instr.is_pure() || instr.op == Op::lane)
        return block;
    BlockId last_operand = 0;
    for (Id arg : instr.args)
        last_operand = std::max(last_operand, function[arg].block);
    for (;;) {
        const BlockId header = function.blocks[block].loop;
        if (header == kNoBlock || last_operand >= header)
            return block;
        // A header runs whenever its preheader does, so even a load that might fault can leave it.
        if (instr.load == Load::Constant && block != header)
            return block;
        const BlockId preheader = function.blocks[header].dominator;
        if (function.blocks[block].cold && !function.blocks[preheader].cold)
            return block;
        block = preheader;
    }
}

} // namespace

void hoist_invariants(Function& function) {
    Replacements replacements(function);
    ValueTable hoisted(function);
    for (BasicBlock& block : function.blocks) {
        size_t kept = 0;
        for (Id id : block.code) {
            Instr& instr = function[id];
            replacements.update_operands(instr);
            const BlockId target = destination(function, instr);
            if (target == instr.block) {
                block.code[kept++] = id;
                continue;
            }
            Id& known = hoisted.entry(instr);
            if (known && function.dominates(function[known].block, target)) {
                replacements.replace(id, known);
                continue;
            }
            known = id;
            instr.block = target;
            function.blocks[target].code.push_back(id);
        }
        block.code.resize(kept);
    }
    replacements.update_phis_and_branches(function);
}

} // namespace tepui::cpu::simd
