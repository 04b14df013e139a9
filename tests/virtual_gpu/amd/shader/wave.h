#pragma once

#include "drivers/amd/hardware/registers.h"
#include "util/bits.h"
#include "virtual_gpu/host/fault.h"
#include "virtual_gpu/host/memory.h"
#include "virtual_gpu/host/usage.h"

#include <array>
#include <optional>

namespace tepui::amd {

using virtual_gpu::fault;

constexpr unsigned kMaxLanes = 64;
using Lanes = std::array<uint32_t, kMaxLanes>;

// The numbers of operands.
constexpr unsigned kVcc = 106, kM0 = 124, kNull = 125, kExec = 126, kScalarCount = 128;
constexpr unsigned kLiteral = 255, kFirstVector = 256;

struct Export {
    unsigned target = 0;
    unsigned mask = 0;
    bool is_packed = false; // as four halves, in the first two values
    bool is_last = false;
    bool sets_valid_lanes = false;
    std::array<const Lanes*, 4> values{};
};

class Wave;

// The fixed function that has launched a wave. A stage refuses what it does not override.
class Stage {
public:
    virtual ~Stage() = default;
    virtual void take_export(const Wave&, const Export&) { fault("this stage cannot export"); }
    virtual void emit(const Wave&, unsigned /*stream*/, bool /*emits*/, bool /*cuts*/) {
        fault("this stage cannot emit vertices");
    }
    // Of the lane's primitive, by corner.
    virtual std::array<uint32_t, 3> input(unsigned /*lane*/, unsigned /*input*/,
                                          unsigned /*component*/) const {
        fault("this stage cannot interpolate");
    }
    virtual uint64_t border_colors() const = 0;
};

// What counts a load until s_waitcnt has waited for it. Scalar loads return in any order.
enum class Counter : uint8_t { None, Vector, Shared, Scalar };

class Wave {
public:
    enum class State : uint8_t { Running, AtBarrier, Ended };

    Wave(const virtual_gpu::Memory& job_memory, virtual_gpu::Usage& job_usage, Stage& launcher,
         unsigned lanes, const ShaderResources1& resources);

    // Poisons the registers, and enables the lanes.
    void start(uint64_t address, uint64_t enabled);

    uint64_t all_lanes() const { return low_bits(lane_count); }
    uint64_t exec() const { return mask(kExec); }
    // A lane mask takes one scalar register or two, by the wave's size.
    uint64_t mask(unsigned operand) const {
        return lane_count == kMaxLanes ? scalar64(operand) : scalar(operand);
    }
    void set_mask(unsigned number, uint64_t value);

    // Any operand that is not a vector.
    uint32_t scalar(unsigned operand, uint32_t literal = 0) const;
    uint64_t scalar64(unsigned operand, uint32_t literal = 0) const;
    void set_scalar(unsigned number, uint32_t value, Counter counter = Counter::None);
    void set_scalar64(unsigned number, uint64_t value);
    template <typename Record>
    Record descriptor(unsigned first) const {
        for (unsigned word = 0; word < Record::kBytes / sizeof(uint32_t); ++word)
            scalar(first + word);
        return usage.decode<Record>(&scalars_[first]);
    }

    const Lanes& vector(unsigned number) const;
    // For an instruction's result. One that loads is counted first.
    Lanes& target(unsigned number, Counter counter = Counter::None);

    void count(Counter counter) { ++issued_[static_cast<unsigned>(counter)]; }
    void wait(Counter counter, unsigned most_left);

    const virtual_gpu::Memory& memory;
    virtual_gpu::Usage& usage;
    Stage& stage;
    const unsigned lane_count;
    const bool flushes_denormals;
    std::span<uint8_t> shared; // the workgroup's
    State state = State::Ended;
    uint64_t next = 0; // the address of the next instruction
    bool scc = false;
    uint64_t scratch_base = 0;

private:
    struct Pending {
        Counter counter = Counter::None;
        uint32_t load = 0;
    };

    bool is_pending(Pending pending) const {
        return pending.load > finished_[static_cast<unsigned>(pending.counter)];
    }
    void mark(Pending& pending, Counter counter, char file, unsigned number);

    std::array<uint32_t, kScalarCount> scalars_;
    std::array<Pending, kScalarCount> pending_scalars_;
    std::vector<Lanes> vectors_;
    std::vector<Pending> pending_vectors_;
    std::array<uint32_t, 4> issued_{}, finished_{}; // by Counter
};

// The value of an operand from 240 to 248, which is a float of the instruction's size.
std::optional<double> inline_float(unsigned operand);

} // namespace tepui::amd
