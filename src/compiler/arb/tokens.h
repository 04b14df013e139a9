#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tepui::arb {

struct Token {
    enum class Kind : uint8_t { Word, Integer, Float, Symbol, End };

    Kind kind;
    std::string_view text;
};

// Thrown at the first fault, which lies at a token.
struct SyntaxError {
    const char* at;
    std::string message;
};

[[noreturn, gnu::format(printf, 2, 3)]] void fail(const Token& at, const char* format, ...);

// A cursor over the tokens of a text, up to its END.
class Tokens {
public:
    explicit Tokens(std::string_view text);

    const Token& peek(size_t ahead = 0) const;
    const Token& next();
    void skip(size_t count) { position_ += count; }
    bool accept(std::string_view text);
    void expect(std::string_view text);
    [[noreturn]] void expected(const char* what) const;

    const Token& word();
    uint32_t integer_below(uint32_t limit, const char* what);
    // True for a minus.
    bool optional_sign();
    float number();

private:
    std::vector<Token> tokens_;
    size_t position_ = 0;
};

} // namespace tepui::arb
