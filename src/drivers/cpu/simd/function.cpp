#include "drivers/cpu/simd/function.h"

#include <algorithm>

namespace tepui::cpu::simd {

Lanes Function::constant_lanes(Id id) const {
    const Instr& instr = instrs[id];
    if (instr.op == Op::pattern)
        return patterns[instr.imm];
    if (instr.type != Type::Vector)
        return from_scalar(instr.imm);
    Lanes result{};
    std::fill_n(result.begin(), lanes, static_cast<uint32_t>(instr.imm));
    return result;
}

Id Function::create(const Instr& instr) {
    instrs.push_back(instr);
    return instrs.size() - 1;
}

Id Function::append(BlockId block, Instr instr) {
    instr.block = block;
    const Id id = create(instr);
    blocks[block].code.push_back(id);
    return id;
}

std::span<Id> Function::inputs(Id phi) {
    return {phi_inputs.data() + instrs[phi].imm, blocks[instrs[phi].block].predecessors.size()};
}

std::span<const Id> Function::inputs(Id phi) const {
    return const_cast<Function*>(this)->inputs(phi);
}

BlockId Function::add_block(std::vector<BlockId> predecessors, bool cold) {
    BasicBlock block;
    if (!predecessors.empty()) {
        bool all_cold = true;
        block.dominator = predecessors[0];
        for (BlockId predecessor : predecessors) {
            block.dominator = common_dominator(block.dominator, predecessor);
            all_cold &= blocks[predecessor].cold;
        }
        block.cold = cold || all_cold;

        // Skips have the lengths of a skew-binary number's digits.
        const BasicBlock& parent = blocks[block.dominator];
        const BasicBlock& far = blocks[parent.dominator_skip];
        const bool equal_skips = parent.dominator_depth - far.dominator_depth ==
                                 far.dominator_depth - blocks[far.dominator_skip].dominator_depth;
        block.dominator_skip = equal_skips ? far.dominator_skip : block.dominator;
        block.dominator_depth = parent.dominator_depth + 1;
    }
    block.predecessors = std::move(predecessors);
    blocks.push_back(std::move(block));
    return blocks.size() - 1;
}

BlockId Function::dominator_up_to(BlockId block, BlockId limit) const {
    while (block > limit) {
        const BasicBlock& data = blocks[block];
        block = data.dominator_skip >= limit ? data.dominator_skip : data.dominator;
    }
    return block;
}

BlockId Function::common_dominator(BlockId a, BlockId b) const {
    while (a != b) {
        if (a < b)
            std::swap(a, b);
        a = dominator_up_to(a, b);
    }
    return a;
}

void Function::find_loops() {
    // Inner loops come first, so that an outer one can grow to cover those that start inside it.
    std::vector<BlockId> later_headers;
    for (BlockId id = blocks.size(); id-- > 0;) {
        BasicBlock& block = blocks[id];
        block.loop_end = kNoBlock;
        if (block.predecessors.empty() || block.predecessors.back() < id)
            continue;
        block.loop_end = block.predecessors.back();
        for (; !later_headers.empty() && later_headers.back() <= block.loop_end; later_headers.pop_back())
            block.loop_end = std::max(block.loop_end, blocks[later_headers.back()].loop_end);
        later_headers.push_back(id);
    }

    std::vector<BlockId> open;
    for (BlockId id = 0; id < blocks.size(); ++id) {
        while (!open.empty() && blocks[open.back()].loop_end < id)
            open.pop_back();
        if (blocks[id].is_loop_header())
            open.push_back(id);
        blocks[id].loop = open.empty() ? kNoBlock : open.back();
        blocks[id].loop_depth = open.size();
    }
}

} // namespace tepui::cpu::simd
