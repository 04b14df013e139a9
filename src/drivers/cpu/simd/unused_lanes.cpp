#include "drivers/cpu/simd/optimize.h"

namespace tepui::cpu::simd {

namespace {

using LaneSet = uint16_t;

LaneSet lanes_of_piece(const Instr& instr) {
    const unsigned count = instr.bytes / kLaneBytes;
    return low_bits(count) << instr.piece * count;
}

} // namespace

void skip_unused_lanes(Function& function) {
    const auto all = static_cast<LaneSet>(function.full_mask());
    std::vector<LaneSet> used(function.instrs.size());
    for (Id input : function.phi_inputs)
        used[input] = all;
    for (auto block = function.blocks.rbegin(); block != function.blocks.rend(); ++block) {
        for (auto id = block->code.rbegin(); id != block->code.rend(); ++id) {
            Instr& instr = function[*id];
            if (instr.op == Op::load_piece) {
                const LaneSet kept = used[*id] & ~lanes_of_piece(instr);
                used[instr.args[2]] |= kept;
                if (!kept) {
                    instr.op = Op::load_splat;
                    instr.args[2] = instr.piece = 0;
                }
            } else {
                for (Id arg : instr.args)
                    used[arg] = all;
            }
        }
    }
}

} // namespace tepui::cpu::simd
