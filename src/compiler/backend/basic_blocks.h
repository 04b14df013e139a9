#pragma once

#include "compiler/ir/shader.h"

#include <optional>

// A lowered shader as straight code and branches, for processors in which each invocation has its own path.
namespace tepui::compiler::backend {

struct PhiCopy {
    const ir::Phi* phi;
    ir::Value value;
};

// How a block ends, if not by going on to the next.
struct Branch {
    uint32_t target = 0;
    ir::Value condition = nullptr; // null for always
    bool inverted = false;
};

struct BasicBlock {
    std::vector<ir::Instr*> instrs; // no constructs, jumps or discards
    std::vector<PhiCopy> copies;    // all at once, after them; never before a conditional branch
    std::optional<Branch> branch;
};

// The target of terminate and demote.
constexpr uint32_t kDiscardBlock = ~0u;

// The shader ends with its last block. A value's block comes before those that use it.
std::vector<BasicBlock> split_into_blocks(const ir::Shader& shader);

// The blocks that can run next.
std::vector<uint32_t> successors(std::span<const BasicBlock> blocks, uint32_t index);

} // namespace tepui::compiler::backend
