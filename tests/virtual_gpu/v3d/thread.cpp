#include "virtual_gpu/v3d/thread.h"

#include "util/bits.h"
#include "util/half.h"
#include "virtual_gpu/v3d/arithmetic.h"

#include <numeric>

namespace tepui::virtual_gpu::videocore6 {
namespace {

constexpr uint64_t kMostBranches = 1 << 22;
constexpr Lanes kPoisoned = in_all_lanes(kPoison);

LaneMask known(const std::optional<LaneMask>& flag) {
    if (!flag)
        fault("a shader reads flags that it has not set");
    return *flag;
}

} // namespace

Thread::Thread(Machine& gpu, const Shader& shader)
    : machine(gpu), code_(*shader.code), index_(gpu.threads_started++ % (kQpus * kThreadsPerQpu)),
      texture_unit_(gpu, shader.start.has_four_threads ? 4 : 2), uniforms_(shader.start.uniforms),
      is_past_last_switch_(shader.start.never_switches) {
    registers.fill(kPoisoned);
    accumulators_.fill(kPoisoned);
}

Lanes Thread::execute_for_stage(Opcode opcode, const Lanes&, const Lanes&) {
    fault("this stage has no %s", name_of(opcode));
}

Thread::Varying Thread::read_varying() {
    fault("only a fragment shader has varyings");
}

Lanes Thread::read_tile(std::optional<uint32_t>) {
    fault("only a fragment shader reads the tile buffer");
}

void Thread::write_tile(std::optional<uint32_t>, const Lanes&) {
    fault("only a fragment shader writes the tile buffer");
}

void Thread::reach_barrier() {
    fault("only a compute shader has barriers");
}

bool Thread::run() {
    while (next_ < code_.instructions.size()) {
        step(code_.instructions[next_]);
        next_ = until_branch_ && --until_branch_ == 0 ? branch_target_ : next_ + 1;
        if (until_switch_ && --until_switch_ == 0) {
            switch_threads();
            if (std::exchange(waits_at_barrier, false))
                return false;
        }
    }
    if (!is_past_last_switch_ || waits_at_barrier)
        fault("a thread ends without having passed its last switch");
    texture_unit_.finish();
    finish();
    return true;
}

// The flags are kept, as Mesa's code needs.
void Thread::switch_threads() {
    if (product_top_)
        fault("a thread switches in the middle of a multiplication");
    texture_unit_.switch_threads(waits_at_barrier);
    accumulators_.fill(kPoisoned);
    has_switched_ = true;
    if (next_ - 1 - kSwitchDelay == code_.last_switch && std::exchange(is_past_last_switch_, true))
        fault("a thread passes its last switch twice");
}

uint32_t Thread::next_word(uint32_t& address) const {
    address += sizeof(uint32_t);
    return machine.memory.read<uint32_t>(address - sizeof(uint32_t), "a uniform");
}

LaneMask Thread::lanes_where(Condition condition) const {
    switch (condition) {
    case Condition::Always: return kAllLanes;
    case Condition::IfA: return known(flag_a_);
    case Condition::IfB: return known(flag_b_);
    case Condition::IfNotA: return ~known(flag_a_);
    default: return ~known(flag_b_);
    }
}

LaneMask Thread::covered_lanes() const {
    return ~test(Opcode::Move, Test::Zero, coverage, coverage, coverage);
}

// Everything is read before anything is written.
void Thread::step(const Instruction& instruction) {
    std::array<Result, 2> results;
    for (Unit unit : {Adder, Multiplier}) {
        if (instruction.operations[unit].opcode != Opcode::Nop)
            execute(instruction, instruction.operations[unit], results[unit]);
    }
    if (arriving_in_r5_) {
        accumulators_.back() = *arriving_in_r5_;
        arriving_in_r5_.reset();
    }
    if (!instruction.signals.empty())
        receive_signals(instruction);
    for (Unit unit : {Adder, Multiplier}) {
        const Operation& operation = instruction.operations[unit];
        if (operation.opcode == Opcode::Nop)
            continue;
        write(operation.to, operation.pack, results[unit].value, results[unit].lanes);
        if (operation.flags.test != Test::None)
            update_flags(operation.flags, results[unit].tested);
    }
    if (instruction.branch)
        branch(*instruction.branch);
}

const Lanes& Thread::read(const Instruction& instruction, const Input& input, Lanes& temporary) const {
    const Lanes* value = &temporary;
    if (input.mux < Mux::PortA)
        value = &accumulators_[static_cast<size_t>(input.mux)];
    else if (input.mux == Mux::PortB && instruction.signals.has(Signal::Immediate))
        temporary.fill(*immediate_value(instruction.ports[1]));
    else
        value = &registers[instruction.ports[input.mux == Mux::PortB]];
    return input.unpack == Unpack::None ? *value : temporary = unpacked(*value, input.unpack);
}

void Thread::execute(const Instruction& instruction, const Operation& operation, Result& result) {
    std::array<Lanes, 2> temporaries;
    const Lanes& a = read(instruction, operation.inputs[0], temporaries[0]);
    const Lanes& b = read(instruction, operation.inputs[1], temporaries[1]);
    result.lanes = lanes_where(operation.flags.condition);
    result.value = execute(operation.opcode, a, b, result.lanes);
    if (operation.flags.test != Test::None)
        result.tested = test(operation.opcode, operation.flags.test, a, b, result.value);
}

Lanes Thread::execute(Opcode opcode, const Lanes& a, const Lanes& b, LaneMask lanes) {
    Lanes result;
    switch (opcode) {
    case Opcode::MultiplyTop: product_top_ = compute(opcode, a, b); return kPoisoned;
    case Opcode::Multiply24:
        return compute(Opcode::Add, compute(opcode, a, b), std::exchange(product_top_, {}).value_or(Lanes{}));
    case Opcode::ThreadIndex: return in_all_lanes(index_);
    case Opcode::LaneIndex: std::iota(result.begin(), result.end(), 0); return result;
    case Opcode::WaitForStores: texture_unit_.wait_for_stores(); return kPoisoned;
    case Opcode::Coverage: execute_for_stage(opcode, a, b); return coverage;
    case Opcode::SetCoverage:
        execute_for_stage(opcode, a, b);
        for (unsigned lane : SetBits(lanes))
            coverage[lane] = a[lane] & low_bits(kSamples);
        return kPoisoned;
    default: return opcode < Opcode::ThreadIndex ? compute(opcode, a, b) : execute_for_stage(opcode, a, b);
    }
}

void Thread::update_flags(const FlagUse& flags, LaneMask tested) {
    switch (flags.update) {
    case Update::Push: flag_b_ = std::exchange(flag_a_, tested); break;
    case Update::And: flag_a_ = known(flag_a_) & tested; break;
    case Update::AndNot: flag_a_ = known(flag_a_) & ~tested; break;
    case Update::NorNot: flag_a_ = ~(known(flag_a_) | ~tested); break;
    case Update::Nor: flag_a_ = ~(known(flag_a_) | tested); break;
    }
}

void Thread::write(Destination to, Pack pack, const Lanes& value, LaneMask lanes) {
    if (to.is_special && !to.is_accumulator())
        return write_peripheral(to.special(), value, lanes);
    Lanes& target = to.is_special ? accumulators_[to.index] : registers[to.index];
    if (lanes == kAllLanes && pack == Pack::None && to.special() != Special::R5) {
        target = value;
        return;
    }
    const unsigned shift = pack == Pack::High ? 16 : 0;
    for (unsigned lane : SetBits(lanes)) {
        // r5 has one word for each quad.
        const uint32_t word = value[to.special() == Special::R5 ? lane & ~3u : lane];
        target[lane] = pack == Pack::None ? word
                                          : (target[lane] & ~(0xffffu << shift)) |
                                                uint32_t{float_to_half(std::bit_cast<float>(word))} << shift;
    }
}

void Thread::write_peripheral(Special to, const Lanes& value, LaneMask lanes) {
    const std::optional<uint32_t> accesses =
        takes_access(to) ? std::optional(next_word(uniforms_)) : std::nullopt;
    if (goes_to_texture_unit(to))
        texture_unit_.write(to, value, {accesses, lanes, covered_lanes()});
    else if (goes_to_tile(to))
        write_tile(accesses, value);
    else if (to == Special::UniformAddress)
        addressed_uniforms_ = value[0];
    else if (to == Special::Barrier)
        reach_barrier();
}

void Thread::receive_signals(const Instruction& instruction) {
    const auto load = [&](const Lanes& value) { write(instruction.signal_to, Pack::None, value, kAllLanes); };
    for (unsigned signal : SetBits(instruction.signals.bits)) {
        switch (static_cast<Signal>(signal)) {
        case Signal::Switch: until_switch_ = kSwitchDelay + 1; break;
        case Signal::Immediate: break;
        case Signal::UniformToR5: accumulators_.back().fill(next_word(uniforms_)); break;
        case Signal::Uniform: load(in_all_lanes(next_word(uniforms_))); break;
        case Signal::AddressedToR5: accumulators_.back().fill(next_word(addressed_uniforms_)); break;
        case Signal::Addressed: load(in_all_lanes(next_word(addressed_uniforms_))); break;
        case Signal::LookupResult: load(texture_unit_.take_result()); break;
        case Signal::LookupParameter: texture_unit_.add_parameter(next_word(uniforms_)); break;
        case Signal::Tile: load(read_tile({})); break;
        case Signal::TileWithAccess: load(read_tile(next_word(uniforms_))); break;
        case Signal::Varying: {
            const Varying varying = read_varying();
            load(varying.scaled);
            arriving_in_r5_ = varying.constant;
        }
        }
    }
}

void Thread::branch(const Branch& branch) {
    using enum BranchCondition;
    const uint32_t uniform_offset = next_word(uniforms_);
    if (branch.condition != Always) {
        const LaneMask counted = branch.ignored == IgnoredLanes::None     ? kAllLanes
                                 : branch.ignored == IgnoredLanes::Pixels ? covered_lanes()
                                                                          : whole_quads(covered_lanes());
        const LaneMask set = known(flag_a_) & counted;
        const bool holds = branch.condition <= NotFirstLane ? *flag_a_ & 1
                           : branch.condition <= NotAll     ? set == counted
                                                            : set != 0;
        const bool is_inverted =
            branch.condition == NotFirstLane || branch.condition == NotAll || branch.condition == NotAny;
        if (holds == is_inverted)
            return;
    }
    if (++branches_taken_ > kMostBranches)
        fault("a shader does not end");
    uniforms_ += uniform_offset;
    until_branch_ = kBranchDelay + 1;
    branch_target_ = next_ + until_branch_ + branch.offset;
}

} // namespace tepui::virtual_gpu::videocore6
