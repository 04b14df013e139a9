// Finds the accumulators, ports and loads of uniforms for a step's operands.

#include "drivers/v3d/compiler/packing.h"

#include <algorithm>
#include <utility>

namespace tepui::v3d::packing {

namespace {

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

} // namespace

// Uniforms go last, so that they get only the ports that are left.
bool Packer::find_inputs(const Step& step, Cycle cycle, Slot& slot, Operation& operation,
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

// After each of the instructions from `first` up to `end`.
bool Packer::can_hold(uint8_t index, Cycle first, Cycle end, uint32_t holder) const {
    const Accumulator& accumulator = accumulators_[index];
    return (accumulator.free_from != kOpen || accumulator.open_from >= end) &&
           std::all_of(&slots_[first], &slots_[end], [&](const Slot& slot) {
               return slot.holders[index] == 0 || slot.holders[index] == holder;
           });
}

void Packer::hold(uint8_t index, Cycle first, Cycle end, uint32_t holder) {
    for (Cycle cycle = first; cycle < end; ++cycle)
        slot_at(cycle).holders[index] = holder;
    accumulators_[index].free_from = std::max(accumulators_[index].free_from, end);
}

std::optional<Mux> Packer::reach(const Load& load, Cycle cycle, Slot& slot) const {
    if (load.accumulator == kInFile)
        return claim_port(slot, load.variable);
    return can_hold(load.accumulator, load.cycle, cycle, holder_of(load))
               ? std::optional(static_cast<Mux>(load.accumulator))
               : std::nullopt;
}

// From a recent load if it can be, and else from a new one that is as late as it can be.
std::optional<Mux> Packer::supply(uint32_t uniform, Cycle cycle, Slot& slot,
                                  std::optional<Load>& chosen) const {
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

void Packer::commit(Load load, Cycle reader) {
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

void Packer::count_access(uint32_t variable) {
    VariableState& state = variables_[variable];
    if (state.accumulator == kInFile || --state.accesses_left)
        return;
    Accumulator& accumulator = accumulators_[state.accumulator];
    accumulator.free_from = 0;
    hold(state.accumulator, accumulator.open_from, state.writable, variable + 1);
}

// The one that has been free for the shortest time, which leaves the others for earlier instructions.
uint8_t Packer::take_accumulator(Cycle cycle) {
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

Destination Packer::write(const Step& step, Cycle cycle, unsigned writer) {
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

} // namespace tepui::v3d::packing
