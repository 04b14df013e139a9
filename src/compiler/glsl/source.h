#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tepui::glsl {

// A place in Source::text(). Lines and columns are worked out only for messages and __LINE__.
using Offset = uint32_t;

// Compilation stops at the first error: fail() throws this, and compile() catches it.
struct CompileError {
    Offset offset;
    std::string message;
};

[[noreturn, gnu::format(printf, 2, 3)]] void fail(Offset offset, const char* format, ...);

struct Position {
    int64_t string = 0;
    int64_t line = 1;
    uint32_t column = 1;
};

// The text of a shader, and the messages about it.
class Source {
public:
    // Joins the strings, drops byte order marks, turns each line end into '\n' and splices continued lines.
    void read(std::span<const std::string_view> strings);
    // A NUL follows it.
    std::string_view text() const { return text_; }

    Position locate(Offset offset) const;
    // Numbers the line after the one that holds `offset`, as #line does.
    void renumber(Offset offset, int64_t line, std::optional<int64_t> string);

    void warn(Offset offset, const std::string& message);
    void report(const CompileError& error) { add_message(error.offset, "error", error.message); }
    std::string take_log() { return std::move(log_); }

private:
    struct Line {
        Offset start;
        uint32_t string;
        uint32_t number;
    };
    struct Renumbering {
        size_t line_index; // of the directive
        int64_t string;
        int64_t line;
    };

    void append(std::string_view string, uint32_t string_number);
    size_t line_index(Offset offset) const;
    void add_message(Offset offset, const char* severity, const std::string& message);

    std::string text_;
    bool ended_with_return_ = false;
    std::vector<Line> lines_;
    std::vector<Renumbering> renumberings_;
    std::string log_;
};

} // namespace tepui::glsl
