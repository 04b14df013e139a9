#pragma once

#include "drivers/amd/compiler/geometry_layout.h"
#include "drm/node.h"

namespace tepui::amd {

// A program's code for some state, in the GPU's memory, and the registers that run it.
struct Pipeline : RefCounted {
    struct Setting {
        uint32_t address, value;
    };

    Ref<drm::Buffer> code, scratch;
    std::vector<Setting> settings;
    PaClVsOutCntl outputs;
};

class Program final : public vulkan_tier::Program {
public:
    // Only a program with a geometry shader needs the ring. Throws CompileError.
    Program(drm::Node& node, hal::ProgramDesc desc, Ref<drm::Buffer> geometry_ring);

    // Null, with a message in the log, if it cannot be compiled. Throws std::bad_alloc.
    Ref<Pipeline> pipeline(const ShaderKey& key);
    std::vector<hal::Listing> listings() override { return list(linked); }

    uint32_t attributes = 0;     // a bit for each location that it reads
    uint32_t capture_routes = 0; // four bits for each stream: the buffers that it is captured to
    uint8_t color_outputs = 0;
    uint8_t viewport_count = 1;
    bool has_geometry_shader = false;
    hal::Topology emitted_topology = hal::Topology::Points;
    bool writes_point_size = false, writes_sample_mask = false;
    bool shades_samples = false, depends_on_flip = false;

private:
    Binary compile(ir::Stage stage, const ShaderKey& key) const;
    Ref<Pipeline> load_graphics(const ShaderKey& key);
    Ref<Pipeline> load_compute();

    const Ref<drm::Node> node_;
    const Ref<drm::Buffer> geometry_ring_;
    std::optional<GeometryLayout> geometry_layout_;
    std::mutex mutex_;
    gpu_base::VariantCache<AttributeKey, Binary> geometry_binaries_;
    gpu_base::VariantCache<VertexKey, Binary> vertex_binaries_;
    gpu_base::VariantCache<PixelKey, Binary> pixel_binaries_;
    gpu_base::VariantCache<ShaderKey, Ref<Pipeline>> pipelines_;
};

} // namespace tepui::amd
