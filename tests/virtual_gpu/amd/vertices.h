#pragma once

#include "util/function_ref.h"
#include "virtual_gpu/amd/engine.h"
#include "virtual_gpu/core/assembly.h"

namespace tepui::amd {

using Vector = std::array<uint32_t, 4>;

// What the hardware's vertex stage has exported.
struct Vertex {
    std::array<Vector, 4> positions;
    std::vector<Vector> parameters;
};

// Lists of indices into `ids`, which are the values that the vertex stage starts with.
struct Primitives {
    std::vector<uint32_t> ids;
    std::vector<virtual_gpu::Corners> corners;
    std::vector<bool> starts_strip;
    std::vector<uint32_t> numbers; // of the primitive of each id, if the vertex stage is told

    void add(hal::Topology topology, std::span<const uint32_t> strip);
};

class GraphicsStage : public Stage {
public:
    explicit GraphicsStage(Engine& engine) : engine_(engine) {}
    uint64_t border_colors() const final {
        return engine_.shifted_address(reg::kTaBcBaseAddr[0], reg::kTaBcBaseAddr[1]);
    }

protected:
    Engine& engine_;
};

// The last stage before rasterisation: a vertex shader, or one that copies a geometry shader's output.
class VertexStage final : public GraphicsStage {
public:
    explicit VertexStage(Engine& engine);

    std::vector<Vertex> shade(const Primitives& primitives, uint32_t instance, unsigned stream);
    // Runs the shader again for each vertex of each primitive, to write the stream's buffers.
    void capture(const Primitives& primitives, uint32_t instance, unsigned stream);

private:
    void run(std::span<const uint32_t> ids, uint32_t instance, const CaptureConfig& capture,
             std::span<const uint32_t> numbers = {});
    void take_export(const Wave& wave, const Export& data) override;

    const VertexResources2 resources_;
    Wave wave_;
    std::span<Vertex> shading_;
    bool has_position_ = false;
};

// Runs a vertex shader and a geometry shader as one, for up to a wave of primitives at a time, and gives what
// each wave has emitted to each stream.
void run_geometry_shader(Engine& engine, const std::vector<std::vector<uint32_t>>& primitives,
                         uint32_t instance, FunctionRef<void(const Primitives&, unsigned stream)> take);

} // namespace tepui::amd
