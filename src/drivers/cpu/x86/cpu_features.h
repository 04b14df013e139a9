#pragma once

#include <string>

namespace tepui::cpu::x86 {

// What this CPU and its operating system lack for code of 8 or 16 lanes, as a list; empty if nothing.
std::string missing_features(unsigned lanes);

} // namespace tepui::cpu::x86
