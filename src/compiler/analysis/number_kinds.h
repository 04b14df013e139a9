#pragma once

#include "compiler/ir/shader.h"

namespace tepui::compiler {

// Whether an instruction only hands this source's bits on, as a vec, swizzle, select or phi does.
bool is_passed_on(const ir::Use& use);

// Which values of a lowered shader are integers. The IR has no types, so this follows values from the
// operations that make or take integers, through everything that passes them on. The rest are floats.
class NumberKinds {
public:
    explicit NumberKinds(const ir::Shader& shader);

    // Not of constants: equal bits are one constant, so each use decides.
    bool is_integer(const ir::Instr* value) const { return integers_[value->id]; }
    bool takes_integer(const ir::Use& use) const;

private:
    std::vector<bool> integers_;
};

} // namespace tepui::compiler
