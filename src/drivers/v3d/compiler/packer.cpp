// Pairs steps into instructions. A short-lived variable gets an accumulator as its first write is placed,
// since only two of the register file can be read at once. A uniform is loaded just before the step that
// reads it, and switches and branches move up into the instructions that fill their delay slots.

#include "drivers/v3d/compiler/packer.h"

#include <algorithm>

namespace tepui::v3d {
namespace {

using Cycle = uint32_t;

constexpr Cycle kOpen = UINT32_MAX;
constexpr uint8_t kR5 = kAccumulators - 1, kInFile = UINT8_MAX;
constexpr uint32_t kLongestInAccumulator = 16; // steps
constexpr Cycle kEarliestLoad = 4, kLongestReuse = 12;
constexpr uint32_t kHeldForOther = UINT32_MAX;

// Besides variables, what orders steps.
enum Resource : uint8_t {
    Flags,
    Product,
    Inputs,
    Parameters,
    Data,
    Results,
    Tile,
    Rows,
    Varyings,
    kResources
};

struct Timing {
    Cycle readable = 0;
    Cycle writable = 0;
};

struct VariableState : Timing {
    uint32_t accesses_left = 0;
    bool suits_accumulator = false;
    bool is_placed = false;
    uint8_t accumulator = kInFile;
};

struct Accumulator {
    Cycle free_from = 0; // kOpen while it holds a variable that has accesses to come
    Cycle open_from = 0;
};

// A uniform in a register.
struct Load {
    uint32_t uniform;
    Cycle cycle;
    uint8_t accumulator;
    uint32_t variable; // if it is in the register file
    bool is_new = true;
};

struct Effects {
    tepui::Flags<Resource> reads, writes;
};

Effects effects_of(const Step& step) {
    Effects effects;
    effects.reads.set(Flags, step.reads_flags());
    effects.writes.set(Flags, step.flags.test != Test::None);
    effects.writes.set(Product, step.opcode == Opcode::Multiply24 || step.opcode == Opcode::MultiplyTop);
    effects.reads.set(Rows, step.opcode == Opcode::LoadRow);
    effects.writes.set(Rows, step.opcode == Opcode::StoreRow || step.opcode == Opcode::WaitForRows);
    effects.writes.set(Varyings, step.signal == Signal::Varying);
    effects.reads.set(Tile, step.opcode == Opcode::Coverage);
    effects.writes.set(Tile, goes_to_tile(step.special) || step.signal == Signal::Tile ||
                                 step.signal == Signal::TileWithAccess || step.opcode == Opcode::SetCoverage);
    const bool starts = starts_lookup(step.special) || step.special == Special::Barrier;
    effects.writes.set(Inputs, starts);
    effects.reads.set(Inputs, goes_to_texture_unit(step.special) || step.signal == Signal::LookupParameter);
    effects.writes.set(Parameters, step.signal == Signal::LookupParameter);
    effects.writes.set(Data, step.special == Special::Data);
    effects.writes.set(Results, starts || step.signal == Signal::LookupResult ||
                                    step.opcode == Opcode::WaitForStores ||
                                    step.opcode == Opcode::SetCoverage);
    return effects;
}

bool has_flags(const Instruction& instruction) {
    return std::ranges::any_of(instruction.operations,
                               [](const Operation& operation) { return operation.flags != FlagUse{}; });
}

bool has(const Slot& slot, Opcode opcode) {
    return std::ranges::count(slot.instruction.operations, opcode, &Operation::opcode);
}

// One that names its destination does so in the field of the flags.
bool add_signal(Instruction& instruction, Signal signal) {
    if (instruction.signals.has(signal) || (kSignalsWithDestination.has(signal) && has_flags(instruction)))
        return false;
    instruction.signals.set(signal);
    return is_encodable(instruction.signals);
}

bool takes_signal(const Slot& slot, Signal signal) {
    Instruction changed = slot.instruction;
    return add_signal(changed, signal);
}

std::optional<Mux> claim_port(Slot& slot, uint32_t variable) {
    for (unsigned port = 0; port < slot.read.size(); ++port) {
        if (port == 1 && slot.instruction.signals.has(Signal::Immediate))
            break;
        if (slot.read[port] == kNoVariable || slot.read[port] == variable) {
            slot.read[port] = variable;
            return port ? Mux::PortB : Mux::PortA;
        }
    }
    return std::nullopt;
}

bool claim_immediate(Slot& slot, uint8_t code) {
    Instruction& instruction = slot.instruction;
    if (instruction.signals.has(Signal::Immediate))
        return instruction.ports[1] == code;
    if (slot.read[1] != kNoVariable || !takes_signal(slot, Signal::Immediate))
        return false;
    instruction.signals.set(Signal::Immediate);
    instruction.ports[1] = code;
    return true;
}

class Packer {
public:
    Packer(const Code& code, unsigned reach) : code_(code), reach_(reach), variables_(code.variable_count) {
        choose_last_switch();
        const std::vector<Lifetime> lifetimes = find_lifetimes(code);
        for (uint32_t variable = kFirstVariable; variable < code.variable_count; ++variable) {
            const Lifetime& lifetime = lifetimes[variable];
            variables_[variable].accesses_left = lifetime.accesses;
            variables_[variable].suits_accumulator =
                lifetime.is_local() && suits_accumulator(variable, lifetime);
        }
    }

    PackedCode run() {
        PackedCode packed;
        for (const Block& block : code_.blocks) {
            for (const Step& step : block.steps) {
                if (step.signal != Signal::Switch)
                    place(step);
                else if (!step.is_last_switch || &step == last_switch_)
                    place_switch(&step == last_switch_);
            }
            if (block.jump)
                place_branch(*block.jump);
            if (&block == &code_.blocks.back())
                place_end();
            packed.blocks.push_back(std::exchange(slots_, {}));
            forget_block(block);
        }
        packed.variable_count = variables_.size();
        packed.never_switches = !last_switch_;
        return packed;
    }

private:
    bool suits_accumulator(uint32_t variable, const Lifetime& lifetime) const {
        if (lifetime.last - lifetime.first > kLongestInAccumulator)
            return false;
        const auto steps = std::span(code_.blocks[lifetime.block].steps)
                               .subspan(lifetime.first, lifetime.last - lifetime.first + 1);
        return std::ranges::none_of(steps, [&](const Step& step) {
            const bool needs_file = is_special_function(step.opcode) || step.opcode == Opcode::LoadRow;
            return (step.signal == Signal::Switch && (!step.is_last_switch || &step == last_switch_)) ||
                   (step.to == variable && needs_file);
        });
    }

    // The last must be run exactly once.
    void choose_last_switch() {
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

    void forget_block(const Block& block) {
        for (const Step& step : block.steps) {
            const auto forget = [&](uint32_t variable) { static_cast<Timing&>(variables_[variable]) = {}; };
            step.for_each_read(forget);
            if (step.to != kNoVariable)
                forget(step.to);
        }
        resources_ = {};
        accumulators_ = {};
        loads_.clear();
        after_switch_ = 0;
    }

    Cycle size() const { return slots_.size(); }
    Cycle before_end(Cycle count) const { return size() - std::min(size(), count); }
    Slot& slot_at(Cycle cycle) {
        slots_.resize(std::max(size(), cycle + 1));
        return slots_[cycle];
    }

    Cycle earliest(const Step& step, const Effects& effects) const {
        Cycle cycle = before_end(reach_);
        step.for_each_read(
            [&](uint32_t variable) { cycle = std::max(cycle, variables_[variable].readable); });
        if (step.to != kNoVariable)
            cycle = std::max(cycle, variables_[step.to].writable);
        for (unsigned index = 0; index < kResources; ++index) {
            const auto resource = static_cast<Resource>(index);
            cycle = std::max({cycle, effects.reads.has(resource) ? resources_[index].readable : 0,
                              effects.writes.has(resource) ? resources_[index].writable : 0});
        }
        if (std::ranges::count(step.sources, Operand::VaryingConstant, &Operand::kind))
            cycle = std::max(cycle, last_varying_ + 2);
        // Its constant arrives in r5 at the end of the next instruction.
        if (step.signal == Signal::Varying && accumulators_[kR5].free_from)
            cycle = std::max(cycle, accumulators_[kR5].free_from - 1);
        return cycle;
    }

    void place(const Step& step) {
        const Effects effects = effects_of(step);
        Cycle cycle = earliest(step, effects);
        while (!try_at(step, cycle))
            ++cycle;
        for (unsigned index = 0; index < kResources; ++index) {
            const auto resource = static_cast<Resource>(index);
            Timing& timing = resources_[index];
            // A new coverage must not be set in the instruction that reads the old.
            if (effects.reads.has(resource))
                timing.writable = std::max(timing.writable, cycle + (resource == Tile));
            if (effects.writes.has(resource))
                timing = {cycle + 1, cycle + 1};
        }
    }

    bool try_at(const Step& step, Cycle cycle) {
        slot_at(cycle);
        if (step.signal)
            return try_signal(step, *step.signal, cycle);
        // The adder has the most to do, so the multiplier gets what either could.
        return try_unit(step, Multiplier, cycle) || try_unit(step, Adder, cycle) || try_as_load(step, cycle);
    }

    bool try_as_load(const Step& step, Cycle cycle) {
        const bool is_plain_move =
            step.opcode == Opcode::Move && step.flags == FlagUse{} && step.to != kNoVariable;
        return is_plain_move && step.sources[0].kind == Operand::Uniform &&
               try_signal({.to = step.to, .taken = step.sources[0]}, Signal::Uniform, cycle);
    }

    static bool share(Slot& slot, const Step& step, Peripherals more) {
        if ((step.taken && slot.uniform) || !can_share_instruction(slot.peripherals, more))
            return false;
        slot.uniform = step.taken ? step.taken : slot.uniform;
        slot.peripherals |= more;
        return true;
    }

    bool try_signal(const Step& step, Signal signal, Cycle cycle) {
        Slot slot = slots_[cycle];
        if (!share(slot, step, peripherals_of(signal)) || !add_signal(slot.instruction, signal))
            return false;
        slots_[cycle] = slot;
        if (kSignalsWithDestination.has(signal))
            slots_[cycle].instruction.signal_to = write(step, cycle, Slot::kSignalWrite);
        if (signal == Signal::Varying) {
            last_varying_ = cycle;
            hold(kR5, cycle + 1, cycle + 2, kHeldForOther);
        }
        return true;
    }

    bool try_unit(const Step& step, Unit unit, Cycle cycle) {
        const bool moves_by_or = unit == Adder && step.opcode == Opcode::Move;
        const Instruction& present = slots_[cycle].instruction;
        if (present.operations[unit].opcode != Opcode::Nop || !(moves_by_or || runs_on(step.opcode, unit)))
            return false;
        Slot slot = slots_[cycle];
        Operation& operation = slot.instruction.operations[unit];
        operation = {.opcode = moves_by_or ? Opcode::Or : step.opcode, .flags = step.flags};
        const auto& [add, multiply] = slot.instruction.operations;
        std::optional<Load> load;
        if (!share(slot, step, peripherals_of(step.opcode, step.special)) ||
            (step.flags != FlagUse{} && (present.signals.has_any(kSignalsWithDestination) ||
                                         !is_encodable(std::array{add.flags, multiply.flags}))) ||
            !find_inputs(step, cycle, slot, operation, load))
            return false;
        operation.inputs[1] = moves_by_or ? operation.inputs[0] : operation.inputs[1];
        slot.is_partial[unit] = step.is_conditional();
        slots_[cycle] = slot;
        if (load)
            commit(*load, cycle);
        if (std::ranges::count(step.sources, Operand::VaryingConstant, &Operand::kind))
            hold(kR5, last_varying_ + 1, cycle, kHeldForOther);
        step.for_each_read([&](uint32_t variable) {
            variables_[variable].writable = std::max(variables_[variable].writable, cycle);
            count_access(variable);
        });
        const Destination to = write(step, cycle, unit);
        slots_[cycle].instruction.operations[unit].to = to;
        return true;
    }

    // Uniforms go last, so that they get only the ports that are left.
    bool find_inputs(const Step& step, Cycle cycle, Slot& slot, Operation& operation,
                     std::optional<Load>& load) const {
        const bool has_two_uniforms = step.sources[0].kind == Operand::Uniform &&
                                      step.sources[1].kind == Operand::Uniform &&
                                      step.sources[0].index != step.sources[1].index;
        for (unsigned turn = 0; turn < 2 * step.sources.size(); ++turn) {
            const Operand& source = step.sources[turn % 2];
            if (!source || (source.kind == Operand::Uniform) != (turn >= 2))
                continue;
            std::optional<Mux> mux = Mux::R5;
            if (source.kind == Operand::Variable) {
                const uint8_t accumulator = variables_[source.index].accumulator;
                mux = accumulator == kInFile ? claim_port(slot, source.index) : static_cast<Mux>(accumulator);
            } else if (source.kind == Operand::Uniform) {
                const std::optional<uint8_t> immediate = code_.immediate(source);
                if (immediate && claim_immediate(slot, *immediate))
                    mux = Mux::PortB;
                else if (immediate && has_two_uniforms)
                    return false;
                else
                    mux = supply(source.index, cycle, slot, load);
            }
            if (!mux)
                return false;
            operation.inputs[turn % 2] = {*mux, source.unpack};
        }
        return true;
    }

    static uint32_t holder_of(const Load& load) { return kHeldForOther - 1 - load.cycle; }

    // After each of the instructions from `first` up to `end`.
    bool can_hold(uint8_t index, Cycle first, Cycle end, uint32_t holder) const {
        const Accumulator& accumulator = accumulators_[index];
        return (accumulator.free_from != kOpen || accumulator.open_from >= end) &&
               std::all_of(&slots_[first], &slots_[end], [&](const Slot& slot) {
                   return slot.holders[index] == 0 || slot.holders[index] == holder;
               });
    }

    void hold(uint8_t index, Cycle first, Cycle end, uint32_t holder) {
        for (Cycle cycle = first; cycle < end; ++cycle)
            slot_at(cycle).holders[index] = holder;
        accumulators_[index].free_from = std::max(accumulators_[index].free_from, end);
    }

    std::optional<Mux> reach(const Load& load, Cycle cycle, Slot& slot) const {
        if (load.accumulator == kInFile)
            return claim_port(slot, load.variable);
        return can_hold(load.accumulator, load.cycle, cycle, holder_of(load))
                   ? std::optional(static_cast<Mux>(load.accumulator))
                   : std::nullopt;
    }

    // From a recent load if it can be, and else from a new one that is as late as it can be.
    std::optional<Mux> supply(uint32_t uniform, Cycle cycle, Slot& slot, std::optional<Load>& chosen) const {
        std::optional<Mux> mux;
        const auto choose = [&](const Load& load) {
            chosen = load;
            return (mux = reach(load, cycle, slot)).has_value();
        };
        if (chosen && choose(*chosen))
            return mux;
        for (const Load& load : std::span(loads_).last(std::min<size_t>(loads_.size(), 2 * kLongestReuse))) {
            if (load.uniform == uniform && load.cycle < cycle && cycle - load.cycle <= kLongestReuse &&
                choose(load))
                return mux;
        }
        for (Cycle at = cycle; at-- > cycle - std::min(cycle, kEarliestLoad);) {
            if (slots_[at].uniform)
                continue;
            if (takes_signal(slots_[at], Signal::UniformToR5) && choose({uniform, at, kR5}))
                return mux;
            if (!takes_signal(slots_[at], Signal::Uniform))
                continue;
            for (uint8_t accumulator = kR5; accumulator-- > 0;) {
                if (choose({uniform, at, accumulator}))
                    return mux;
            }
            if (choose({uniform, at, kInFile, static_cast<uint32_t>(variables_.size())}))
                return mux;
        }
        return std::nullopt;
    }

    void commit(Load load, Cycle reader) {
        if (load.accumulator != kInFile)
            hold(load.accumulator, load.cycle, reader, holder_of(load));
        if (!std::exchange(load.is_new, false))
            return;
        Slot& slot = slots_[load.cycle];
        slot.uniform = {Operand::Uniform, load.uniform};
        slot.instruction.signals.set(load.accumulator == kR5 ? Signal::UniformToR5 : Signal::Uniform);
        if (load.accumulator == kInFile) {
            slot.written[Slot::kSignalWrite] = load.variable;
            variables_.emplace_back();
        } else if (load.accumulator != kR5) {
            slot.instruction.signal_to = {load.accumulator};
        }
        loads_.push_back(load);
    }

    void count_access(uint32_t variable) {
        VariableState& state = variables_[variable];
        if (state.accumulator == kInFile || --state.accesses_left)
            return;
        Accumulator& accumulator = accumulators_[state.accumulator];
        accumulator.free_from = 0;
        hold(state.accumulator, accumulator.open_from, state.writable, variable + 1);
    }

    // The one that has been free for the shortest time, which leaves the others for earlier instructions.
    uint8_t take_accumulator(Cycle cycle) {
        uint8_t best = kInFile;
        for (uint8_t index = 0; index < kR5; ++index) {
            const Cycle free_from = accumulators_[index].free_from;
            if (free_from <= cycle && (best == kInFile || free_from > accumulators_[best].free_from))
                best = index;
        }
        if (best != kInFile)
            accumulators_[best] = {kOpen, cycle};
        return best;
    }

    Destination write(const Step& step, Cycle cycle, unsigned writer) {
        if (step.to == kNoVariable)
            return Destination::of(step.special);
        VariableState& state = variables_[step.to];
        if (!std::exchange(state.is_placed, true) && state.suits_accumulator)
            state.accumulator = take_accumulator(cycle);
        state.readable = state.writable = cycle + 1;
        count_access(step.to);
        if (state.accumulator == kInFile)
            slots_[cycle].written[writer] = step.to;
        return {state.accumulator};
    }

    // It happens after its delay slots, which must be the last that there are. The last switch is signalled
    // twice.
    void place_switch(bool is_last) {
        const auto fits = [&](Cycle cycle) {
            const auto has_varying = [&](Cycle at) {
                return slot_at(at).instruction.signals.has(Signal::Varying);
            };
            return takes_signal(slot_at(cycle), Signal::Switch) &&
                   (!is_last || takes_signal(slot_at(cycle + 1), Signal::Switch)) &&
                   !has_varying(cycle + 1) && !has_varying(cycle + 2);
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

    void place_branch(const BlockExit& jump) {
        const bool is_conditional = jump.condition != BranchCondition::Always;
        Cycle cycle = std::max(
            {before_end(kBranchDelay), after_switch_, is_conditional ? resources_[Flags].readable : 0});
        for (Cycle each = before_end(kBranchDelay + 1); each < size(); ++each) {
            // A varying's constant must arrive when it was planned to, and a new coverage needs time.
            if (slots_[each].instruction.signals.has(Signal::Varying) ||
                has(slots_[each], Opcode::SetCoverage))
                cycle = std::max(cycle, each + 2);
            else if (slots_[each].uniform)
                cycle = std::max(cycle, each + 1);
        }
        slots_.resize(cycle + kBranchDelay);
        Slot branch;
        branch.instruction.branch = {jump.condition,
                                     is_conditional ? IgnoredLanes::Pixels : IgnoredLanes::None};
        slots_.insert(slots_.begin() + cycle, branch);
    }

    // The next thread's set-up overlaps the last three instructions.
    static bool can_end_with(const Slot& slot, unsigned position) {
        const bool is_last = position == kSwitchDelay;
        return std::ranges::count(slot.written, kNoVariable) == std::ssize(slot.written) &&
               std::ranges::min(slot.read) >= kFirstVariable &&
               !slot.instruction.signals.has(Signal::Varying) && !has(slot, Opcode::WaitForRows) &&
               !(is_last && has(slot, Opcode::WaitForStores)) &&
               (position == 0 ? takes_signal(slot, Signal::Switch) : !slot.uniform);
    }

    void place_end() {
        Cycle cycle = std::max(before_end(kSwitchDelay + 1), after_switch_);
        for (unsigned position = 0; position <= kSwitchDelay;) {
            const bool fits = can_end_with(slot_at(cycle + position), position);
            cycle += !fits;
            position = fits ? position + 1 : 0;
        }
        slots_[cycle].instruction.signals.set(Signal::Switch);
    }

    const Code& code_;
    const unsigned reach_;
    std::vector<VariableState> variables_;
    const Step* last_switch_ = nullptr;

    // Of the block that is being packed.
    std::vector<Slot> slots_;
    std::array<Timing, kResources> resources_;
    std::array<Accumulator, kAccumulators> accumulators_;
    std::vector<Load> loads_;
    Cycle after_switch_ = 0, last_varying_ = 0;
};

} // namespace

PackedCode pack(const Code& code, unsigned reach) {
    return Packer(code, reach).run();
}

} // namespace tepui::v3d
