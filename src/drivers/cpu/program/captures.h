#pragma once

#include "drivers/cpu/geometry/vertex_format.h"

namespace tepui::cpu {

// Stores each output that Shader::captures names once more, at kCapturedLocations. Call it before linking.
void store_captured_outputs(ir::Shader& shader);

// How the captured part of a vertex goes into each buffer.
struct CapturePlan {
    struct Copy {
        uint32_t from;
        uint32_t to;
        uint32_t bytes;
    };
    struct Buffer {
        uint32_t stride = 0; // 0 if the program does not use it
        uint8_t stream = 0;
        std::vector<Copy> copies;
    };

    CapturePlan() = default;
    CapturePlan(const ir::Shader& shader, const compiler::ShaderUsage& usage, const VertexFormat& format);

    std::array<Buffer, hal::kMaxCaptureBuffers> buffers;
};

} // namespace tepui::cpu
