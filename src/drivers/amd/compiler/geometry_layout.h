#pragma once

#include "drivers/amd/compiler/compile.h"

namespace tepui::amd {

// How vertices reach a geometry shader, through shared memory, and leave it, through the ring. A group of
// primitives is never more than one wave.
struct GeometryLayout {
    // Throws CompileError if the output does not fit the ring.
    explicit GeometryLayout(const vulkan_tier::LinkedProgram& program);

    // Odd, which spreads the vertices over the banks of shared memory.
    uint32_t input_stride() const { return inputs.size() | 1; }
    // Of one invocation, in one stream.
    uint32_t stream_words() const { return output_words * output_vertices; }

    std::vector<compiler::IoUsage> inputs; // the words of a vertex that the geometry shader reads
    // Each stream has room for all outputs, in the order of ShaderUsage::outputs.
    uint32_t output_words = 0;
    uint32_t output_vertices = 0;
    uint32_t stream_count = 1;
};

} // namespace tepui::amd
