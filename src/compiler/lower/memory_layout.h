#pragma once

#include "compiler/ir/shader.h"

#include <unordered_map>

namespace tepui::compiler {

// The bytes that one component takes in memory.
inline uint32_t component_bytes(const ir::Type& type) {
    return type.bit_size == 1 ? 4 : type.bit_size / 8;
}

// Gives shared, constant and local variables their places as they are first asked for. It grows the sizes in
// the shader's info, and its constant data.
class MemoryLayout {
public:
    struct Place {
        const ir::Type* type = nullptr; // with an explicit layout
        uint32_t offset = 0;
    };

    explicit MemoryLayout(ir::Shader& shader) : shader_(shader) {}

    // A variable of any other mode has its own type, at offset 0.
    Place place(const ir::Variable& variable);

private:
    Place allocate(const ir::Variable& variable);

    ir::Shader& shader_;
    std::unordered_map<const ir::Variable*, Place> places_;
};

} // namespace tepui::compiler
