#pragma once

#include "drivers/gles2_tier/renderer.h"
#include "drivers/gpu_base/variant_cache.h"
#include "drivers/lima/shaders.h"

namespace tepui::lima {

// Code, and its copy in the GPU's memory.
struct FragmentBinary {
    FragmentCode code;
    gpu_base::Slice memory;
};

// Throws std::bad_alloc.
FragmentBinary load(drm::Node& node, FragmentCode code);

// Copying needs none.
inline bool has_logic_op(const gles2_tier::State& state) {
    return state.logic_op.value_or(hal::LogicOp::Copy) != hal::LogicOp::Copy && state.blend.write_mask;
}

class Program final : public gles2_tier::Program {
public:
    // Throws Unsupported.
    Program(drm::Node& node, hal::ProgramDesc desc);

    std::vector<hal::Listing> listings() override { return shaders_.listings(); }

    const VertexCode& vertex() const { return shaders_.vertex; }
    const gpu_base::Slice& vertex_memory() const { return vertex_memory_; }
    // It lasts until the next call. Nothing, if what the state adds does not fit.
    const std::optional<FragmentBinary>& fragment(const gles2_tier::State& state);

private:
    const Ref<drm::Node> node_;
    const Shaders shaders_;
    const gpu_base::Slice vertex_memory_;
    gpu_base::VariantCache<FragmentKey, std::optional<FragmentBinary>> variants_;
};

} // namespace tepui::lima
