#pragma once

#include <algorithm>
#include <string_view>

namespace tepui::glsl {

// Removes and returns the first word of a table's text. Spaces, commas and parentheses separate words.
inline std::string_view take_word(std::string_view& text) {
    const auto is_separator = [](char c) { return c == ' ' || c == ',' || c == '(' || c == ')'; };
    const auto word_end = std::find_if(text.begin(), text.end(), is_separator);
    const std::string_view word(text.begin(), word_end);
    text = {std::find_if_not(word_end, text.end(), is_separator), text.end()};
    return word;
}

} // namespace tepui::glsl
