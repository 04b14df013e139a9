#pragma once

#include "drivers/v3d/compiler/packer.h"

// Pairs steps into instructions. A short-lived variable gets an accumulator as its first write is placed,
// since only two of the register file can be read at once. A uniform is loaded just before the step that
// reads it, and switches and branches move up into the instructions that fill their delay slots.
namespace tepui::v3d::packing {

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

bool add_signal(Instruction& instruction, Signal signal);
bool takes_signal(const Slot& slot, Signal signal);

class Packer {
public:
    Packer(const Code& code, unsigned reach);
    PackedCode run();

private:
    // packer.cpp
    bool suits_accumulator(uint32_t variable, const Lifetime& lifetime) const;
    void forget_block(const Block& block);
    Cycle size() const { return slots_.size(); }
    Cycle before_end(Cycle count) const { return size() - std::min(size(), count); }
    Slot& slot_at(Cycle cycle);
    Cycle earliest(const Step& step, const Effects& effects) const;
    void place(const Step& step);
    bool try_at(const Step& step, Cycle cycle);
    bool try_as_load(const Step& step, Cycle cycle);
    static bool share(Slot& slot, const Step& step, Peripherals more);
    bool try_signal(const Step& step, Signal signal, Cycle cycle);
    bool try_unit(const Step& step, Unit unit, Cycle cycle);

    // packer_registers.cpp
    bool find_inputs(const Step& step, Cycle cycle, Slot& slot, Operation& operation,
                     std::optional<Load>& load) const;
    static uint32_t holder_of(const Load& load) { return kHeldForOther - 1 - load.cycle; }
    bool can_hold(uint8_t index, Cycle first, Cycle end, uint32_t holder) const;
    void hold(uint8_t index, Cycle first, Cycle end, uint32_t holder);
    std::optional<Mux> reach(const Load& load, Cycle cycle, Slot& slot) const;
    std::optional<Mux> supply(uint32_t uniform, Cycle cycle, Slot& slot, std::optional<Load>& chosen) const;
    void commit(Load load, Cycle reader);
    void count_access(uint32_t variable);
    uint8_t take_accumulator(Cycle cycle);
    Destination write(const Step& step, Cycle cycle, unsigned writer);

    // packer_flow.cpp
    void choose_last_switch();
    void place_switch(bool is_last);
    void place_branch(const BlockExit& jump);
    static bool can_end_with(const Slot& slot, unsigned position);
    void place_end();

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

} // namespace tepui::v3d::packing
