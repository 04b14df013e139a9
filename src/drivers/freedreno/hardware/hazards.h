#pragma once

#include "drivers/freedreno/hardware/instruction.h"

#include <bitset>

// The hardware has no interlocks on registers. Code must let arithmetic's fixed delays pass, and wait with a
// flag for everything else.
namespace tepui::freedreno {

// Cycles between an arithmetic instruction and a reader of its result.
constexpr uint32_t kArithmeticDelay = 3, kOtherDelay = 6;

enum class Wait : uint8_t { None, Short, Long };

// What a reader of the instruction's result needs.
Wait wait_for_result(const Instruction& instruction);
// That of a source, if arithmetic of the same size wrote it.
uint32_t delay_before(const Instruction& reader, unsigned source);

struct Needs {
    uint32_t idle_cycles = 0;
    bool short_wait = false;
    bool long_wait = false;
};

// What is still in flight at one point of a program.
class Hazards {
public:
    // Beyond the flags that the instruction has.
    Needs needs_of(const Instruction& instruction) const;
    void issue(const Instruction& instruction);
    // Adds what another path brings, and returns whether that is more.
    bool merge(const Hazards& other);

private:
    static constexpr size_t kHalves = 512;
    using Halves = std::bitset<kHalves>;

    // A result of arithmetic.
    struct Recent {
        uint16_t half;
        bool is_half_write;
        int8_t age; // the cycles issued since its own

        bool operator==(const Recent&) const = default;
    };

    void forget(bool short_wait, bool long_wait);

    Halves short_results_, long_results_;
    Halves short_sources_, long_sources_; // that a unit has yet to read; a short wait serves both
    std::vector<Recent> recent_;
    bool owes_short_ = false, owes_long_ = false; // for a barrier, before anything but a nop
};

} // namespace tepui::freedreno
