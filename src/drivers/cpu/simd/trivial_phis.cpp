#include "drivers/cpu/simd/folder.h"
#include "drivers/cpu/simd/optimize.h"
#include "drivers/cpu/simd/replacements.h"

#include <utility>

namespace tepui::cpu::simd {

namespace {

// The one value that the phi merges, besides itself; or zero.
Id only_input(const Function& function, Id phi, Replacements& replacements) {
    Id only = 0;
    for (Id input : function.inputs(phi)) {
        input = replacements(input);
        if (input == phi || input == only)
            continue;
        if (only)
            return 0;
        only = input;
    }
    return only;
}

bool replace_phis(Function& function, Replacements& replacements) {
    size_t removed = 0;
    for (BasicBlock& block : function.blocks) {
        removed += std::erase_if(block.phis, [&](Id phi) {
            const Id only = only_input(function, phi, replacements);
            replacements.replace(phi, only);
            return only != 0;
        });
    }
    return removed != 0;
}

} // namespace

void remove_trivial_phis(Function& function) {
    Replacements replacements(function);
    if (!replace_phis(function, replacements))
        return;
    while (replace_phis(function, replacements)) {
    }

    Folder folder(function);
    for (folder.block = 0; folder.block < function.blocks.size(); ++folder.block) {
        std::vector<Id>& code = function.blocks[folder.block].code;
        for (Id id : std::exchange(code, {})) {
            Instr instr = function[id];
            replacements.update_operands(instr);
            if (instr.args == function[id].args)
                code.push_back(id);
            else
                replacements.replace(id, folder.add(instr));
        }
    }
    replacements.update_phis_and_branches(function);
}

} // namespace tepui::cpu::simd
