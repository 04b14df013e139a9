// Instructions that move values between lanes and registers, or to and from the fixed functions.

#include "virtual_gpu/amd/shader/instruction.h"

#include <cmath>

namespace tepui::amd {

namespace {

struct LaneMove {
    uint32_t opcode;
    const char* name;
    void (*run)(Wave&, const Vop3&, uint32_t literal);
};

Lanes source(const Wave& wave, unsigned operand, uint32_t literal) {
    if (operand >= kFirstVector)
        return wave.vector(operand - kFirstVector);
    Lanes lanes;
    lanes.fill(wave.scalar(operand, literal));
    return lanes;
}

void move(Wave& wave, unsigned to, const Lanes& values) {
    for (unsigned lane : SetBits(wave.exec()))
        wave.target(to)[lane] = values[lane];
}

// Each lane of a row of 16 chooses one of that row, or of the next.
template <unsigned kRowChange>
void permute_rows(Wave& wave, const Vop3& fields, uint32_t literal) {
    const Lanes values = source(wave, fields.a, literal);
    const uint64_t choices = join(wave.scalar(fields.b, literal), wave.scalar(fields.c, literal));
    const bool reads_inactive = fields.high_halves & 1, writes_zeros = fields.high_halves & 2;
    for (unsigned lane : SetBits(wave.exec())) {
        const unsigned from = ((lane & ~15u) ^ kRowChange) | (choices >> lane % 16 * 4 & 15);
        if (const bool exists = reads_inactive || wave.exec() >> from & 1; exists || writes_zeros)
            wave.target(fields.to)[lane] = exists ? values[from] : 0;
    }
}

constexpr LaneMove kLaneMoves[] = {
    {0x180, "v_nop", [](Wave&, const Vop3&, uint32_t) {}},
    {0x182, "v_readfirstlane_b32",
     [](Wave& wave, const Vop3& fields, uint32_t literal) {
         wave.set_scalar(fields.to,
                         source(wave, fields.a, literal)[std::countr_zero(wave.exec()) % kMaxLanes]);
     }},
    {0x1c2, "v_movreld_b32",
     [](Wave& wave, const Vop3& fields, uint32_t literal) {
         move(wave, fields.to + wave.scalar(kM0), source(wave, fields.a, literal));
     }},
    {0x1c3, "v_movrels_b32",
     [](Wave& wave, const Vop3& fields, uint32_t literal) {
         move(wave, fields.to, source(wave, fields.a + wave.scalar(kM0), literal));
     }},
    {0x1e5, "v_swap_b32",
     [](Wave& wave, const Vop3& fields, uint32_t literal) {
         const Lanes old = wave.vector(fields.to);
         move(wave, fields.to, source(wave, fields.a, literal));
         move(wave, fields.a - kFirstVector, old);
     }},
    {0x360, "v_readlane_b32",
     [](Wave& wave, const Vop3& fields, uint32_t literal) {
         wave.set_scalar(fields.to,
                         source(wave, fields.a, literal)[wave.scalar(fields.b, literal) % wave.lane_count]);
     }},
    {0x361, "v_writelane_b32",
     [](Wave& wave, const Vop3& fields, uint32_t literal) {
         wave.target(fields.to)[wave.scalar(fields.b, literal) % wave.lane_count] =
             wave.scalar(fields.a, literal);
     }},
    {0x377, "v_permlane16_b32", permute_rows<0>},
    {0x378, "v_permlanex16_b32", permute_rows<16>},
};

// The first two operations each add a corner's share; the third reads a corner's difference, or the first
// corner.
enum Interpolation : uint32_t { FirstWeight, SecondWeight, Move };

void interpolate(Wave& wave, const Vintrp& fields) {
    if (wave.scalar(kM0) == virtual_gpu::kPoison)
        fault("m0 does not hold the wave's primitives");
    const Lanes* weights = fields.op == Move ? nullptr : &wave.vector(fields.a);
    Lanes& target = wave.target(fields.to);
    std::array<uint32_t, 3> bits{};
    unsigned quad = kMaxLanes;
    for (unsigned lane : SetBits(wave.exec())) {
        if (std::exchange(quad, lane / 4) != lane / 4)
            bits = wave.stage.input(lane, fields.input, fields.component);
        const auto corners = std::bit_cast<std::array<float, 3>>(bits);
        const auto difference = [&](unsigned index) {
            return bits[index + 1] == bits[0] ? 0 : corners[index + 1] - corners[0];
        };
        if (fields.op == Move) {
            target[lane] = fields.a < 2 ? std::bit_cast<uint32_t>(difference(fields.a)) : bits[0];
            continue;
        }
        const float start = fields.op == FirstWeight ? corners[0] : std::bit_cast<float>(target[lane]);
        target[lane] = std::bit_cast<uint32_t>(
            std::fma(difference(fields.op), std::bit_cast<float>((*weights)[lane]), start));
    }
}

} // namespace

Decoded decode_lane_move(const Vop3& fields, uint32_t words, uint32_t literal) {
    const LaneMove* found = std::ranges::find(kLaneMoves, fields.op, &LaneMove::opcode);
    if (found == std::end(kLaneMoves))
        return {};
    return instruction(found->name, words, [=](Wave& wave) { found->run(wave, fields, literal); });
}

Decoded decode(const Vintrp& fields, const Words&) {
    constexpr const char* kNames[] = {"v_interp_p1_f32", "v_interp_p2_f32", "v_interp_mov_f32"};
    if (fields.op > Move)
        fault("Vintrp has the unknown opcode %u", fields.op);
    return instruction(kNames[fields.op], 1, [=](Wave& wave) { interpolate(wave, fields); });
}

Decoded decode(const Exp& fields, const Words&) {
    return instruction("exp", 2, [=](Wave& wave) {
        Export data{fields.target, fields.mask, fields.packed, fields.done, fields.valid_mask};
        for (unsigned component : SetBits(fields.mask)) {
            const unsigned index = fields.packed ? component / 2 : component;
            data.values[index] = &wave.vector(static_cast<uint8_t>(fields.sources >> 8 * index));
        }
        wave.stage.take_export(wave, data);
    });
}

} // namespace tepui::amd
