#pragma once

#include "compiler/glsl/preprocess/token.h"

namespace tepui::glsl {

// Splits text into preprocessing tokens. A comment counts as a space.
class Lexer {
public:
    // A NUL must follow the text, whose first character is at `start`.
    Lexer(std::string_view text, NameTable& names, Offset start = 0)
        : text_(text), next_(text.data()), start_(start), names_(names) {}

    Token next();

private:
    size_t position() const { return next_ - text_.data(); }
    Offset offset() const { return start_ + position(); }
    void skip_space();
    void skip_number();
    TokenKind scan();

    std::string_view text_;
    const char* next_;
    Offset start_;
    NameTable& names_;
};

struct IntegerText {
    uint64_t value = 0;
    bool is_decimal = false;
    std::string_view suffix; // whatever follows the digits
};

// Reads the decimal, octal or hexadecimal digits that start a number. Fails past 64 bits.
IntegerText read_integer(const Token& number);

} // namespace tepui::glsl
