#pragma once

#include "drivers/lima/compiler/compile.h"

// The vertex processor's back end. A result can be read from its unit for two instructions, and from a
// register from the third on. So each result is stored as it is made, and the store is dropped if nothing
// loads it.
namespace tepui::lima::vertex {

enum class Opcode : uint8_t {
    Add,
    Floor,
    Sign,
    GreaterEqual,
    Less,
    Min,
    Max,
    Multiply,
    Move,
    Select, // the second source if the first is not zero, and else the third
    Reciprocal,
    InverseRoot,
    Exp2,
    Log2,
    Branch, // if the source is not zero
};

constexpr bool is_function(Opcode op) {
    return op >= Opcode::Reciprocal && op <= Opcode::Log2;
}

// Attributes and outputs are numbered by scalar. A variable holds a value from one block to another.
struct Source {
    enum Kind : uint8_t { Uniform, Attribute, Variable, Result };

    Kind kind = Uniform;
    uint32_t index = 0; // of a Result, its operation's in the block
    Word word;
    bool negate = false; // only up to Opcode::Move
};

struct Target {
    enum Kind : uint8_t { Temporary, Variable, Output };

    Kind kind = Temporary;
    uint32_t index = 0;
};

struct Operation {
    Opcode op = Opcode::Move;
    std::vector<Source> sources;
    Target target; // nothing reads an operation that writes an output
};

struct Block {
    std::vector<Operation> operations; // a branch is last
    uint32_t branch_target = 0;
    std::vector<uint32_t> successors;
};

struct Program {
    std::vector<Block> blocks;
    uint32_t variable_count = 0;
};

// Each fills in its part of the code.
Program select_operations(const ir::Shader& shader, VertexCode& code);
void schedule(const Program& program, VertexCode& code);

} // namespace tepui::lima::vertex
