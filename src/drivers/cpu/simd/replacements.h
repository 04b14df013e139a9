#pragma once

#include "drivers/cpu/simd/function.h"

namespace tepui::cpu::simd {

// The values that a pass has replaced by others.
class Replacements {
public:
    explicit Replacements(const Function& function) : next_(function.instrs.size()) {}

    void replace(Id value, Id by) { next_[value] = by; }

    Id operator()(Id value) {
        Id last = value;
        while (last < next_.size() && next_[last])
            last = next_[last];
        if (last != value)
            next_[value] = last;
        return last;
    }

    void update_operands(Instr& instr) {
        for (Id& arg : instr.args)
            arg = (*this)(arg);
    }

    void update_phis_and_branches(Function& function) {
        for (Id& input : function.phi_inputs)
            input = (*this)(input);
        for (BasicBlock& block : function.blocks)
            block.condition = (*this)(block.condition);
    }

private:
    std::vector<Id> next_;
};

} // namespace tepui::cpu::simd
