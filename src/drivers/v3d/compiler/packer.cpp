// Places each step in the earliest instruction that has room for it.

#include "drivers/v3d/compiler/packing.h"

#include <algorithm>
#include <utility>

namespace tepui::v3d::packing {

namespace {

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

} // namespace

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

Packer::Packer(const Code& code, unsigned reach)
    : code_(code), reach_(reach), variables_(code.variable_count) {
    choose_last_switch();
    const std::vector<Lifetime> lifetimes = find_lifetimes(code);
    for (uint32_t variable = kFirstVariable; variable < code.variable_count; ++variable) {
        const Lifetime& lifetime = lifetimes[variable];
        variables_[variable].accesses_left = lifetime.accesses;
        variables_[variable].suits_accumulator = lifetime.is_local() && suits_accumulator(variable, lifetime);
    }
}

PackedCode Packer::run() {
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

bool Packer::suits_accumulator(uint32_t variable, const Lifetime& lifetime) const {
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

void Packer::forget_block(const Block& block) {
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

Slot& Packer::slot_at(Cycle cycle) {
    slots_.resize(std::max(size(), cycle + 1));
    return slots_[cycle];
}

Cycle Packer::earliest(const Step& step, const Effects& effects) const {
    Cycle cycle = before_end(reach_);
    step.for_each_read([&](uint32_t variable) { cycle = std::max(cycle, variables_[variable].readable); });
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

void Packer::place(const Step& step) {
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

bool Packer::try_at(const Step& step, Cycle cycle) {
    slot_at(cycle);
    if (step.signal)
        return try_signal(step, *step.signal, cycle);
    // The adder has the most to do, so the multiplier gets what either could.
    return try_unit(step, Multiplier, cycle) || try_unit(step, Adder, cycle) || try_as_load(step, cycle);
}

bool Packer::try_as_load(const Step& step, Cycle cycle) {
    const bool is_plain_move =
        step.opcode == Opcode::Move && step.flags == FlagUse{} && step.to != kNoVariable;
    return is_plain_move && step.sources[0].kind == Operand::Uniform &&
           try_signal({.to = step.to, .taken = step.sources[0]}, Signal::Uniform, cycle);
}

bool Packer::share(Slot& slot, const Step& step, Peripherals more) {
    if ((step.taken && slot.uniform) || !can_share_instruction(slot.peripherals, more))
        return false;
    slot.uniform = step.taken ? step.taken : slot.uniform;
    slot.peripherals |= more;
    return true;
}

bool Packer::try_signal(const Step& step, Signal signal, Cycle cycle) {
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

bool Packer::try_unit(const Step& step, Unit unit, Cycle cycle) {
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

} // namespace tepui::v3d::packing

tepui::v3d::PackedCode tepui::v3d::pack(const Code& code, unsigned reach) {
    return packing::Packer(code, reach).run();
}
