#include "util/text.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <memory>

namespace tepui {

bool same_word(std::string_view left, std::string_view right) {
    const auto lower = [](char letter) {
        return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
    };
    return std::ranges::equal(left, right, {}, lower, lower);
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
    return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        const std::string_view piece = text.substr(0, text.find_first_of(separators));
        text.remove_prefix(std::min(text.size(), piece.size() + 1));
        if (!piece.empty())
            pieces.push_back(piece);
    }
    return pieces;
}

std::optional<uint64_t> parse_number(std::string_view text) {
    text = trimmed(text);
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<std::string> read_text_file(const std::string& path, size_t limit) {
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
    if (!file)
        return std::nullopt;
    std::string text;
    char buffer[BUFSIZ];
    while (const size_t size = std::fread(buffer, 1, sizeof(buffer), file.get())) {
        if (text.append(buffer, size).size() > limit) {
            errno = EFBIG;
            return std::nullopt;
        }
    }
    return std::ferror(file.get()) ? std::nullopt : std::optional(std::move(text));
}

} // namespace tepui
