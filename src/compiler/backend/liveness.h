#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Which of a back end's variables hold a value at the same time. They are numbers, and need not be in SSA
// form.
namespace tepui::compiler::backend {

struct Access {
    uint32_t variable = 0;
    uint8_t lanes = 1; // a bit for each component
};

// It reads, and then writes. A write that may not happen is also a read.
struct Step {
    std::vector<Access> reads;
    std::vector<Access> writes;
};

struct FlowBlock {
    std::vector<Step> steps;
    std::vector<uint32_t> successors;
};

// For each block, the lanes of each variable that may be read after it.
std::vector<std::vector<uint8_t>> find_live_out(std::span<const FlowBlock> blocks, uint32_t variable_count);

// For each variable, those that it cannot share a register with, in order.
using Interference = std::vector<std::vector<uint32_t>>;
Interference find_interference(std::span<const FlowBlock> blocks, uint32_t variable_count);

} // namespace tepui::compiler::backend
