// A wave's control flow and registers.

#include "virtual_gpu/freedreno/shader/wave.h"

#include "util/bits.h"
#include "util/half.h"

#include <algorithm>

namespace tepui::virtual_gpu::adreno {

namespace {

using enum Operation;

constexpr uint64_t kMostSteps = 20000000;
constexpr uint32_t kSignBit = 0x80000000, kHalfInfinity = 0x7c00;

// The full register that holds a half.
uint32_t holder_of(uint32_t half) {
    return half < kFirstUniformRegister ? half / 2 : (kFirstUniformRegister + half) / 2;
}

uint32_t modified(uint32_t value, const Operand& source, NumberKind kind) {
    if (kind == NumberKind::Float)
        return (source.absolute ? value & ~kSignBit : value) ^ (source.negate ? kSignBit : 0);
    if (kind == NumberKind::Bits)
        return source.negate ? ~value : value;
    value = source.absolute && value & kSignBit ? -value : value;
    return source.negate ? -value : value;
}

} // namespace

void Wave::start(unsigned lanes, LaneMask helpers) {
    lanes_ = lanes;
    for (uint32_t number = 0; number < stage_.control.registers * 4 && number < kLaneRegisters; ++number)
        registers_[number].fill(kPoison);
    private_memory_.assign(size_t{stage_.private_bytes} * lanes, static_cast<uint8_t>(kPoison));
    const bool runs_helpers = stage_.control.runs_helpers || stage_.control.runs_whole_quads;
    helpers_ = helpers;
    active_ = low_bits(lanes) & ~(runs_helpers ? 0 : helpers);
    predicate_ = ~LaneMask{0};
    next_ = steps_ = 0;
    is_predicated_ = has_ended_inputs_ = false;
    parked_.clear();
}

void Wave::set(uint32_t number, unsigned lane, uint32_t value, bool is_half) {
    if (number >= kNullRegister)
        return;
    const uint32_t holder = is_half && number < kIndexRegister ? holder_of(number) : number;
    if (holder < kLaneRegisters && holder >= stage_.control.registers * 4)
        fault("register %u is beyond those that the shader is given", holder);
    uint32_t& word = registers_[holder][lane];
    const unsigned shift = number % 2 * 16;
    word =
        is_half && number < kIndexRegister ? (word & ~(0xffffu << shift)) | (value & 0xffff) << shift : value;
}

uint32_t Wave::get(uint32_t number, unsigned lane, bool is_half) const {
    if (number >= kNullRegister)
        return kPoison;
    if (!is_half || number >= kIndexRegister)
        return registers_[number][lane];
    return registers_[holder_of(number)][lane] >> number % 2 * 16 & 0xffff;
}

uint32_t Wave::widen(uint32_t half, NumberKind kind) const {
    if (kind == NumberKind::Float)
        return std::bit_cast<uint32_t>(half_to_float(half));
    return kind == NumberKind::Signed ? static_cast<int16_t>(half) : half & 0xffff;
}

uint32_t Wave::narrow(uint32_t value, NumberKind kind) const {
    if (kind != NumberKind::Float)
        return value & 0xffff;
    const uint32_t half = float_to_half(std::bit_cast<float>(value));
    return half - (stage_.halves_stay_finite && (half & 0x7fff) == kHalfInfinity);
}

uint32_t Wave::word(const Operand& source, uint32_t index, unsigned lane, NumberKind kind) const {
    uint32_t number = source.number + index;
    if (source.kind >= Operand::IndexedRegister)
        number += registers_[kIndexRegister][lane];
    uint32_t value = number;
    switch (source.kind) {
    case Operand::Tabled: value = std::bit_cast<uint32_t>(kTabledFloats[source.number]); break;
    case Operand::Constant:
    case Operand::IndexedConstant:
        if (source.is_half && !stage_.converts_half_constants)
            return widen(number / 2 < kConstantWords ? stage_.constants[number / 2] >> number % 2 * 16 : 0,
                         kind);
        value = number < kConstantWords ? stage_.constants[number] : 0;
        break;
    case Operand::Immediate: return source.is_half ? widen(value, kind) : value;
    default:
        value = get(number, lane, source.is_half);
        return source.is_half && number < kFirstFlag ? widen(value, kind) : value;
    }
    return source.is_half ? widen(narrow(value, kind), kind) : value;
}

const Lanes& Wave::fetch(const Operand& source, uint32_t step, NumberKind kind, Lanes& spare) const {
    const uint32_t index = source.advances ? step : 0, number = source.number + index;
    const Lanes* values = &spare;
    if (source.kind == Operand::Register && number < kNullRegister &&
        (!source.is_half || number >= kFirstFlag)) {
        values = &registers_[number];
    } else if (source.kind == Operand::Register && number < kIndexRegister) {
        const Lanes& holder = registers_[holder_of(number)];
        for (unsigned lane = 0; lane < lanes_; ++lane)
            spare[lane] = widen(holder[lane] >> number % 2 * 16, kind);
    } else if (source.kind < Operand::IndexedRegister) {
        spare.fill(word(source, index, 0, kind));
    } else {
        for (unsigned lane = 0; lane < lanes_; ++lane)
            spare[lane] = word(source, index, lane, kind);
    }
    if (!source.negate && !source.absolute)
        return *values;
    const uint32_t kept = source.is_half && kind == NumberKind::Bits && number < kFirstFlag ? 0xffff : ~0u;
    for (unsigned lane = 0; lane < lanes_; ++lane)
        spare[lane] = modified((*values)[lane], source, kind) & kept;
    return spare;
}

void Wave::store(const Operand& target, uint32_t step, NumberKind kind, const Lanes& values, LaneMask lanes) {
    const uint32_t number = target.number + step;
    const auto stored = [&](unsigned lane) {
        return target.is_half ? narrow(values[lane], kind) : values[lane];
    };
    if (target.kind == Operand::IndexedRegister) {
        for (unsigned lane : SetBits(lanes)) {
            const uint32_t place = number + registers_[kIndexRegister][lane];
            if (place / (target.is_half ? 8 : 4) < stage_.control.registers)
                set(place, lane, stored(lane), target.is_half);
        }
    } else if (number < kLaneRegisters && !target.is_half && lanes == low_bits(lanes_)) {
        registers_[number] = values;
    } else if (number >= kIndexRegister) {
        for (unsigned lane : SetBits(lanes)) {
            const uint32_t index =
                widen(values[lane], number == kIndexRegister ? NumberKind::Signed : NumberKind::Bits);
            set(number, lane, number < kFirstFlag ? index : values[lane] ? ~0u : 0);
        }
    } else if (number >= kFirstUniformRegister) {
        for (unsigned lane = 0; lanes && lane < lanes_; ++lane)
            set(number, lane, stored(std::countr_zero(lanes)), target.is_half);
    } else {
        Lanes& holder = registers_[target.is_half ? holder_of(number) : number];
        const unsigned shift = target.is_half ? number % 2 * 16 : 0;
        const uint32_t kept = target.is_half ? ~(0xffffu << shift) : 0;
        for (unsigned lane : SetBits(lanes))
            holder[lane] = (holder[lane] & kept) | stored(lane) << shift;
    }
}

LaneMask Wave::flag(const Operand& source) const {
    LaneMask lanes = 0;
    for (unsigned lane = 0; lane < lanes_; ++lane)
        lanes |= LaneMask{registers_[source.number][lane] != 0} << lane;
    return source.negate ? ~lanes : lanes;
}

void Wave::park(uint32_t next, LaneMask lanes) {
    const auto place = std::ranges::lower_bound(parked_, next, std::greater(), &Parked::next);
    if (place != parked_.end() && place->next == next)
        place->lanes |= lanes;
    else
        parked_.insert(place, {next, lanes});
}

void Wave::branch(uint32_t target, LaneMask taken) {
    taken &= active_;
    if (is_predicated_)
        fault("instruction %u branches under a predicate", next_ - 1);
    if (taken && taken != active_) {
        park(std::max(target, next_), target > next_ ? taken : active_ & ~taken);
        active_ &= target > next_ ? ~taken : taken;
        if (parked_.size() > size_t{2} * stage_.control.branch_stack)
            fault("the branch stack overflows at instruction %u", next_ - 1);
        next_ = std::min(target, next_);
    } else if (taken) {
        next_ = target;
    }
    if (!parked_.empty() && parked_.back().next < next_)
        park(next_, std::exchange(active_, 0));
}

void Wave::control(const Instruction& instruction) {
    const uint32_t target = next_ - 1 + instruction.offset;
    const auto first = [&] { return flag(instruction.sources[0]); };
    switch (instruction.operation) {
    case Branch: return branch(target, first());
    case BranchEither: return branch(target, first() | flag(instruction.sources[1]));
    case BranchBoth: return branch(target, first() & flag(instruction.sources[1]));
    case BranchAny: return branch(target, first() & active_ ? active_ : 0);
    case BranchAll: return branch(target, ~first() & active_ ? 0 : active_);
    case Jump: return branch(target, active_);
    case StartPreamble: return branch(target, std::exchange(stage_.has_run_preamble, true) ? active_ : 0);
    case KeepOne: return branch(target, active_ & (active_ - 1));
    case Kill: helpers_ |= first() & enabled(); break;
    case WhereTrue:
    case WhereFalse:
        if (!std::exchange(is_predicated_, true))
            condition_ = flag({Operand::Register, kFirstFlag});
        predicate_ = instruction.operation == WhereTrue ? condition_ : ~condition_;
        break;
    case Everywhere:
        is_predicated_ = false;
        predicate_ = ~LaneMask{0};
        break;
    case End: active_ = 0; break;
    default: break;
    }
    if (instruction.ends_helpers)
        active_ &= ~(helpers_ & predicate_);
    if (!(live() & low_bits(lanes_))) {
        active_ = 0;
        parked_.clear();
    }
}

bool Wave::run() {
    const std::vector<Instruction>& code = stage_.program.instructions;
    while (active_ || !parked_.empty()) {
        if (!parked_.empty() && (!active_ || parked_.back().next == next_)) {
            next_ = parked_.back().next;
            active_ |= parked_.back().lanes;
            parked_.pop_back();
            if (!code[next_].joins)
                fault("lanes wait at instruction %u, which lacks (jp)", next_);
        }
        if (++steps_ > kMostSteps)
            fault("a shader does not end");
        const Instruction& instruction = code[next_++];
        switch (instruction.info().form) {
        case Form::Flow: control(instruction); break;
        case Form::Move:
        case Form::Exchange: move(instruction); break;
        case Form::Lookup: look_up(instruction); break;
        case Form::Load:
        case Form::Store:
        case Form::Atomic: access_memory(instruction); break;
        case Form::Resource: access_resource(instruction); break;
        case Form::Barrier:
            if (instruction.operation == Barrier)
                return false;
            break;
        default: compute(instruction);
        }
    }
    return true;
}

} // namespace tepui::virtual_gpu::adreno
