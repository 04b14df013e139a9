#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tepui::ir::text {

// What the printer writes and the parser reads.
constexpr std::string_view kLaneLetters = "xyzw";
constexpr std::string_view kScalarLetters = "biuf"; // by Scalar
constexpr char kValueSigil = '%';
constexpr char kSymbolSigil = '@'; // variables and functions
constexpr char kStructSigil = '$';
constexpr char kLabelSigil = '^';

bool is_word_character(char character);

// A name as it is if it is a word, and else in quotes.
std::string quote(std::string_view name);
// The name in a word, a quoted string or a symbol, less any sigil and "#NUMBER".
std::string unquote(std::string_view token);

struct SyntaxError {
    size_t offset;
    std::string message;
};

// A stream of tokens. Each is a piece of the text: a word, a number, a quoted string, a sigil with its name,
// one punctuation mark, or "\n" for the end of a line; it is empty at the end. Errors throw SyntaxError.
class Lexer {
public:
    explicit Lexer(std::string_view text);

    std::string_view peek(size_t ahead = 0) const;
    bool starts_with(char sigil) const { return peek().starts_with(sigil); }
    bool at_number() const;
    bool at_statement_end() const;
    // Where the next token starts.
    size_t offset() const { return offset_of(peek()); }

    std::string_view take();
    bool accept(std::string_view token);
    void expect(std::string_view token);
    std::string_view take_symbol(char sigil, const char* what);
    int64_t take_integer(int64_t lowest, int64_t highest);
    // A boolean, integer or float literal, as bits.
    uint64_t take_literal(unsigned bit_size);
    void skip_blank_lines();
    void end_statement();

    [[noreturn]] void fail(std::string_view token, std::string message) const;
    // Fails at the next token, saying what should have been there.
    [[noreturn]] void fail_expecting(std::string_view what) const;

private:
    size_t offset_of(std::string_view token) const { return token.data() - text_.data(); }
    size_t token_end(size_t start) const;

    std::string_view text_;
    std::vector<std::string_view> tokens_;
    size_t position_ = 0;
};

} // namespace tepui::ir::text
