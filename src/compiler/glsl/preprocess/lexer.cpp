#include "compiler/glsl/preprocess/lexer.h"

#include "compiler/glsl/input_limits.h"

#include <charconv>

namespace tepui::glsl {
namespace {

// <cctype> follows the program's locale.
bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

bool is_hexadecimal(const char* number) {
    return number[0] == '0' && (number[1] == 'x' || number[1] == 'X');
}

} // namespace

void Lexer::skip_space() {
    for (;;) {
        while (*next_ == ' ' || *next_ == '\t' || *next_ == '\v' || *next_ == '\f')
            ++next_;
        if (next_[0] != '/')
            return;
        if (next_[1] == '/') {
            next_ = text_.data() + std::min(text_.find('\n', position()), text_.size());
        } else if (next_[1] == '*') {
            const size_t end = text_.find("*/", position() + 2);
            if (end == std::string_view::npos)
                fail(offset(), "the comment has no end");
            next_ = text_.data() + end + 2;
        } else {
            return;
        }
    }
}

void Lexer::skip_number() {
    const bool may_have_exponent = !is_hexadecimal(next_);
    while (is_digit(*next_))
        ++next_;
    if (*next_ == '.')
        ++next_;
    while (is_digit(*next_) || is_letter(*next_)) {
        const char c = *next_++;
        if (may_have_exponent && (c == 'e' || c == 'E') && (*next_ == '+' || *next_ == '-'))
            ++next_;
    }
}

TokenKind Lexer::scan() {
    if (is_letter(*next_)) {
        while (is_letter(*next_) || is_digit(*next_))
            ++next_;
        return TokenKind::Identifier;
    }
    if (is_digit(*next_) || (*next_ == '.' && is_digit(next_[1]))) {
        skip_number();
        return TokenKind::Number;
    }
    const std::string_view rest = text_.substr(position());
    if (rest.empty())
        return TokenKind::End;
#define PUNCTUATOR(name, text)                                                                               \
    if (rest[0] == (text)[0] && rest.starts_with(text)) {                                                    \
        next_ += sizeof(text) - 1;                                                                           \
        return TokenKind::name;                                                                              \
    }
    TEPUI_GLSL_PUNCTUATORS(PUNCTUATOR)
#undef PUNCTUATOR
    return *next_++ == '\n' ? TokenKind::Newline : TokenKind::Invalid;
}

Token Lexer::next() {
    const char* previous_end = next_;
    skip_space();
    const char* start = next_;
    Token token;
    token.follows_space = start != previous_end;
    token.offset = offset();
    token.kind = scan();
    token.text = {start, next_};
    if (token.text.size() > kMaxTokenLength)
        fail(token.offset, "the identifier or number is longer than the limit of %zu characters",
             kMaxTokenLength);
    if (token.is(TokenKind::Identifier))
        token.name = names_.intern(token.text);
    return token;
}

IntegerText read_integer(const Token& number) {
    std::string_view digits = number.text;
    int base = digits.size() > 1 && digits[0] == '0' ? 8 : 10;
    if (digits.size() > 1 && is_hexadecimal(digits.data())) {
        base = 16;
        digits.remove_prefix(2);
    }
    IntegerText integer{.is_decimal = base == 10};
    const char* end = digits.data() + digits.size();
    const auto [rest, error] = std::from_chars(digits.data(), end, integer.value, base);
    if (error == std::errc::result_out_of_range)
        fail(number.offset, "%s does not fit in 64 bits", describe(number).c_str());
    if (error != std::errc())
        fail(number.offset, "%s is not a valid integer", describe(number).c_str());
    integer.suffix = {rest, end};
    return integer;
}

} // namespace tepui::glsl
