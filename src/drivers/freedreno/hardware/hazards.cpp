#include "drivers/freedreno/hardware/hazards.h"

#include <algorithm>

namespace tepui::freedreno {

namespace {

using enum Operation;

// A multiply-add reads what it adds this much later.
constexpr uint32_t kAddendCycles = 2;

// Calls with each half of a register that the operand covers in one repeat.
template <typename Visit>
void for_each_half(const Operand& operand, uint32_t step, uint32_t mask, Visit visit) {
    if (operand.kind != Operand::Register)
        return;
    for (uint32_t index = 0; index < operand.count; ++index) {
        const uint32_t number = operand.number + step + index;
        if (number >= kNullRegister || !(mask >> index & 1))
            continue;
        if (number >= kIndexRegister) {
            visit(2 * number);
        } else if (operand.is_half) {
            visit(number < kFirstUniformRegister ? number : kFirstUniformRegister + number);
        } else {
            visit(2 * number);
            visit(2 * number + 1);
        }
    }
}

// `visit` gets the half, the source's index and the cycle.
template <typename Visit>
void for_each_read(const Instruction& instruction, Visit visit) {
    const auto is_indexed = [](const Operand& operand) { return operand.kind >= Operand::IndexedRegister; };
    if (is_indexed(instruction.target) || std::ranges::any_of(instruction.sources, is_indexed))
        visit(2 * kIndexRegister, 0, 0);
    for (uint32_t repeat = 0; repeat <= instruction.repeat; ++repeat) {
        for (unsigned index = 0; index < instruction.sources.size(); ++index) {
            const Operand& source = instruction.sources[index];
            const uint32_t cycle = instruction.operation == Exchange ? index : repeat;
            for_each_half(source, source.advances ? repeat : 0, ~0u, [&](uint32_t half) {
                // A repeated interpolation reads its second weight a cycle after the first.
                visit(half, index,
                      cycle + (instruction.repeat && source.count > 1 && half / 2 > source.number));
            });
        }
    }
}

// `visit` gets the half and the cycle.
template <typename Visit>
void for_each_write(const Instruction& instruction, Visit visit) {
    for (uint32_t repeat = 0; repeat <= instruction.repeat; ++repeat)
        for_each_half(instruction.target, repeat, instruction.mask,
                      [&](uint32_t half) { visit(half, repeat); });
    for_each_half(instruction.second_target, 0, 1, [&](uint32_t half) { visit(half, 1); });
}

// These finish what the instruction before them began, in other lanes.
bool continues_lookup(const Instruction& instruction) {
    return instruction.is_between(SampleSlopes1, SampleSlopes3) ||
           (instruction.is_between(FineSlopeX, FineSlopeY) && instruction.projects);
}

} // namespace

Wait wait_for_result(const Instruction& instruction) {
    const Operand& target = instruction.target;
    if (target.kind == Operand::None)
        return Wait::None;
    if (instruction.is_arithmetic()) {
        const bool is_uniform = target.number >= kFirstUniformRegister && target.number < kIndexRegister;
        return is_uniform && target.kind == Operand::Register ? Wait::Short : Wait::None;
    }
    const bool is_near = instruction.is(Form::Special) || instruction.is(Form::Atomic) ||
                         instruction.operation == LoadShared || instruction.operation == ImageSize;
    return is_near ? Wait::Short : Wait::Long;
}

uint32_t delay_before(const Instruction& reader, unsigned source) {
    if (!reader.is_arithmetic())
        return kOtherDelay;
    const bool adds_last = reader.is_between(MadU16, MadF32) || reader.is_between(Sum16, Sum32);
    return kArithmeticDelay - (adds_last && source == 2 ? kAddendCycles : 0);
}

void Hazards::forget(bool short_wait, bool long_wait) {
    if (short_wait) {
        short_results_.reset();
        short_sources_.reset();
    }
    if (long_wait)
        long_results_.reset();
    if (short_wait || long_wait)
        long_sources_.reset();
}

Needs Hazards::needs_of(const Instruction& instruction) const {
    if (instruction.operation == Nop || continues_lookup(instruction))
        return {};
    Needs needs = {.short_wait = owes_short_, .long_wait = owes_long_};
    const auto touch = [&](uint32_t half) {
        needs.short_wait |= short_results_[half];
        needs.long_wait |= long_results_[half];
    };
    for_each_read(instruction, [&](uint32_t half, unsigned source, uint32_t cycle) {
        touch(half);
        for (const Recent& write : recent_) {
            if (write.half != half)
                continue;
            int delay = static_cast<int>(delay_before(instruction, source));
            if (half >= 2 * kIndexRegister && half < 2 * kFirstFlag)
                delay = kOtherDelay;
            else if (half < 2 * kFirstFlag && instruction.is_arithmetic() &&
                     write.is_half_write != instruction.sources[source].is_half)
                delay += kOtherDelay - kArithmeticDelay;
            needs.idle_cycles = std::max<int>(
                {static_cast<int>(needs.idle_cycles), delay - write.age - static_cast<int>(cycle)});
        }
    });
    bool overwrites_long_source = false;
    for_each_write(instruction, [&](uint32_t half, uint32_t) {
        touch(half);
        needs.short_wait |= short_sources_[half];
        overwrites_long_source |= long_sources_[half];
    });
    needs.short_wait |= overwrites_long_source && !needs.long_wait && !instruction.waits_long;
    needs.short_wait &= !instruction.waits_short;
    needs.long_wait &= !instruction.waits_long;
    return needs;
}

void Hazards::issue(const Instruction& instruction) {
    forget(instruction.waits_short, instruction.waits_long);
    const int cycles = static_cast<int>(instruction.cycles());
    for (Recent& write : recent_)
        write.age = static_cast<int8_t>(write.age + cycles);
    const Wait wait = wait_for_result(instruction);
    for_each_write(instruction, [&](uint32_t half, uint32_t cycle) {
        std::erase_if(recent_, [&](const Recent& write) { return write.half == half; });
        if (wait == Wait::None)
            recent_.push_back({static_cast<uint16_t>(half), instruction.target.is_half,
                               static_cast<int8_t>(cycles - 1 - static_cast<int>(cycle))});
        else
            (wait == Wait::Short ? short_results_ : long_results_).set(half);
    });
    std::erase_if(recent_, [](const Recent& write) { return write.age >= static_cast<int>(kOtherDelay); });
    if (instruction.info().form >= Form::Special) {
        for_each_read(instruction, [&](uint32_t half, unsigned, uint32_t) {
            if (half < 2 * kIndexRegister)
                (wait == Wait::Long ? long_sources_ : short_sources_).set(half);
        });
    }
    owes_short_ = instruction.is(Form::Barrier) || (owes_short_ && !instruction.waits_short);
    owes_long_ = instruction.is(Form::Barrier) || (owes_long_ && !instruction.waits_long);
}

bool Hazards::merge(const Hazards& other) {
    bool has_grown = (other.owes_short_ && !owes_short_) || (other.owes_long_ && !owes_long_);
    owes_short_ |= other.owes_short_;
    owes_long_ |= other.owes_long_;
    for (Halves Hazards::*set : {&Hazards::short_results_, &Hazards::long_results_, &Hazards::short_sources_,
                                 &Hazards::long_sources_}) {
        has_grown |= (other.*set & ~(this->*set)).any();
        this->*set |= other.*set;
    }
    for (const Recent& write : other.recent_) {
        if (std::ranges::count(recent_, write) == 0) {
            recent_.push_back(write);
            has_grown = true;
        }
    }
    return has_grown;
}

} // namespace tepui::freedreno
