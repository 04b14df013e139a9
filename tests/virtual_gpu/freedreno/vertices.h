#pragma once

#include "virtual_gpu/freedreno/shader/wave.h"

namespace tepui::virtual_gpu::adreno {

// The words of a shaded vertex.
using Vertex = std::span<const uint32_t>;

// Fetches attributes, runs the vertex shader, and packs its outputs.
class VertexShader {
public:
    explicit VertexShader(Engine& engine);

    // One vertex after another. The indices count from the first vertex.
    std::vector<uint32_t> run(std::span<const uint32_t> indices, uint32_t instance);

    const VertexPacking packing;

private:
    struct Input {
        Attribute attribute;
        AttributeTarget target;
        TexelFormat format;
        uint64_t address;
        uint32_t bytes, stride, divisor;
    };
    struct Output {
        uint32_t source, place;
    };

    Rgba fetch(const Input& input, uint32_t vertex, uint32_t instance) const;

    Engine& engine_;
    Stage stage_;
    Wave wave_;
    std::vector<Input> inputs_;
    std::vector<Output> outputs_;
};

// Appends a primitive to the buffers of transform feedback, if that is on and it fits.
void capture(Engine& engine, std::span<const Vertex> vertices);

} // namespace tepui::virtual_gpu::adreno
