#pragma once

#include "drivers/cpu/simd/function.h"

namespace tepui::cpu::simd {

// The argument of the tests' routines.
struct TestMemory {
    static constexpr unsigned kWords = 1024;

    // Never written.
    std::array<uint32_t, kWords> input;
    std::array<uint32_t, kWords> output;
    uint64_t calls;

    // Random bits, small integers, ordinary floats and the edge cases of each.
    explicit TestMemory(uint32_t seed);
    bool operator==(const TestMemory&) const = default;
};

// Applies an operation of ops.def.
Value apply(Builder& b, Op op, const std::array<Value, 3>& operands);
// Also makes all NaNs of float arithmetic alike, because which one comes out depends on the operands' order.
Value apply_with_one_nan(Builder& b, Op op, const std::array<Value, 3>& operands);

// The operations of ops.def come first.
constexpr unsigned kPlainOpCount = static_cast<unsigned>(Op::constant);

// Builds a routine on a TestMemory, of about `statements` operations, with many live values of each type,
// nested loops with early exits, cold blocks and calls. A seed gives the same program however it is folded.
void build_random_program(Builder& b, uint32_t seed, unsigned statements);

} // namespace tepui::cpu::simd
