#pragma once

#include "drivers/lima/compiler/uniforms.h"
#include "drivers/lima/instructions_table.h"

namespace tepui::lima::vertex {

// What a unit's source reads. A uniform gets its lane when the instruction is encoded.
struct Input {
    VertexSource source = VertexSource::Idle;
    Word word;
    bool negate = false;
};

// A vector that is loaded or stored: a register, or else an attribute or an output.
struct Vector {
    uint32_t index = 0;
    bool is_register = true;

    bool operator==(const Vector&) const = default;
};

// An instruction that is being filled.
struct Bundle {
    static constexpr unsigned kUnitCount = 7;

    std::array<std::array<Input, 2>, kUnitCount> inputs; // by VertexUnit
    uint8_t busy_units = 0;
    std::optional<VertexAddOp> add_op;
    VertexMultiplyOp multiply_op = VertexMultiplyOp::Multiply;
    VertexComplexOp complex_op = VertexComplexOp::Idle;
    VertexPassOp pass_op = VertexPassOp::Move;
    WordSet uniforms;
    std::array<std::optional<Vector>, 2> ports;
    std::array<std::optional<Vector>, 2> store_vectors; // for x and y, and for z and w
    std::array<VertexUnit, 4> stores{VertexUnit::None, VertexUnit::None, VertexUnit::None, VertexUnit::None};

    bool is_busy(VertexUnit unit) const { return busy_units >> static_cast<unsigned>(unit) & 1; }
    // Each says whether there was room.
    bool claim(VertexUnit unit, const Input& first, const Input& second = {});
    bool can_store(const Vector& vector, unsigned lane) const;
};

VertexInstruction encode(const Bundle& bundle, UniformTable& uniforms);

} // namespace tepui::lima::vertex
