#pragma once

#include "drivers/freedreno/hardware/instruction.h"
#include "virtual_gpu/host/usage.h"

#include <unordered_map>

namespace tepui::virtual_gpu::adreno {

using namespace freedreno;

// Code that is decoded, and keeps the rules on delays and waits along every path.
struct Program {
    std::vector<Instruction> instructions;
    uint32_t registers = 0; // in fours
    uint32_t constants = 0; // in fours, without the shared ones
    bool needs_helpers = false;
};

class Programs {
public:
    explicit Programs(Usage& usage) : usage_(usage) {}

    const Program& get(std::span<const uint8_t> code);

private:
    Program decode_program(std::span<const uint8_t> code);

    Usage& usage_;
    std::unordered_map<std::string, Program> known_;
};

} // namespace tepui::virtual_gpu::adreno
