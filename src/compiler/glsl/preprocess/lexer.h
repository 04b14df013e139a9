#pragma once

#include "compiler/glsl/preprocess/token.h"

namespace tepui::glsl {

// Splits text into preprocessing tokens. A comment counts as a space.
class Lexer {
public:
    // A NUL must follow the text.
    Lexer(std::string_view text, NameTable& names) : text_(text), next_(text.data()), names_(names) {}

    Token next();

private:
    Offset offset() const { return static_cast<Offset>(next_ - text_.data()); }
    void skip_space();
    void skip_number();
    TokenKind scan();

    std::string_view text_;
    const char* next_;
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
