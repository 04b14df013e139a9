#pragma once

#include "virtual_gpu/freedreno/shader/image.h"

namespace tepui::virtual_gpu::adreno {

// Which descriptor an instruction names.
struct Handle {
    bool is_bindless = false;
    uint32_t base = 0, index = 0;
};

// A shader as the registers set it up for one draw or dispatch.
class Stage {
public:
    Stage(Engine& owner, ShaderStage which);

    // A texture without a sampler can only be fetched from.
    Image& texture(const Handle& image, const std::optional<Handle>& sampler);
    Image& storage(const Handle& image, bool writes);
    std::span<const uint8_t> uniform_buffer(const Handle& buffer);

    Engine& engine;
    const StageRegisters& registers;
    const Program& program;
    const std::span<uint32_t> constants;
    WaveControl control;
    uint32_t private_bytes = 0;
    bool converts_half_constants = false, halves_stay_finite = false;
    bool has_run_preamble = false;

private:
    uint64_t bindless_address(const Handle& handle, bool is_enabled) const;
    void check_private_memory();

    StageMemory& memory_;
    const StageResources resources_;
    std::map<std::pair<uint64_t, uint64_t>, Image> images_; // by the descriptors' addresses
};

} // namespace tepui::virtual_gpu::adreno
