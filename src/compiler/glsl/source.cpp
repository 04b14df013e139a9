#include "compiler/glsl/source.h"

#include "compiler/glsl/input_limits.h"
#include "util/log.h"

#include <algorithm>
#include <cinttypes>
#include <utility>

namespace tepui::glsl {

void fail(Offset offset, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    std::string message = vstrprintf(format, arguments);
    va_end(arguments);
    throw CompileError{offset, std::move(message)};
}

Text::Text(std::span<const std::string_view> strings, Offset first) : start_(first) {
    for (uint32_t number = 0; number < strings.size(); ++number)
        append(strings[number], number);
}

void Text::append(std::string_view string, uint32_t string_number) {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    if (string.starts_with(kByteOrderMark))
        string.remove_prefix(kByteOrderMark.size());
    // A CRLF may be split between two strings.
    if (ended_with_return_ && string.starts_with('\n'))
        string.remove_prefix(1);
    ended_with_return_ = string.ends_with('\r');

    text_.reserve(text_.size() + string.size());
    bool may_continue = !lines_.empty() && lines_.back().start < text_.size();
    for (uint32_t number = 1;; ++number) {
        lines_.push_back({static_cast<Offset>(text_.size()), string_number, number});
        const auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
        const size_t length = std::find_if(string.begin(), string.end(), is_line_end) - string.begin();
        text_.append(string, 0, length);
        if (length == string.size())
            return;
        if ((length || may_continue) && text_.back() == '\\')
            text_.pop_back();
        else
            text_.push_back('\n');
        may_continue = false;
        string.remove_prefix(length);
        string.remove_prefix(string.starts_with("\r\n") ? 2 : 1);
    }
}

size_t Text::line_index(Offset offset) const {
    const auto is_before = [&](const Line& line) { return line.start <= offset - start_; };
    return std::partition_point(lines_.begin() + 1, lines_.end(), is_before) - lines_.begin() - 1;
}

Position Text::locate(Offset offset) const {
    if (lines_.empty())
        return {};
    const size_t index = line_index(offset);
    const Line& line = lines_[index];
    Position position{line.string, line.number, offset - start_ - line.start + 1};

    const auto is_before = [&](const Renumbering& directive) { return directive.line_index < index; };
    const auto after = std::partition_point(renumberings_.begin(), renumberings_.end(), is_before);
    if (after == renumberings_.begin())
        return position;
    const Renumbering& directive = after[-1];
    const Line& origin = lines_[directive.line_index];
    position.string += directive.string - origin.string;
    if (line.string == origin.string)
        position.line += directive.line - origin.number - 1;
    return position;
}

void Text::renumber(Offset offset, int64_t line, std::optional<int64_t> string) {
    renumberings_.push_back({line_index(offset), string.value_or(locate(offset).string), line});
}

Text& Source::add(std::span<const std::string_view> strings, Offset blamed) {
    size_t size = end_;
    for (std::string_view string : strings)
        size += string.size();
    if (size > kMaxSourceBytes)
        fail(blamed, "the source is longer than the limit of %zu bytes", kMaxSourceBytes);
    return texts_.emplace_back(strings, std::exchange(end_, size + 1));
}

Position Source::locate(Offset offset) const {
    const auto is_before = [&](const Text& text) { return text.start() <= offset; };
    const auto after = std::partition_point(texts_.begin(), texts_.end(), is_before);
    return after == texts_.begin() ? Position() : after[-1].locate(offset);
}

void Source::warn(Offset offset, const std::string& message) {
    constexpr size_t kMaxWarningBytes = 8192;
    if (log_.size() < kMaxWarningBytes)
        add_message(offset, "warning", message);
}

void Source::add_message(Offset offset, const char* severity, const std::string& message) {
    const Position position = locate(offset);
    log_ += strprintf("%" PRId64 ":%" PRId64 "(%u): %s: %s\n", position.string, position.line,
                      position.column, severity, message.c_str());
}

} // namespace tepui::glsl
