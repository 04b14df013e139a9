#pragma once

#include "virtual_gpu/amd/shader/wave.h"

namespace tepui::amd {

// vector.def explains these two.
enum class Type : uint8_t { N, M, W, Z, H, U, I, F, L, S, D };
enum class Form : uint8_t { Plain, Accumulates, TakesLiteral, Carries, Compares, Classifies };

constexpr unsigned bit_size(Type type) {
    return type >= Type::L ? 64 : type >= Type::U || type <= Type::M ? 32 : 16;
}

// A value for each lane. Only those of 64 bits use the high words.
struct Values {
    const uint32_t* low = nullptr;
    const uint32_t* high = nullptr;
};

struct Computation {
    std::array<Values, 3> sources;
    unsigned lane_count;
    bool clamps;
    bool flushes_denormals;
    float scale;
    Lanes low, high;
    uint64_t carries;
};

struct VectorOperation {
    uint32_t opcode;
    const char* name;
    Type result;
    std::array<Type, 3> sources;
    Form form;
    void (*compute)(Computation&);
};

const VectorOperation& find_vector_operation(uint32_t opcode);

} // namespace tepui::amd
