#pragma once

#include "virtual_gpu/lima/fragment_code.h"
#include "virtual_gpu/lima/texture_unit.h"

namespace tepui::virtual_gpu::mali {

// One pixel's run of a shader.
struct Thread {
    std::array<Rgba, 16> registers; // and latches
    bool is_discarded = false;
    const FragmentInstruction* instruction = nullptr; // null once it has ended
    std::vector<Rgba> stack;
};

float round_to_half(float value);

// Runs the shader of one draw.
class FragmentProcessor {
public:
    FragmentProcessor(const JobContext& job, FragmentCode& code, const RenderState& state,
                      const FragmentFrame& frame);

    // The places of the next primitive's vertices among the draw's.
    void set_primitive(std::span<const uint32_t> vertices);
    const std::array<Thread, 4>& shade(const Quad& quad);

private:
    using Pixels = unsigned; // a bit for each

    const Rgba& varying_at(uint32_t index, unsigned corner);
    Rgba interpolate(const LoadVarying& load, unsigned pixel);
    Rgba load_varying(const FragmentInstruction& in, unsigned pixel);
    void sample(const SampleTexture& sample, const std::array<TexCoord, 4>& coords, Pixels pixels);
    void run_loads(const FragmentInstruction& in, Pixels pixels);
    void run_arithmetic(const FragmentInstruction& in, Pixels pixels);
    Rgba load_uniform(const LoadUniform& load, Thread& thread) const;
    void advance(const FragmentInstruction& in, Thread& thread);

    const JobContext& job_;
    FragmentCode& code_;
    const RenderState& state_;
    const float height_;
    const FragmentInstruction& first_;
    std::array<std::optional<BoundTexture>, kMaxTextures> textures_;
    std::vector<uint32_t> vertices_;
    std::array<std::optional<std::array<Rgba, 3>>, kMaxVaryings> varyings_; // at each corner
    const Quad* quad_ = nullptr;
    std::array<Thread, 4> threads_;
};

} // namespace tepui::virtual_gpu::mali
