#pragma once

#include "compiler/glsl/language.h"
#include "compiler/glsl/preprocess/token.h"

namespace tepui::glsl {

// Defines and expands macros.
class Macros {
public:
    Macros(Source& source, const Language& language, NameTable& names, Arena& arena)
        : source_(source), language_(language), names_(names), arena_(arena) {}

    // Each takes the tokens after the directive's name, with the one that ends the line.
    void define(std::span<const Token> line);
    void undefine(const Token& name);
    bool is_defined(const Token& name) const { return name.name->macro || predefined_value(name); }

    // Appends the expansion of `input`. In a condition, `defined` is replaced too.
    void expand(std::span<const Token> input, std::vector<Token>& output, bool is_condition = false);

private:
    class Input;
    using Arguments = std::vector<std::vector<Token>>;

    std::optional<int64_t> predefined_value(const Token& name) const;
    void check_macro_name(const Token& name) const;
    Token make_token(const std::string& text, Offset offset);
    Token evaluate_defined(const Token& keyword, Input& input);
    // Moves the name to the ')', whose line is the one that __LINE__ gives in the body.
    Arguments read_arguments(Token& name, Input& input);
    std::span<const Token> substitute(const Token& name, const Arguments& arguments, bool is_condition);
    void count_tokens(size_t count, Offset offset);

    Source& source_;
    const Language& language_;
    NameTable& names_;
    Arena& arena_;
    std::vector<const Name*> undefined_; // predefined macros that the source has removed
    size_t expanded_tokens_ = 0;
    unsigned depth_ = 0;
};

} // namespace tepui::glsl
