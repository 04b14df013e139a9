#pragma once

#include "drivers/lima/hardware.h"
#include "drivers/lima/instructions_table.h"
#include "util/function_ref.h"
#include "virtual_gpu/host/usage.h"

#include <array>
#include <vector>

namespace tepui::virtual_gpu::mali {

using namespace lima;

using Vector = std::array<float, 4>;

struct VertexProgram {
    std::vector<VertexInstruction> code;
    uint32_t last_attribute_read = 0;
    std::vector<Vector> uniforms;
};

std::vector<VertexInstruction> decode_vertex_code(std::span<const uint8_t> bytes, Usage& usage);

// Runs one vertex. Outputs that it does not store keep their values.
void run_vertex(const VertexProgram& program, FunctionRef<Vector(uint32_t)> read_attribute,
                std::span<Vector> outputs);

} // namespace tepui::virtual_gpu::mali
