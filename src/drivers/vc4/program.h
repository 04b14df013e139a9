#pragma once

#include "drivers/gles2_tier/renderer.h"
#include "drivers/gpu_base/variant_cache.h"
#include "drivers/vc4/compiler/compile.h"

namespace tepui::vc4 {

// Code that the kernel has checked and holds. Without a buffer it could not be compiled, and draws nothing.
struct Variant {
    Binary binary;
    Ref<drm::Buffer> buffer;
};

struct VertexVariants {
    Variant vertex, coordinate;
};

class Program final : public gles2_tier::Program {
public:
    // Throws CompileError.
    Program(drm::Node& node, hal::ProgramDesc desc);

    std::vector<hal::Listing> listings() override { return list(linked); }

    // Each lasts until its next call. They throw std::bad_alloc.
    const VertexVariants& vertex_for(const gles2_tier::State& state, const gles2_tier::Geometry& geometry);
    const Variant& fragment_for(const gles2_tier::State& state, hal::Topology topology, Format color);

    bool writes_point_size(const gles2_tier::State& state, hal::Topology topology) const;

    const LinkedProgram linked;
    uint32_t flat_varyings = 0;
    bool writes_depth = false;

private:
    Variant load(FunctionRef<Binary()> compile);

    const Ref<drm::Node> node_;
    gpu_base::VariantCache<VertexKey, VertexVariants> vertex_variants_;
    gpu_base::VariantCache<FragmentKey, Variant> fragment_variants_;
};

} // namespace tepui::vc4
