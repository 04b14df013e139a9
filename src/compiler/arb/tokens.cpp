#include "compiler/arb/tokens.h"

#include "util/log.h"

#include <algorithm>
#include <charconv>
#include <limits>

namespace tepui::arb {

namespace {

using Kind = Token::Kind;

constexpr size_t kLongestQuote = 40;

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_word_character(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

size_t skip_while(std::string_view text, size_t from, bool (*matches)(char)) {
    return std::find_if_not(text.begin() + from, text.end(), matches) - text.begin();
}

std::string_view skip_space(std::string_view text) {
    while (true) {
        text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
        if (!text.starts_with('#'))
            return text;
        text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
    }
}

Token scan_number(std::string_view text) {
    const auto at = [&](size_t index) { return index < text.size() ? text[index] : '\0'; };
    const size_t digits = skip_while(text, 0, is_digit);
    if (digits == 1 && at(1) == 'D') // a texture target
        return {Kind::Word, text.substr(0, 2)};
    size_t end = digits;
    if (at(end) == '.' && at(end + 1) != '.')
        end = skip_while(text, end + 1, is_digit);
    const size_t exponent = end + (at(end + 1) == '+' || at(end + 1) == '-' ? 2 : 1);
    if ((at(end) == 'e' || at(end) == 'E') && is_digit(at(exponent)))
        end = skip_while(text, exponent, is_digit);
    return {end == digits ? Kind::Integer : Kind::Float, text.substr(0, end)};
}

Token scan(std::string_view text) {
    if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1])))
        return scan_number(text);
    if (is_word_character(text[0]))
        return {Kind::Word, text.substr(0, skip_while(text, 0, is_word_character))};
    return {Kind::Symbol, text.substr(0, text.starts_with("..") ? 2 : 1)};
}

// For a number that no double holds.
bool is_tiny(std::string_view number) {
    return number.find('-') != number.npos || number.find_first_of("123456789") > number.find('.');
}

} // namespace

void fail(const Token& at, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    SyntaxError error{at.text.data(), vstrprintf(format, arguments)};
    va_end(arguments);
    throw error;
}

Tokens::Tokens(std::string_view text) {
    while (!(text = skip_space(text)).empty() && (tokens_.empty() || tokens_.back().text != "END")) {
        tokens_.push_back(scan(text));
        text.remove_prefix(tokens_.back().text.size());
    }
    tokens_.push_back({Kind::End, text.substr(0, 0)});
}

const Token& Tokens::peek(size_t ahead) const {
    return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

const Token& Tokens::next() {
    const Token& token = peek();
    skip(1);
    return token;
}

bool Tokens::accept(std::string_view text) {
    const bool found = peek().text == text;
    skip(found);
    return found;
}

void Tokens::expect(std::string_view text) {
    if (!accept(text))
        expected(("'" + std::string(text) + "'").c_str());
}

void Tokens::expected(const char* what) const {
    if (peek().kind == Kind::End)
        fail(peek(), "expected %s, but the text ends", what);
    fail(peek(), "expected %s, not '%s'", what, std::string(peek().text.substr(0, kLongestQuote)).c_str());
}

const Token& Tokens::word() {
    if (peek().kind != Kind::Word || is_digit(peek().text[0]))
        expected("a name");
    return next();
}

uint32_t Tokens::integer_below(uint32_t limit, const char* what) {
    if (peek().kind != Kind::Integer)
        expected("an integer");
    const Token& token = next();
    uint32_t value = UINT32_MAX;
    std::from_chars(token.text.begin(), token.text.end(), value);
    if (value >= limit)
        fail(token, "%s must be below %u", what, limit);
    return value;
}

bool Tokens::optional_sign() {
    return !accept("+") && accept("-");
}

float Tokens::number() {
    if (peek().kind != Kind::Integer && peek().kind != Kind::Float)
        expected("a number");
    constexpr double kLargest = std::numeric_limits<float>::max();
    const std::string_view text = next().text;
    double value = is_tiny(text) ? 0 : kLargest;
    std::from_chars(text.begin(), text.end(), value);
    return static_cast<float>(std::min(value, kLargest));
}

} // namespace tepui::arb
