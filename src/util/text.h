#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Text that a user or the kernel wrote.
namespace tepui {

constexpr std::string_view kBlanks = " \t\r\n";

// Whether they are equal but for the case of ASCII letters, whatever the program's locale is.
bool same_word(std::string_view left, std::string_view right);
// Without blanks at either end.
std::string_view trimmed(std::string_view text);
// The pieces that are not empty.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
// A decimal number, with nothing but blanks around it.
std::optional<uint64_t> parse_number(std::string_view text);

// Empty, with the cause in errno, if the file cannot be read or is larger than the limit.
std::optional<std::string> read_text_file(const std::string& path, size_t limit = size_t{1} << 20);

} // namespace tepui
