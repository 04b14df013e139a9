#pragma once

#include "virtual_gpu/freedreno/shader/stage.h"

namespace tepui::virtual_gpu::adreno {

// A word for each lane. A half is widened, as its kind says.
using Lanes = std::array<uint32_t, kWaveLanes>;
using LaneMask = uint64_t;

// Where a fragment shader's varyings come from.
class VaryingSource {
public:
    virtual uint32_t interpolate(unsigned lane, uint32_t word, float i, float j) const = 0;
    virtual uint32_t flat(unsigned lane, uint32_t word) const = 0;

protected:
    ~VaryingSource() = default;
};

// Lanes that run one shader in step. When a branch parts them, those at the lower address go first.
class Wave {
public:
    explicit Wave(Stage& stage) : stage_(stage), registers_(kNullRegister + 4) {}

    // Poisons the registers. Fragments come four to a quad.
    void start(unsigned lanes, LaneMask helpers = 0);
    // Returns false at a barrier, after which it can go on.
    bool run();

    // For inputs and outputs. kNoRegister takes any value.
    void set(uint32_t number, unsigned lane, uint32_t value, bool is_half = false);
    uint32_t get(uint32_t number, unsigned lane, bool is_half = false) const;
    // Neither helpers nor killed.
    LaneMask live() const { return ~helpers_; }
    // What the hardware looks up before the first instruction.
    void prefetch(const Prefetch& lookup, const Handle& texture, const Handle& sampler, const Lanes& s,
                  const Lanes& t);

    const VaryingSource* varyings = nullptr;
    std::span<uint8_t> shared_memory;

private:
    struct Parked {
        uint32_t next;
        LaneMask lanes;
    };
    struct Place;
    using Texels = std::array<Lanes, 4>;

    LaneMask enabled() const { return active_ & predicate_; }
    LaneMask flag(const Operand& source) const;
    void park(uint32_t next, LaneMask lanes);
    void branch(uint32_t target, LaneMask taken);
    void control(const Instruction& instruction);

    // Returns the register itself, or the spare.
    const Lanes& fetch(const Operand& source, uint32_t step, NumberKind kind, Lanes& spare) const;
    uint32_t widen(uint32_t half, NumberKind kind) const;
    uint32_t narrow(uint32_t value, NumberKind kind) const;
    void store(const Operand& target, uint32_t step, NumberKind kind, const Lanes& values, LaneMask lanes);
    uint32_t word(const Operand& source, uint32_t index, unsigned lane,
                  NumberKind kind = NumberKind::Bits) const;

    void move(const Instruction& instruction);
    void compute(const Instruction& instruction);
    void interpolate(const Instruction& instruction, uint32_t step, Lanes& result);

    void look_up(const Instruction& instruction);
    void find_slopes(const Instruction& instruction, Texels& results) const;
    Image& texture_of(const Instruction& instruction, unsigned lane);
    Place place_of(const Instruction& instruction, const Image& image, unsigned lane) const;
    float lod_of(const Instruction& instruction, const Image& image, unsigned lane) const;
    Rgba sample(const Instruction& instruction, Image& image, unsigned lane) const;
    Rgba fetch_texel(const Instruction& instruction, const Image& image, unsigned lane) const;
    void store_texels(const Operand& target, uint32_t mask, NumberKind kind, const Texels& texels,
                      LaneMask lanes);

    void access_memory(const Instruction& instruction);
    std::span<uint8_t> memory_at(const Instruction& instruction, unsigned lane, size_t size);
    void access_resource(const Instruction& instruction);
    void access_image(const Instruction& instruction, Image& image, unsigned lane, Texels& results);
    void load_uniforms(const Instruction& instruction, const Handle& buffer, unsigned lane, Texels& results);

    Stage& stage_;
    std::vector<Lanes> registers_;
    std::vector<uint8_t> private_memory_;
    std::vector<Parked> parked_; // the lowest address last
    unsigned lanes_ = 0;
    uint32_t next_ = 0;
    uint64_t steps_ = 0;
    LaneMask active_ = 0, helpers_ = 0, predicate_ = 0, condition_ = 0;
    bool is_predicated_ = false, has_ended_inputs_ = false;
};

} // namespace tepui::virtual_gpu::adreno
