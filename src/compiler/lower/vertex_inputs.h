#pragma once

#include "compiler/ir/shader.h"

namespace tepui::compiler {

// After lower_vertex_inputs, a geometry shader's load_input has this times the vertex added to its location.
constexpr uint32_t kLocationsPerVertex = 256;

constexpr unsigned vertices_in(ir::Primitive primitive) {
    constexpr unsigned kCounts[] = {1, 2, 4, 3, 6};
    return kCounts[static_cast<size_t>(primitive)];
}

} // namespace tepui::compiler
