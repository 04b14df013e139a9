#pragma once

#include "compiler/spirv/binary.h"

#include <unordered_map>

namespace tepui::spirv {

struct Block {
    // The value that a phi of a successor takes when it comes from here.
    struct PhiSource {
        const Instruction* phi;
        Id value;
    };

    std::span<const Instruction> body; // between the label, and the merge or the terminator
    const Instruction* merge = nullptr;
    const Instruction* terminator = nullptr;
    std::vector<PhiSource> phi_sources;
};

// A function's instructions, cut into blocks. The first block is its entry.
struct Function {
    const Instruction* header = nullptr;
    std::vector<const Instruction*> parameters;
    std::vector<Block> blocks;
    std::unordered_map<Id, uint32_t> block_by_label;
    unsigned return_count = 0;
    bool is_being_translated = false;

    uint32_t block_index(Id label) const;
    // Reads from the OpFunction at `position`, which follows the reading, and ends at its OpFunctionEnd.
    void read(const Instruction*& position, const Instruction* end);
};

} // namespace tepui::spirv
