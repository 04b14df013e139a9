#pragma once

#include "util/function_ref.h"

#include <cstdint>
#include <string>

namespace tepui::linker {

// Stops at a broken rule.
[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char* format, ...);

// "the vertex shader uses 17 samplers, and the limit is 16".
void check_limit(const std::string& user, uint64_t count, const char* what, uint64_t limit);

// Runs steps that may fail(). Returns false if they did, with the cause added to `log`.
bool attempt(FunctionRef<void()> steps, std::string& log);

} // namespace tepui::linker
