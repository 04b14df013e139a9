#pragma once

#include "compiler/ir/shader.h"

#include <unordered_map>

namespace tepui::compiler {

// The bytes that one component takes in memory.
inline uint32_t component_bytes(const ir::Type& type) {
    return type.bit_size == 1 ? 4 : type.bit_size / 8;
}

struct Packed {
    const ir::Type* type; // with an explicit layout
    uint32_t size;
    uint32_t alignment;
};

// Each component is aligned to its own size, and there is no other padding.
Packed pack(const ir::Type* type);
// Makes room at the end of memory that has `size` bytes so far, and gives the offset.
uint32_t append(uint32_t& size, const Packed& packed);

// A shared variable with an explicit layout lies at the start of shared memory, over any others like it. The
// front end counts it in ShaderInfo::shared_size, and marks its accesses Coherent.
inline bool overlays_shared_memory(const ir::Variable& variable) {
    return variable.mode == ir::Mode::mem_shared && variable.type != variable.type->without_layout();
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
