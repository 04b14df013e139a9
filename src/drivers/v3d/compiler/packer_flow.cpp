// Places thread switches, branches and the program's end.

#include "drivers/v3d/compiler/packing.h"

#include <algorithm>
#include <utility>

namespace tepui::v3d::packing {

namespace {

bool has(const Slot& slot, Opcode opcode) {
    return std::ranges::count(slot.instruction.operations, opcode, &Operation::opcode);
}

} // namespace

// The last must be run exactly once.
void Packer::choose_last_switch() {
    bool can_be_last = false;
    for (const Block& block : code_.blocks) {
        for (const Step& step : block.steps) {
            if (step.is_last_switch && !can_be_last && (last_switch_ || code_.must_switch))
                last_switch_ = &step;
            if (step.signal == Signal::Switch && !step.is_last_switch) {
                last_switch_ = &step;
                can_be_last = block.runs_once;
            }
        }
    }
}

// It happens after its delay slots, which must be the last that there are. The last switch is signalled
// twice.
void Packer::place_switch(bool is_last) {
    const auto fits = [&](Cycle cycle) {
        const auto has_varying = [&](Cycle at) {
            return slot_at(at).instruction.signals.has(Signal::Varying);
        };
        return takes_signal(slot_at(cycle), Signal::Switch) &&
               (!is_last || takes_signal(slot_at(cycle + 1), Signal::Switch)) && !has_varying(cycle + 1) &&
               !has_varying(cycle + 2);
    };
    Cycle cycle = std::max(before_end(kSwitchDelay + 1), after_switch_);
    while (!fits(cycle))
        ++cycle;
    for (Cycle each = cycle; each <= cycle + is_last; ++each)
        slots_[each].instruction.signals.set(Signal::Switch);
    after_switch_ = cycle + kSwitchDelay + 1;
    for (uint8_t index = 0; index < kAccumulators; ++index)
        hold(index, after_switch_ - 1, after_switch_, kHeldForOther);
    for (Resource resource : {Product, Inputs, Parameters, Data, Results, Tile, Varyings})
        resources_[resource] = {after_switch_, after_switch_};
}

void Packer::place_branch(const BlockExit& jump) {
    const bool is_conditional = jump.condition != BranchCondition::Always;
    Cycle cycle =
        std::max({before_end(kBranchDelay), after_switch_, is_conditional ? resources_[Flags].readable : 0});
    for (Cycle each = before_end(kBranchDelay + 1); each < size(); ++each) {
        // A varying's constant must arrive when it was planned to, and a new coverage needs time.
        if (slots_[each].instruction.signals.has(Signal::Varying) || has(slots_[each], Opcode::SetCoverage))
            cycle = std::max(cycle, each + 2);
        else if (slots_[each].uniform)
            cycle = std::max(cycle, each + 1);
    }
    slots_.resize(cycle + kBranchDelay);
    Slot branch;
    branch.instruction.branch = {jump.condition, is_conditional ? IgnoredLanes::Pixels : IgnoredLanes::None};
    slots_.insert(slots_.begin() + cycle, branch);
}

// The next thread's set-up overlaps the last three instructions.
bool Packer::can_end_with(const Slot& slot, unsigned position) {
    const bool is_last = position == kSwitchDelay;
    return std::ranges::count(slot.written, kNoVariable) == std::ssize(slot.written) &&
           std::ranges::min(slot.read) >= kFirstVariable && !slot.instruction.signals.has(Signal::Varying) &&
           !has(slot, Opcode::WaitForRows) && !(is_last && has(slot, Opcode::WaitForStores)) &&
           (position == 0 ? takes_signal(slot, Signal::Switch) : !slot.uniform);
}

void Packer::place_end() {
    Cycle cycle = std::max(before_end(kSwitchDelay + 1), after_switch_);
    for (unsigned position = 0; position <= kSwitchDelay;) {
        const bool fits = can_end_with(slot_at(cycle + position), position);
        cycle += !fits;
        position = fits ? position + 1 : 0;
    }
    slots_[cycle].instruction.signals.set(Signal::Switch);
}

} // namespace tepui::v3d::packing
