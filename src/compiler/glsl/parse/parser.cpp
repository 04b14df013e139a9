#include "compiler/glsl/parse/parser.h"

#include "util/log.h"

namespace tepui::glsl {

Keyword Parser::keyword(size_t ahead) const {
    Name* name = peek(ahead).name;
    if (!name)
        return Keyword::None;
    if (name->generation != c.language.generation())
        classify(*name, c.language);
    return name->keyword;
}

const Token& Parser::take() {
    const Token& token = peek();
    c.at = token.offset;
    ++next_;
    return token;
}

bool Parser::accept(TokenKind kind) {
    const bool found = peek().is(kind);
    if (found)
        take();
    return found;
}

bool Parser::accept(Keyword word) {
    const bool found = keyword() == word;
    if (found)
        take();
    return found;
}

void Parser::expect(TokenKind kind) {
    if (!accept(kind))
        fail_expected(strprintf("'%s'", spelling(kind)).c_str());
}

Name& Parser::expect_name() {
    if (!is_name())
        fail_expected("a name");
    return *take().name;
}

void Parser::fail_expected(const char* what) const {
    const Token& token = peek();
    if (keyword() == Keyword::Reserved) {
        if (const BuiltinType found = find_builtin_type(token.text); found.type)
            c.language.require(found.available, token.offset, describe(token).c_str());
        fail(token.offset, "%s is a reserved word", describe(token).c_str());
    }
    fail(token.offset, "expected %s but found %s", what, describe(token).c_str());
}

size_t Parser::find_closing(size_t ahead, TokenKind open, TokenKind close) const {
    for (size_t level = 0; !peek(ahead).is(TokenKind::End); ++ahead) {
        if (peek(ahead).is(close) && level-- == 0)
            break;
        level += peek(ahead).is(open);
    }
    return ahead;
}

void Parser::update_extensions() {
    const std::vector<ExtensionChange>& changes = input_.extension_changes;
    for (; next_change_ < changes.size() && changes[next_change_].token_index <= next_; ++next_change_)
        c.language.set_enabled(changes[next_change_].extension, changes[next_change_].enabled);
}

void parse_list_in_parentheses(Parser& p, FunctionRef<void()> parse_one) {
    p.expect(TokenKind::LeftParen);
    if (p.peek().text == "void" && p.peek(1).is(TokenKind::RightParen))
        p.take();
    if (p.accept(TokenKind::RightParen))
        return;
    do
        parse_one();
    while (p.accept(TokenKind::Comma));
    p.expect(TokenKind::RightParen);
}

} // namespace tepui::glsl
