#pragma once

#include "compiler/glsl/parse/keywords.h"
#include "compiler/glsl/preprocess/preprocessor.h"
#include "compiler/glsl/sema/declarations.h"

namespace tepui::glsl {

// The stream of tokens that the recursive descent reads.
class Parser {
public:
    Parser(Context& context, const Preprocessed& input) : c(context), input_(input) {}

    Context& c;
    unsigned depth = 0; // for Nesting
    unsigned sequence_count = 0;

    const Token& peek(size_t ahead = 0) const {
        return input_.tokens[std::min(next_ + ahead, input_.tokens.size() - 1)];
    }
    Keyword keyword(size_t ahead = 0) const;
    // Whether the token is an identifier and no keyword.
    bool is_name(size_t ahead = 0) const { return peek(ahead).name && keyword(ahead) == Keyword::None; }

    // Taking a token also makes it the place that messages name.
    const Token& take();
    bool accept(TokenKind kind);
    bool accept(Keyword word);
    void expect(TokenKind kind);
    Name& expect_name();
    [[noreturn]] void fail_expected(const char* what) const;

    size_t position() const { return next_; }
    void seek(size_t position) { next_ = position; }
    // How far ahead the token is that closes a bracket which opened before `ahead`; or the End.
    size_t find_closing(size_t ahead, TokenKind open, TokenKind close) const;
    // Applies the #extension directives that stand before the next token.
    void update_extensions();

private:
    const Preprocessed& input_;
    size_t next_ = 0;
    size_t next_change_ = 0;
};

// Calls `parse_one` for each argument or parameter.
void parse_list_in_parentheses(Parser& p, FunctionRef<void()> parse_one);

// expressions.cpp
Operand parse_expression(Parser& p);
Operand parse_assignment(Parser& p);
Operand parse_initializer(Parser& p, const Type* type);
int64_t parse_constant_integer(Parser& p, const char* what);

// types.cpp
// The type that the token names, or null.
const Type* peek_type(Parser& p, size_t ahead = 0);
// With any array sizes, and the definition of a structure.
const Type* parse_type(Parser& p);
// `element`, as an array if sizes follow.
const Type* parse_array_sizes(Parser& p, const Type* element);
Qualifiers parse_qualifiers(Parser& p);

// declarations.cpp
bool starts_declaration(Parser& p);
void parse_declaration(Parser& p);
// The declaration in the condition of a loop.
Operand parse_condition_declaration(Parser& p);

// statements.cpp
void parse_function_body(Parser& p, Function& function);

} // namespace tepui::glsl
