#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tepui::linker {

// Takes a final "[N]" off a name that the application gives. N is decimal, with no sign, space or leading
// zero.
inline std::optional<uint32_t> take_subscript(std::string_view& name) {
    const size_t open = name.rfind('[');
    if (open == name.npos || !name.ends_with(']'))
        return {};
    const std::string_view digits = name.substr(open + 1, name.size() - open - 2);
    uint32_t index = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
    if (error != std::errc() || end != digits.end() || (digits.size() > 1 && digits[0] == '0'))
        return {};
    name = name.substr(0, open);
    return index;
}

constexpr std::string_view kNextBuffer = "gl_NextBuffer";

// The N of "gl_SkipComponentsN", or 0 for any other name.
inline uint32_t skipped_components(std::string_view name) {
    constexpr std::string_view kPrefix = "gl_SkipComponents";
    const bool matches = name.starts_with(kPrefix) && name.size() == kPrefix.size() + 1;
    return matches && name.back() >= '1' && name.back() <= '4' ? name.back() - '0' : 0;
}

} // namespace tepui::linker
