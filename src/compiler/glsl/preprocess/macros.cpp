#include "compiler/glsl/preprocess/macros.h"

#include "compiler/glsl/nesting.h"
#include "compiler/glsl/preprocess/lexer.h"

#include <algorithm>

namespace tepui::glsl {

struct Macro {
    bool takes_arguments = false;
    bool is_expanding = false;
    std::span<Name*> parameters;
    std::span<Token> body;

    // Past the parameters if the token names none.
    size_t parameter_index(const Token& token) const {
        return std::find(parameters.begin(), parameters.end(), token.name) - parameters.begin();
    }
};

namespace {

bool are_same(const Macro& a, const Macro& b) {
    const auto same_token = [](const Token& x, const Token& y) {
        return x.text == y.text && x.follows_space == y.follows_space;
    };
    return a.takes_arguments == b.takes_arguments &&
           std::equal(a.parameters.begin(), a.parameters.end(), b.parameters.begin(), b.parameters.end()) &&
           std::equal(a.body.begin(), a.body.end(), b.body.begin(), b.body.end(), same_token);
}

// Reads from after the '(' to the ')', and leaves `next` past it.
std::vector<Name*> read_parameters(const Token*& next) {
    std::vector<Name*> parameters;
    while (!next->is(TokenKind::RightParen)) {
        if (!parameters.empty() && !next++->is(TokenKind::Comma))
            fail(next[-1].offset, "expected ',' or ')' but found %s", describe(next[-1]).c_str());
        if (!next->name)
            fail(next->offset, "expected a macro parameter but found %s", describe(*next).c_str());
        if (std::find(parameters.begin(), parameters.end(), next->name) != parameters.end())
            fail(next->offset, "the macro has two parameters named '%s'", next->name->c_str());
        if (parameters.size() == kMaxParameters)
            fail(next->offset, "the macro has more than the limit of %u parameters", kMaxParameters);
        parameters.push_back(next++->name);
    }
    ++next;
    return parameters;
}

} // namespace

// The tokens still to be read: those of the macros being expanded, innermost first, and then the text.
class Macros::Input {
public:
    explicit Input(std::span<const Token> text) : rest_(text) {}

    void enter(Macro& macro, std::span<const Token> expansion) {
        macro.is_expanding = true;
        outer_.push_back({&macro, rest_});
        rest_ = expansion;
    }

    // Null at the end.
    const Token* peek() {
        while (rest_.empty() && !outer_.empty()) {
            outer_.back().macro->is_expanding = false;
            rest_ = outer_.back().after;
            outer_.pop_back();
        }
        return rest_.empty() ? nullptr : rest_.data();
    }

    Token take() {
        if (!peek())
            return {};
        Token token = rest_.front();
        rest_ = rest_.subspan(1);
        if (token.name && token.name->macro && token.name->macro->is_expanding)
            token.is_final = true;
        return token;
    }

    bool accept(TokenKind kind) {
        const Token* next = peek();
        return next && next->is(kind) && take().is(kind);
    }

private:
    struct Frame {
        Macro* macro;
        std::span<const Token> after;
    };

    std::span<const Token> rest_;
    std::vector<Frame> outer_;
};

std::optional<int64_t> Macros::predefined_value(const Token& name) const {
    const std::string_view text = name.text;
    if (std::find(undefined_.begin(), undefined_.end(), name.name) != undefined_.end())
        return {};
    if (text == "__LINE__")
        return source_.locate(name.offset).line;
    if (text == "__FILE__")
        return source_.locate(name.offset).string;
    if (text == "__VERSION__")
        return language_.version;
    if (!text.starts_with("GL_"))
        return {};

    const bool has_profile = !language_.es && language_.version >= 150;
    const bool is_set = (text == "GL_ES" && language_.es) ||
                        (text == "GL_FRAGMENT_PRECISION_HIGH" && language_.has({130, 100})) ||
                        (text == "GL_core_profile" && has_profile) ||
                        (text == "GL_compatibility_profile" && has_profile && language_.compatibility) ||
                        language_.find_extension(text);
    return is_set ? std::optional<int64_t>(1) : std::nullopt;
}

void Macros::check_macro_name(const Token& name) const {
    if (!name.name)
        fail(name.offset, "expected a macro name but found %s", describe(name).c_str());
    if (name.text.starts_with("GL_") || name.text == "defined" || predefined_value(name))
        fail(name.offset, "the macro name '%s' is reserved", name.name->c_str());
}

void Macros::define(std::span<const Token> line) {
    const Token& name = line.front();
    check_macro_name(name);
    Macro* macro = arena_.make<Macro>();
    const Token* next = &name + 1;
    if (next->is(TokenKind::LeftParen) && !next->follows_space) {
        macro->takes_arguments = true;
        macro->parameters = arena_.copy<Name*>(read_parameters(++next));
    }
    macro->body = arena_.copy<Token>({next, &line.back()});
    for (const Token& token : macro->body) {
        if (token.is(TokenKind::Hash) || (token.is(TokenKind::Paste) && language_.es))
            fail(token.offset, "this version of GLSL has no operator %s", describe(token).c_str());
    }
    if (!macro->body.empty()) {
        macro->body.front().follows_space = false;
        if (macro->body.front().is(TokenKind::Paste) || macro->body.back().is(TokenKind::Paste))
            fail(name.offset, "'##' cannot start or end a macro");
    }
    if (name.name->macro && !are_same(*name.name->macro, *macro))
        fail(name.offset, "the macro '%s' is already defined differently", name.name->c_str());
    name.name->macro = macro;
}

void Macros::undefine(const Token& name) {
    if (!language_.es && name.text.starts_with("__") && predefined_value(name))
        undefined_.push_back(name.name);
    check_macro_name(name);
    name.name->macro = nullptr;
}

Token Macros::make_token(const std::string& text, Offset offset) {
    if (text.size() > kMaxTokenLength)
        fail(offset, "'##' makes a token longer than the limit of %zu characters", kMaxTokenLength);
    count_tokens(text.size() / sizeof(Token), offset);
    // Interning gives the text a home, and keeps one copy of it.
    Token token = text.starts_with("/*") ? Token{} : Lexer(names_.intern(text)->text, names_).next();
    if (token.text.size() != text.size())
        fail(offset, "'%s' is not one token", text.c_str());
    token.offset = offset;
    return token;
}

void Macros::count_tokens(size_t count, Offset offset) {
    expanded_tokens_ += count;
    if (expanded_tokens_ > kMaxExpandedTokens)
        fail(offset, "macros expand to more than the limit of %zu tokens", kMaxExpandedTokens);
}

Token Macros::evaluate_defined(const Token& keyword, Input& input) {
    const bool is_parenthesized = input.accept(TokenKind::LeftParen);
    const Token name = input.take();
    if (!name.name || (is_parenthesized && !input.accept(TokenKind::RightParen)))
        fail(keyword.offset, "'defined' takes one macro name");
    return make_token(is_defined(name) ? "1" : "0", keyword.offset);
}

Macros::Arguments Macros::read_arguments(Token& name, Input& input) {
    Arguments arguments(1);
    Token token;
    for (unsigned depth = 0;;) {
        token = input.take();
        count_tokens(1, name.offset);
        if (token.is(TokenKind::End))
            fail(name.offset, "the arguments of the macro '%s' have no ')'", name.name->c_str());
        if (token.is(TokenKind::RightParen) && depth-- == 0)
            break;
        depth += token.is(TokenKind::LeftParen);
        if (token.is(TokenKind::Comma) && depth == 0)
            arguments.emplace_back();
        else
            arguments.back().push_back(token);
    }
    const size_t expected = name.name->macro->parameters.size();
    if (expected == 0 && arguments.size() == 1 && arguments[0].empty())
        arguments.clear();
    if (arguments.size() != expected)
        fail(name.offset, "the macro '%s' takes %zu arguments, not %zu", name.name->c_str(), expected,
             arguments.size());
    name.offset = token.offset;
    return arguments;
}

std::span<const Token> Macros::substitute(const Token& name, const Arguments& arguments, bool is_condition) {
    const Macro& macro = *name.name->macro;
    std::vector<Token> result;
    size_t operand_start = 0; // of the left operand of a '##' that may follow
    for (size_t i = 0; i < macro.body.size(); ++i) {
        const bool follows_paste = macro.body[i].is(TokenKind::Paste);
        i += follows_paste && i + 1 < macro.body.size();
        const bool precedes_paste = i + 1 < macro.body.size() && macro.body[i + 1].is(TokenKind::Paste);
        const size_t start = result.size();
        const size_t index = macro.parameter_index(macro.body[i]);
        if (index == arguments.size())
            result.emplace_back(macro.body[i]).offset = name.offset;
        else if (follows_paste || precedes_paste)
            result.insert(result.end(), arguments[index].begin(), arguments[index].end());
        else
            expand(arguments[index], result, is_condition);
        count_tokens(std::max<size_t>(result.size() - start, 1), name.offset);

        if (!follows_paste) {
            operand_start = start;
        } else if (operand_start < start && start < result.size()) {
            Token& left = result[start - 1];
            left = make_token(std::string(left.text).append(result[start].text), name.offset);
            result.erase(result.begin() + static_cast<ptrdiff_t>(start));
        }
    }
    return arena_.copy<Token>(result);
}

void Macros::expand(std::span<const Token> text, std::vector<Token>& output, bool is_condition) {
    if (text.empty())
        return;
    const Nesting nesting(depth_, text.front().offset);
    Input input(text);
    while (input.peek()) {
        Token token = input.take();
        Macro* macro = token.name && !token.is_final ? token.name->macro : nullptr;
        if (macro && (!macro->takes_arguments || input.accept(TokenKind::LeftParen))) {
            const Arguments arguments = macro->takes_arguments ? read_arguments(token, input) : Arguments();
            input.enter(*macro, substitute(token, arguments, is_condition));
        } else if (is_condition && token.text == "defined") {
            output.push_back(evaluate_defined(token, input));
        } else if (const auto value = token.name ? predefined_value(token) : std::nullopt) {
            output.push_back(make_token(std::to_string(*value), token.offset));
        } else {
            output.push_back(token);
        }
    }
}

} // namespace tepui::glsl
