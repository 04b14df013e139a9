#pragma once

#include "compiler/glsl/source.h"
#include "util/arena.h"

namespace tepui::ir {
struct Type;
}

namespace tepui::glsl {

enum class Keyword : uint8_t;
struct Macro;
struct Symbol;

// An identifier, stored once for each compilation with all that it stands for, so no later step hashes it.
struct Name {
    std::string_view text; // a NUL follows it
    Macro* macro = nullptr;
    Symbol* symbol = nullptr; // the innermost declaration

    // What classify() found, under this generation of the Language.
    unsigned generation = 0;
    Keyword keyword{};
    const ir::Type* builtin_type = nullptr;

    const char* c_str() const { return text.data(); }
    bool is_builtin() const { return text.starts_with("gl_"); }
};

class NameTable {
public:
    explicit NameTable(Arena& arena) : arena_(arena) {}

    Name* intern(std::string_view text);

private:
    Name*& find_slot(std::string_view text);

    Arena& arena_;
    std::span<Name*> slots_; // open addressing, at most half full
    size_t count_ = 0;
};

// PUNCTUATOR(name, text). The lexer takes the first that matches, so longer texts precede their prefixes.
// clang-format off
#define TEPUI_GLSL_PUNCTUATORS(PUNCTUATOR)                                                                   \
    PUNCTUATOR(LeftParen, "(") PUNCTUATOR(RightParen, ")") PUNCTUATOR(Comma, ",") PUNCTUATOR(Semicolon, ";") \
    PUNCTUATOR(Dot, ".") PUNCTUATOR(Equal, "==") PUNCTUATOR(Assign, "=")                                     \
    PUNCTUATOR(StarAssign, "*=") PUNCTUATOR(Star, "*")                                                       \
    PUNCTUATOR(Increment, "++") PUNCTUATOR(PlusAssign, "+=") PUNCTUATOR(Plus, "+")                           \
    PUNCTUATOR(Decrement, "--") PUNCTUATOR(MinusAssign, "-=") PUNCTUATOR(Minus, "-")                         \
    PUNCTUATOR(LeftBrace, "{") PUNCTUATOR(RightBrace, "}")                                                   \
    PUNCTUATOR(LeftBracket, "[") PUNCTUATOR(RightBracket, "]")                                               \
    PUNCTUATOR(SlashAssign, "/=") PUNCTUATOR(Slash, "/")                                                     \
    PUNCTUATOR(PercentAssign, "%=") PUNCTUATOR(Percent, "%")                                                 \
    PUNCTUATOR(ShiftLeftAssign, "<<=") PUNCTUATOR(ShiftLeft, "<<")                                           \
    PUNCTUATOR(LessEqual, "<=") PUNCTUATOR(Less, "<")                                                        \
    PUNCTUATOR(ShiftRightAssign, ">>=") PUNCTUATOR(ShiftRight, ">>")                                         \
    PUNCTUATOR(GreaterEqual, ">=") PUNCTUATOR(Greater, ">")                                                  \
    PUNCTUATOR(NotEqual, "!=") PUNCTUATOR(Not, "!") PUNCTUATOR(Tilde, "~")                                   \
    PUNCTUATOR(And, "&&") PUNCTUATOR(BitAndAssign, "&=") PUNCTUATOR(BitAnd, "&")                             \
    PUNCTUATOR(Or, "||") PUNCTUATOR(BitOrAssign, "|=") PUNCTUATOR(BitOr, "|")                                \
    PUNCTUATOR(Xor, "^^") PUNCTUATOR(BitXorAssign, "^=") PUNCTUATOR(BitXor, "^")                             \
    PUNCTUATOR(Question, "?") PUNCTUATOR(Colon, ":") PUNCTUATOR(Paste, "##") PUNCTUATOR(Hash, "#")
// clang-format on

enum class TokenKind : uint8_t {
#define PUNCTUATOR(name, text) name,
    TEPUI_GLSL_PUNCTUATORS(PUNCTUATOR)
#undef PUNCTUATOR
        Identifier, // keywords too
    Number,         // anything that starts like one
    Invalid,        // a byte outside the character set
    Newline,
    End,
};

struct Token {
    std::string_view text;
    Name* name = nullptr; // of an identifier
    Offset offset = 0;    // where the outermost macro was used, for a token of its body
    TokenKind kind = TokenKind::End;
    bool follows_space = false;
    bool is_final = false; // names a macro that was met inside its own expansion

    bool is(TokenKind other) const { return kind == other; }
};

// The text of a punctuator.
const char* spelling(TokenKind kind);
// How a message names a token: quoted, or in words.
std::string describe(const Token& token);
// How tightly a binary operator binds, from 1; 0 for other tokens.
int precedence(TokenKind kind);

} // namespace tepui::glsl
