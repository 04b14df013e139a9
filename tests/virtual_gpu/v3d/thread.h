#pragma once

#include "virtual_gpu/v3d/texture_unit.h"

namespace tepui::virtual_gpu::videocore6 {

// Sixteen invocations on a QPU. A stage adds what only it has; here, each of those is a fault.
class Thread {
public:
    Thread(Machine& machine, const Shader& shader);
    virtual ~Thread() = default;

    // Returns false if it has stopped at a barrier, after which it can be run again.
    bool run();

    std::array<Lanes, kRegisters> registers;
    Lanes coverage{}; // a bit for each sample; none for a lane that is idle, discarded or a helper

protected:
    struct Varying {
        Lanes scaled, constant;
    };

    virtual Lanes execute_for_stage(Opcode opcode, const Lanes& a, const Lanes& b);
    virtual Varying read_varying();
    virtual Lanes read_tile(std::optional<uint32_t> accesses);
    virtual void write_tile(std::optional<uint32_t> accesses, const Lanes& value);
    virtual void reach_barrier();
    virtual void finish() {}

    bool has_switched() const { return has_switched_; }
    bool is_past_last_switch() const { return is_past_last_switch_; }
    bool is_at_last_instruction() const { return next_ + 1 == code_.instructions.size(); }

    Machine& machine;
    bool waits_at_barrier = false;

private:
    struct Result {
        Lanes value;
        LaneMask lanes, tested;
    };

    void step(const Instruction& instruction);
    const Lanes& read(const Instruction& instruction, const Input& input, Lanes& temporary) const;
    void execute(const Instruction& instruction, const Operation& operation, Result& result);
    Lanes execute(Opcode opcode, const Lanes& a, const Lanes& b, LaneMask lanes);
    void update_flags(const FlagUse& flags, LaneMask tested);
    void write(Destination to, Pack pack, const Lanes& value, LaneMask lanes);
    void write_peripheral(Special to, const Lanes& value, LaneMask lanes);
    void receive_signals(const Instruction& instruction);
    void branch(const Branch& branch);
    void switch_threads();

    uint32_t next_word(uint32_t& address) const;
    LaneMask lanes_where(Condition condition) const;
    LaneMask covered_lanes() const;

    const Code& code_;
    const uint32_t index_;
    TextureUnit texture_unit_;
    std::array<Lanes, kAccumulators> accumulators_;
    std::optional<LaneMask> flag_a_, flag_b_;
    std::optional<Lanes> product_top_, arriving_in_r5_;
    uint32_t uniforms_, addressed_uniforms_ = kPoison;
    size_t next_ = 0, branch_target_ = 0;
    unsigned until_branch_ = 0, until_switch_ = 0; // in instructions; 0 for none
    uint64_t branches_taken_ = 0;
    bool has_switched_ = false, is_past_last_switch_;
};

} // namespace tepui::virtual_gpu::videocore6
