#pragma once

#include "drivers/cpu/x86/machine.h"

namespace tepui::cpu::x86 {

// A place in the program's order. A block has one for its phis, one for each instruction, and a last one
// where its successors' phis read their inputs.
using Position = uint32_t;

// Lifetimes as intervals of positions. A value that enters a loop lives to the loop's end.
class Liveness {
public:
    struct Lifetime {
        BlockId block = 0;
        Position start = 0;
        Position end = 0;
    };
    using Pressure = std::array<int32_t, kRegisterBanks>;

    explicit Liveness(const Program& program);

    const Lifetime& operator[](Value value) const { return lifetimes_[value]; }
    Position start_of(BlockId block) const { return starts_[block]; }
    Position end_of(BlockId block) const { return starts_[block + 1] - 1; }
    Position end_of_loop(BlockId header) const { return end_of(blocks_[header].loop_end); }

    // How many instructions run before the value is next needed after `now`, going round the loop if that is
    // sooner. Uses after the loop are very far, and those in cold blocks count only for cold values. `now`
    // never decreases from one call to the next.
    uint32_t distance_to_use(Value value, BlockId block, Position now);

    // The most registers that the loop's own values need at once, on its usual paths.
    Pressure pressure_in(BlockId header) const;

private:
    template <typename Visitor>
    void for_each_use(Visitor visit) const;
    void find_definitions();
    void extend(Value value, BlockId block, Position position);
    bool is_listed(Value value, BlockId block) const {
        return !blocks_[block].cold || blocks_[lifetimes_[value].block].cold;
    }
    void measure_pressure();

    const Program& program_;
    const std::vector<simd::BasicBlock>& blocks_;
    std::vector<Position> starts_;
    std::vector<Lifetime> lifetimes_;
    // Each value's listed uses, in order, are from first_use_[value] up to first_use_[value + 1].
    std::vector<Position> uses_;
    std::vector<uint32_t> first_use_;
    std::vector<uint32_t> next_use_;
    // For each block: the values that are live as it starts, without its phis; and the most that ever are.
    std::vector<Pressure> entry_pressure_;
    std::vector<Pressure> peak_pressure_;
};

// The index of the edge among those into `to`.
unsigned edge_index(const Program& program, BlockId from, BlockId to);

} // namespace tepui::cpu::x86
