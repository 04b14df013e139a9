#include "drivers/v3d/compiler/code.h"

#include <algorithm>

namespace tepui::v3d {
namespace {

// How far apart a value and its move may be, in steps.
constexpr uint32_t kLongestSearch = 256;

// Marks the steps of a block that something needs, from its end. Returns whether more variables are needed
// now.
bool mark_needed(const Block& block, std::vector<bool>& is_needed, std::vector<bool>& is_kept) {
    bool has_grown = false, needs_product = false;
    bool needs_flags = block.jump && block.jump->condition != BranchCondition::Always;
    for (size_t index = block.steps.size(); index-- > 0;) {
        const Step& step = block.steps[index];
        const bool sets_flags = step.flags.test != Test::None;
        is_kept[index] = step.has_side_effect() || (step.to != kNoVariable && is_needed[step.to]) ||
                         (sets_flags && needs_flags) || (step.opcode == Opcode::MultiplyTop && needs_product);
        needs_product = is_kept[index] && step.opcode == Opcode::Multiply24;
        if (!is_kept[index])
            continue;
        needs_flags = step.reads_flags() || (needs_flags && !sets_flags);
        step.for_each_read([&](uint32_t variable) {
            has_grown |= !is_needed[variable];
            is_needed[variable] = true;
        });
    }
    return has_grown;
}

void remove_dead_steps(Code& code) {
    std::vector<bool> is_needed(code.variable_count);
    std::vector<std::vector<bool>> is_kept;
    for (const Block& block : code.blocks)
        is_kept.emplace_back(block.steps.size());
    if (code.scratch_variable != kNoVariable)
        is_needed[code.scratch_variable] = true;
    for (bool has_grown = true; std::exchange(has_grown, false);) {
        for (size_t block = code.blocks.size(); block-- > 0;)
            has_grown |= mark_needed(code.blocks[block], is_needed, is_kept[block]);
    }
    for (size_t block = 0; block < code.blocks.size(); ++block) {
        size_t index = 0;
        std::erase_if(code.blocks[block].steps, [&](const Step&) { return !is_kept[block][index++]; });
        std::erase_if(code.blocks[block].declared, [&](uint32_t variable) { return !is_needed[variable]; });
        for (Step& step : code.blocks[block].steps)
            step.to = step.to != kNoVariable && is_needed[step.to] ? step.to : kNoVariable;
    }
}

bool touches(const Step& step, uint32_t variable) {
    bool is_read = false;
    step.for_each_read([&](uint32_t read) { is_read |= read == variable; });
    return is_read || step.to == variable;
}

bool can_be_delayed(const Step& step) {
    const bool is_pure = step.opcode != Opcode::Nop && step.opcode < Opcode::Multiply24;
    return is_pure && step.flags == FlagUse{} &&
           !std::ranges::count(step.sources, Operand::VaryingConstant, &Operand::kind);
}

class MoveRemover {
public:
    MoveRemover(std::vector<Step>& steps, std::vector<Lifetime>& lifetimes)
        : steps_(steps), lifetimes_(lifetimes) {}

    void run() {
        for (uint32_t index = 0; index < steps_.size(); ++index) {
            const Step& move = steps_[index];
            const Operand& source = move.sources[0];
            if (move.opcode != Opcode::Move || source.kind != Operand::Variable ||
                move.flags.test != Test::None)
                continue;
            const Lifetime& lifetime = lifetimes_[source.index];
            if (lifetime.is_local() && lifetime.last == index && index - lifetime.first <= kLongestSearch &&
                !write_in_place(index, lifetime))
                compute_at_move(index, lifetime);
        }
        std::erase_if(steps_, [](const Step& step) { return step.opcode == Opcode::Nop && !step.signal; });
    }

private:
    // The value is in the move's destination from the start.
    bool write_in_place(uint32_t index, const Lifetime& lifetime) {
        const uint32_t from = steps_[index].sources[0].index, to = steps_[index].to;
        const std::span between(&steps_[lifetime.first + 1], &steps_[index]);
        if (to == kNoVariable || steps_[index].is_conditional() ||
            std::ranges::any_of(between, [&](const Step& step) { return touches(step, to); }))
            return false;
        for (Step& step : std::span(&steps_[lifetime.first], &steps_[index])) {
            step.to = step.to == from ? to : step.to;
            for (Operand& source : step.sources)
                source.index = source.kind == Operand::Variable && source.index == from ? to : source.index;
        }
        lifetimes_[to].first = std::min(lifetimes_[to].first, lifetime.first);
        lifetimes_[to].accesses += lifetime.accesses - 2;
        steps_[index] = {};
        return true;
    }

    // The move becomes the operation, whose sources must not have changed.
    void compute_at_move(uint32_t index, const Lifetime& lifetime) {
        Step& definition = steps_[lifetime.first];
        if (lifetime.accesses != 2 || !can_be_delayed(definition))
            return;
        for (const Step& step : std::span(&definition + 1, &steps_[index])) {
            if (step.to != kNoVariable && touches(definition, step.to))
                return;
        }
        definition.for_each_read([&](uint32_t variable) {
            lifetimes_[variable].last = std::max(lifetimes_[variable].last, index);
        });
        steps_[index].opcode = definition.opcode;
        steps_[index].sources = definition.sources;
        definition = {};
    }

    std::vector<Step>& steps_;
    std::vector<Lifetime>& lifetimes_;
};

} // namespace

void simplify(Code& code) {
    remove_dead_steps(code);
    std::vector<Lifetime> lifetimes = find_lifetimes(code);
    for (Block& block : code.blocks)
        MoveRemover(block.steps, lifetimes).run();
}

} // namespace tepui::v3d
