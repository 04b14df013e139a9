#pragma once

#include "compiler/ir/shader.h"

namespace tepui::compiler {

// From the most uniform to the least. No value is more uniform than one of its sources.
enum class Uniformity : uint8_t {
    PerDraw,   // made of constants, resources and unchanging memory by Pure instructions alone; never a phi
    Uniform,   // equal in the lanes that execute the instruction together; inactive lanes do not count
    Divergent, // may differ between lanes
};

// Which values and branches of a prepared or lowered shader agree between the lanes of a subgroup.
// It does not know of instructions that were created after it.
class UniformityAnalysis {
public:
    // The driver may know of values that differ between its lanes although the APIs would have them agree.
    explicit UniformityAnalysis(const ir::Shader& shader, std::span<ir::Instr* const> divergent = {});

    Uniformity of(const ir::Instr* value) const { return levels_[value->id]; }

    // Whether lanes that enter together may part: an if with a divergent condition, or a loop with a break
    // or continue inside such an if. The results of such a construct are Divergent. A loop's header phis
    // can stay Uniform, unless lanes part at a continue.
    bool diverges(const ir::Construct* construct) const { return of(construct) == Uniformity::Divergent; }

private:
    std::vector<Uniformity> levels_;
};

} // namespace tepui::compiler
