#include "drivers/cpu/x86/liveness.h"

#include <algorithm>
#include <numeric>

namespace tepui::cpu::x86 {

namespace {

constexpr uint32_t kAfterLoop = 1 << 24;
constexpr uint32_t kNever = 1 << 28;

} // namespace

unsigned edge_index(const Program& program, BlockId from, BlockId to) {
    const std::vector<BlockId>& predecessors = program.source.blocks[to].predecessors;
    return std::ranges::lower_bound(predecessors, from) - predecessors.begin();
}

template <typename Visitor>
void Liveness::for_each_use(Visitor visit) const {
    for (BlockId id = 0; id < blocks_.size(); ++id) {
        Position position = start_of(id);
        for (const Instr& instr : program_.blocks[id].code.of(program_.code)) {
            ++position;
            for (Value operand : instr.operands())
                if (operand)
                    visit(operand, id, position);
        }
        for (BlockId successor : blocks_[id].successors) {
            if (successor == kNoBlock)
                continue;
            const unsigned edge = edge_index(program_, id, successor);
            for (const Phi& phi : program_.blocks[successor].phis.of(program_.phis))
                visit(program_.phi_inputs[phi.inputs + edge], id, end_of(id));
        }
    }
}

Liveness::Liveness(const Program& program)
    : program_(program), blocks_(program.source.blocks), lifetimes_(program.values.size()),
      first_use_(program.values.size() + 1) {
    find_definitions();
    for_each_use([&](Value value, BlockId block, Position position) {
        extend(value, block, position);
        first_use_[value + 1] += is_listed(value, block);
    });
    std::partial_sum(first_use_.begin(), first_use_.end(), first_use_.begin());

    uses_.resize(first_use_.back());
    next_use_ = first_use_;
    for_each_use([&](Value value, BlockId block, Position position) {
        if (is_listed(value, block))
            uses_[next_use_[value]++] = position;
    });
    next_use_ = first_use_;
    measure_pressure();
}

void Liveness::find_definitions() {
    Position position = 1;
    for (BlockId id = 0; id < blocks_.size(); ++id) {
        starts_.push_back(position);
        for (const Phi& phi : program_.blocks[id].phis.of(program_.phis))
            lifetimes_[phi.def] = {id, position, position};
        for (const Instr& instr : program_.blocks[id].code.of(program_.code)) {
            ++position;
            lifetimes_[instr.def] = {id, position, position};
        }
        position += 2;
    }
    starts_.push_back(position);
}

void Liveness::extend(Value value, BlockId block, Position position) {
    Lifetime& lifetime = lifetimes_[value];
    if (position <= lifetime.end)
        return;
    lifetime.end = position;
    for (BlockId loop = blocks_[block].loop; loop != kNoBlock && loop > lifetime.block;
         loop = program_.source.outer_loop(loop))
        lifetime.end = end_of_loop(loop);
}

void Liveness::measure_pressure() {
    std::vector<Pressure> changes(starts_.back());
    for (Value value = 1; value < lifetimes_.size(); ++value) {
        const auto bank = static_cast<unsigned>(program_.values[value].bank);
        if (lifetimes_[value].start) {
            ++changes[lifetimes_[value].start][bank];
            --changes[lifetimes_[value].end][bank];
        }
    }
    Pressure live{};
    for (BlockId id = 0; id < blocks_.size(); ++id) {
        entry_pressure_.push_back(live);
        Pressure peak{};
        for (Position position = start_of(id); position <= end_of(id); ++position) {
            for (unsigned bank = 0; bank < kRegisterBanks; ++bank) {
                live[bank] += changes[position][bank];
                peak[bank] = std::max(peak[bank], live[bank]);
            }
        }
        peak_pressure_.push_back(peak);
    }
}

Liveness::Pressure Liveness::pressure_in(BlockId header) const {
    Pressure own{};
    for (BlockId id = header; id <= blocks_[header].loop_end; ++id)
        if (blocks_[id].cold == blocks_[header].cold)
            for (unsigned bank = 0; bank < kRegisterBanks; ++bank)
                own[bank] = std::max(own[bank], peak_pressure_[id][bank] - entry_pressure_[header][bank]);
    return own;
}

uint32_t Liveness::distance_to_use(Value value, BlockId block, Position now) {
    uint32_t& next = next_use_[value];
    const uint32_t last = first_use_[value + 1];
    while (next < last && uses_[next] <= now)
        ++next;
    const BlockId loop = blocks_[block].loop;
    if (next < last && (loop == kNoBlock || uses_[next] <= end_of_loop(loop)))
        return uses_[next] - now;

    if (loop != kNoBlock && lifetimes_[value].block < loop) {
        const Position* past = uses_.data() + next;
        const Position* again =
            std::lower_bound<const Position*>(uses_.data() + first_use_[value], past, start_of(loop));
        if (again != past)
            return end_of_loop(loop) - now + *again - start_of(loop);
    }
    return next < last ? kAfterLoop + uses_[next] - now : kNever;
}

} // namespace tepui::cpu::x86
