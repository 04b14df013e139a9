#pragma once

#include "virtual_gpu/amd/shader/instruction.h"

#include <unordered_map>

namespace tepui::amd {

// The shaders that have run, decoded, by address.
class Programs {
public:
    // Until the wave ends, or reaches a barrier.
    void run(Wave& wave, uint64_t entry);
    // Waves of one workgroup, which have been started.
    void run_together(std::span<Wave> waves);

private:
    struct Program {
        std::vector<uint32_t> code;
        std::vector<Decoded> instructions; // by word
    };

    Program& find(const Wave& wave, uint64_t address);

    std::unordered_map<uint64_t, Program> programs_;
};

} // namespace tepui::amd
