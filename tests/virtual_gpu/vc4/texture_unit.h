#pragma once

#include "drivers/vc4/tiling.h"
#include "virtual_gpu/host/memory.h"
#include "virtual_gpu/vc4/alu.h"
#include "virtual_gpu/vc4/shader.h"

#include <deque>

namespace tepui::vc4 {

using LookupWords = std::array<uint32_t, kMostLookupWrites>;

struct TextureSetup {
    explicit TextureSetup(const LookupWords& words);

    uint32_t width() const { return sampling.width ? sampling.width : kMaxTextureSize; }
    uint32_t height() const { return sampling.height ? sampling.height : kMaxTextureSize; }
    Surface level(uint32_t index) const {
        return Surface::texture_level(width(), height(), texel_size(base.type), index);
    }

    TextureBase base;
    TextureSampling sampling;
    TextureCube cube;
};

// One thread's view of the unit. Writing S starts a lookup; results come back in order.
class TextureUnit {
public:
    TextureUnit(const virtual_gpu::Memory& memory, bool is_threaded)
        : memory_(memory), is_threaded_(is_threaded) {}

    // Whether the write is an address, which takes no uniform.
    bool is_direct(Write target) const { return target == Write::TextureS && writes_ == 0; }
    void write(Write target, const Vector& value, uint32_t uniform);
    void switch_threads() { ready_ = results_.size(); }
    Vector load();
    bool is_idle() const { return slots_ == 0; }

private:
    struct Result {
        Vector texels;
        unsigned slots;
    };

    Vector sample(const Vector& s) const;

    const virtual_gpu::Memory& memory_;
    bool is_threaded_;
    std::optional<Vector> t_, r_, bias_;
    LookupWords words_{};
    unsigned writes_ = 0, slots_ = 0;
    std::deque<Result> results_;
    size_t ready_ = 0; // of the results, those that were asked for before the last thread switch
};

// From bits 15 down to 0, the channels of a 16-bit texel, as bytes from the lowest up. A missing one is 255.
uint32_t widen_texel(uint32_t texel, std::array<unsigned, 4> widths);

} // namespace tepui::vc4
