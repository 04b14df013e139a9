#pragma once

#include "drivers/vc4/qpu.h"
#include "virtual_gpu/host/usage.h"

#include <array>
#include <vector>

namespace tepui::vc4 {

constexpr unsigned kMostLookupWrites = 4;

// Where a texture lookup's parameters are in the stream of uniforms.
struct Lookup {
    // It reads memory: parameter 0 is the base, and 1 the highest offset.
    bool is_direct = false;
    std::array<std::optional<uint32_t>, kMostLookupWrites> parameters;
};

// What the kernel knows of a shader that it has accepted.
struct Shader {
    std::vector<Instruction> code;
    uint32_t uniform_count = 0;
    std::vector<Lookup> lookups;
    std::vector<uint32_t> address_uniforms; // that the kernel sets to the start of the stream
    bool is_threaded = false;
};

// Applies the kernel's rules.
Shader validate_shader(std::span<const uint64_t> words, virtual_gpu::Usage& usage);

// Applies the hardware's rules on sequences of instructions, which nothing enforces on silicon.
void check_hazards(const Shader& shader);

inline size_t branch_target(size_t index, const Instruction& branch) {
    return index + 1 + kBranchDelay + branch.branch.offset / static_cast<int32_t>(sizeof(uint64_t));
}

} // namespace tepui::vc4
