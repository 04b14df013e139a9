#include "compiler/ir/text/lexer.h"

#include "compiler/ir/op.h"
#include "util/bits.h"
#include "util/log.h"

#include <algorithm>
#include <charconv>

namespace tepui::ir::text {

namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

bool is_sigil(char character) {
    return character == kValueSigil || character == kSymbolSigil || character == kStructSigil ||
           character == kLabelSigil;
}

template <typename Number, typename... Base>
bool read_whole(std::string_view text, Number& number, Base... base) {
    const auto result = std::from_chars(text.data(), text.data() + text.size(), number, base...);
    return result.ec == std::errc() && result.ptr == text.data() + text.size();
}

// A decimal or hexadecimal integer of either sign, as 64 bits.
bool read_integer(std::string_view text, uint64_t& bits) {
    if (text.starts_with("0x"))
        return read_whole(text.substr(2), bits, 16);
    if (!text.starts_with('-'))
        return read_whole(text, bits);
    int64_t negative = 0;
    const bool is_valid = read_whole(text, negative);
    bits = negative;
    return is_valid;
}

template <typename Float>
bool read_float(std::string_view text, unsigned bit_size, uint64_t& bits) {
    Float number = 0;
    const bool is_valid = text.find_first_of(".e") != text.npos && read_whole(text, number);
    bits = float_to_bits(number, bit_size);
    return is_valid;
}

} // namespace

bool is_word_character(char character) {
    const char lower = static_cast<char>(character | 0x20);
    return is_digit(character) || (lower >= 'a' && lower <= 'z') || character == '_' || character == '.';
}

std::string quote(std::string_view name) {
    if (!name.empty() && std::all_of(name.begin(), name.end(), is_word_character) && !is_digit(name[0]))
        return std::string(name);
    std::string quoted = "\"";
    for (char character : name) {
        if (character < ' ' || character > '~' || character == '"' || character == '\\')
            quoted += strprintf("\\%02x", static_cast<uint8_t>(character));
        else
            quoted += character;
    }
    return quoted + '"';
}

std::string unquote(std::string_view token) {
    if (!token.empty() && is_sigil(token[0]))
        token.remove_prefix(1);
    if (!token.starts_with('"'))
        return std::string(token.substr(0, token.find('#')));
    token = token.substr(1, token.rfind('"') - 1);
    std::string name;
    for (size_t index = 0; index < token.size(); ++index) {
        uint8_t character = token[index];
        if (character == '\\' && read_whole(token.substr(index + 1, 2), character, 16))
            index += 2;
        name += static_cast<char>(character);
    }
    return name;
}

Lexer::Lexer(std::string_view text) : text_(text) {
    size_t start = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    while ((start = text.find_first_not_of(" \t\r", start)) < text.size()) {
        if (text.substr(start).starts_with("//")) {
            start = text.find('\n', start);
            continue;
        }
        tokens_.push_back(text.substr(start, token_end(start) - start));
        start += tokens_.back().size();
    }
    tokens_.push_back(text.substr(text.size()));
}

size_t Lexer::token_end(size_t start) const {
    const auto at = [&](size_t index) { return index < text_.size() ? text_[index] : '\0'; };
    size_t end = start + (is_sigil(at(start)) || at(start) == '-');
    if (at(end) == '"') {
        end = text_.find_first_of("\"\n", end + 1);
        // A quote without its partner is a token that nothing accepts.
        if (at(end++) != '"')
            return start + 1;
    }
    const bool is_number = is_digit(at(start)) || at(start) == '-';
    const auto is_exponent_sign = [&] {
        return is_number && at(end - 1) == 'e' && (at(end) == '-' || at(end) == '+');
    };
    while (is_word_character(at(end)) || (end > start && (at(end) == '#' || is_exponent_sign())))
        ++end;
    return std::max(end, start + 1);
}

std::string_view Lexer::peek(size_t ahead) const {
    return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

bool Lexer::at_number() const {
    return starts_with('-') || (!peek().empty() && is_digit(peek()[0]));
}

bool Lexer::at_statement_end() const {
    return peek().empty() || peek() == "\n" || peek() == ";" || peek() == "}";
}

std::string_view Lexer::take() {
    const std::string_view token = peek();
    ++position_;
    return token;
}

bool Lexer::accept(std::string_view token) {
    const bool is_next = peek() == token;
    position_ += is_next;
    return is_next;
}

void Lexer::expect(std::string_view token) {
    if (!accept(token))
        fail_expecting("'" + std::string(token) + "'");
}

std::string_view Lexer::take_symbol(char sigil, const char* what) {
    if (!starts_with(sigil))
        fail_expecting(what);
    return take();
}

int64_t Lexer::take_integer(int64_t lowest, int64_t highest) {
    uint64_t bits = 0;
    if (!read_integer(peek(), bits) || static_cast<int64_t>(bits) < lowest ||
        static_cast<int64_t>(bits) > highest)
        fail_expecting("an integer from " + std::to_string(lowest) + " to " + std::to_string(highest));
    take();
    return static_cast<int64_t>(bits);
}

uint64_t Lexer::take_literal(unsigned bit_size) {
    uint64_t bits = peek() == "true";
    bool is_valid = false;
    if (bit_size == 1)
        is_valid = bits || peek() == "false";
    else if (read_integer(peek(), bits))
        is_valid = bits <= low_bits(bit_size) || static_cast<int64_t>(bits) == sign_extend(bits, bit_size);
    else if (bit_size == 32)
        is_valid = read_float<float>(peek(), bit_size, bits);
    else if (bit_size >= 16)
        is_valid = read_float<double>(peek(), bit_size, bits);
    if (!is_valid)
        fail_expecting(bit_size == 1 ? "true or false" : strprintf("a number of %u bits", bit_size));
    take();
    return bits & low_bits(bit_size);
}

void Lexer::skip_blank_lines() {
    while (peek() == "\n" || peek() == ";")
        take();
}

void Lexer::end_statement() {
    if (!at_statement_end())
        fail_expecting("the end of the line");
    skip_blank_lines();
}

void Lexer::fail(std::string_view token, std::string message) const {
    throw SyntaxError{offset_of(token), std::move(message)};
}

void Lexer::fail_expecting(std::string_view what) const {
    std::string found = "'" + std::string(peek()) + "'";
    if (peek().empty() || peek() == "\n")
        found = peek().empty() ? "the end of the text" : "the end of the line";
    fail(peek(), "expected " + std::string(what) + ", found " + found);
}

} // namespace tepui::ir::text
