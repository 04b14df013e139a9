#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tepui::glsl {

// A place in a Source. Lines and columns are worked out only for messages and __LINE__.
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

// The strings of a shader, or one that it includes.
class Text {
public:
    // Joins the strings, drops byte order marks, turns each line end into '\n' and splices continued lines.
    Text(std::span<const std::string_view> strings, Offset first);

    // A NUL follows them.
    std::string_view characters() const { return text_; }
    Offset start() const { return start_; }

    Position locate(Offset offset) const;
    // Numbers the line after the one that holds `offset`, as #line does.
    void renumber(Offset offset, int64_t line, std::optional<int64_t> string);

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

    Offset start_;
    std::string text_;
    bool ended_with_return_ = false;
    std::vector<Line> lines_;
    std::vector<Renumbering> renumberings_;
};

// The texts of a shader, and the messages about them.
class Source {
public:
    // `blamed` is where a message about its size points.
    Text& add(std::span<const std::string_view> strings, Offset blamed);
    Position locate(Offset offset) const;

    void warn(Offset offset, const std::string& message);
    void report(const CompileError& error) { add_message(error.offset, "error", error.message); }
    std::string take_log() { return std::move(log_); }

private:
    void add_message(Offset offset, const char* severity, const std::string& message);

    std::deque<Text> texts_;
    Offset end_ = 0;
    std::string log_;
};

} // namespace tepui::glsl
