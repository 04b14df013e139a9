#pragma once

#include "drivers/cpu/simd/function.h"

#include <optional>
#include <string>
#include <string_view>

namespace tepui::cpu::simd {

// The text form, which docs/simd.md describes. Values are numbered in order, so equal functions print alike.
std::string print(const Function& function);

// Reads and validates what `print` writes. On failure `error` says what is wrong.
std::optional<Function> parse(std::string_view text, std::string& error);

// The spellings of Type and of Load.
inline constexpr std::string_view kTypeLetters = "svm";
inline constexpr std::string_view kLoadNames[] = {"ordered", "constant", "invariant"};

} // namespace tepui::cpu::simd
