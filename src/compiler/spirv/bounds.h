#pragma once

#include <cstdint>

// What the front end refuses to go past, so that no module exhausts time, memory or the stack.
namespace tepui::spirv {

constexpr uint32_t kMaxWords = 1 << 24;
constexpr uint32_t kMaxIdBound = (1 << 22) - 1;
constexpr uint32_t kMaxTypeDepth = 64;
// Of selections, loops and calls together.
constexpr uint32_t kMaxNesting = 128;
// In one constant, or in one variable that is not a buffer.
constexpr uint32_t kMaxScalars = 1 << 20;
// The words translated, counting a function at each call, and the scalars of all constants.
constexpr uint32_t kMaxExpansion = 1 << 22;

} // namespace tepui::spirv
