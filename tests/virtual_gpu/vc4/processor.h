#pragma once

#include "virtual_gpu/vc4/frame.h"
#include "virtual_gpu/vc4/texture_unit.h"

namespace tepui::vc4 {

using LaneMask = uint16_t;
constexpr LaneMask kAllLanes = 0xffff;

// One thread of a QPU. Each kind of shader adds the peripherals that it may use.
class Processor {
public:
    Processor(const BoundShader& bound, const virtual_gpu::Memory& memory);
    virtual ~Processor() = default;

protected:
    // The registers start out poisoned, but for the payload.
    void run(const Vector& payload_a, const Vector& payload_b);

    // These fault.
    virtual Vector read_peripheral(Read source, File file);
    virtual void write_peripheral(Write target, File file, const Vector& value, LaneMask lanes);
    virtual Vector load_color();

    // It is r5 from the next instruction on.
    std::optional<Vector> next_r5_;

private:
    struct Flags {
        LaneMask zero, negative, carry;
    };
    struct Result {
        Vector value;
        LaneMask lanes = 0;
        uint32_t bits = ~0u;
    };

    void step(const Instruction& instr);
    void compute_results(const Instruction& instr, Result& sum, Result& product, Flags& flags);
    Vector read(const Instruction& instr, File file, uint32_t uniform);
    void write(uint32_t target, File file, const Result& result);
    uint32_t next_uniform();
    LaneMask lanes_of(Condition condition) const;
    bool is_taken(BranchCondition condition) const;
    void lose_accumulators();
    void check_scoreboard(const Instruction& instr);

    const BoundShader& bound_;
    TextureUnit textures_;
    std::array<std::array<Vector, kFileSize>, 2> files_;
    std::array<Vector, 6> accumulators_;
    Flags flags_{};
    uint32_t uniform_ = 0;
    bool has_tile_ = false, has_unlocked_ = false, has_switched_last_ = false;
};

} // namespace tepui::vc4
