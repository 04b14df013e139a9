#include "compiler/glsl/preprocess/preprocessor.h"

#include "compiler/glsl/input_limits.h"
#include "compiler/glsl/nesting.h"
#include "compiler/glsl/preprocess/arithmetic.h"
#include "compiler/glsl/preprocess/includes.h"
#include "compiler/glsl/preprocess/lexer.h"
#include "compiler/glsl/preprocess/macros.h"

namespace tepui::glsl {
namespace {

bool ends_line(const Token& token) {
    return token.is(TokenKind::Newline) || token.is(TokenKind::End);
}

void expect_line_end(const Token& token) {
    if (!ends_line(token))
        fail(token.offset, "expected the end of the directive but found %s", describe(token).c_str());
}

// The tokens of a directive after its name, with the one that ends the line.
using Line = std::span<const Token>;

std::string join(Line line, bool keep_spaces) {
    std::string text;
    for (const Token& token : line.first(line.size() - 1))
        text.append(keep_spaces && token.follows_space ? " " : "").append(token.text);
    return text;
}

class Preprocessor {
public:
    Preprocessor(Source& source, Language& language, NameTable& names, Arena& arena)
        : source_(source), language_(language), names_(names), macros_(source, language, names, arena) {}

    Preprocessed run(Text& text) {
        constexpr size_t kUsualTokenBytes = 4;
        constexpr size_t kMostReserved = 16384;
        pending_.reserve(std::min(text.characters().size() / kUsualTokenBytes, kMostReserved));
        const Token token = read_file(text, {});
        if (!conditions_.empty())
            fail(conditions_.back().offset, "this condition has no #endif");
        ensure_version(0);
        flush();
        result_.tokens.push_back(token);
        return std::move(result_);
    }

private:
    struct Condition {
        Offset offset;
        bool is_active;
        bool is_decided; // no later branch may be taken
        bool has_else = false;
    };

    struct File {
        Text& text;
        Lexer lexer;
        std::string_view path; // empty for the shader's own strings
    };

    // Gives the token that ends it.
    Token read_file(Text& text, std::string_view path) {
        File file = {text, Lexer(text.characters(), names_, text.start()), path};
        File* const outer = std::exchange(file_, &file);
        Token token;
        do {
            token = file.lexer.next();
            token = token.is(TokenKind::Hash) ? read_directive(token) : read_text(token);
        } while (!token.is(TokenKind::End));
        file_ = outer;
        return token;
    }

    bool is_active() const { return conditions_.empty() || conditions_.back().is_active; }

    void ensure_version(Offset offset) {
        if (!language_.version)
            language_.select_version(offset, 0, {});
    }

    Token read_token() {
        const Token token = file_->lexer.next();
        if (++token_count_ > kMaxTokens)
            fail(token.offset, "the source has more than the limit of %zu tokens", kMaxTokens);
        return token;
    }

    // Text waits until the macros change, so that conditions may stand among a macro's arguments.
    Token read_text(Token token) {
        if (!ends_line(token))
            ensure_version(token.offset);
        for (const bool is_kept = is_active(); !ends_line(token); token = read_token()) {
            if (!is_kept)
                continue;
            if (token.text.size() > kMaxEsTokenLength && language_.es)
                fail(token.offset, "the identifier or number is longer than the limit of %zu characters",
                     kMaxEsTokenLength);
            open_braces_ += token.is(TokenKind::LeftBrace) - token.is(TokenKind::RightBrace);
            pending_.push_back(token);
        }
        return token;
    }

    void flush() {
        if (result_.tokens.empty())
            result_.tokens.reserve(pending_.size() + 1);
        macros_.expand(pending_, result_.tokens);
        pending_.clear();
    }

    Token read_directive(const Token& hash) {
        const Token name = read_token();
        if (name.text != "version")
            ensure_version(hash.offset);
        if (ends_line(name))
            return name;
        line_.clear();
        do
            line_.push_back(read_token());
        while (!ends_line(line_.back()));
        const Token end = line_.back();
        if (!run_conditional(name, line_) && is_active())
            run_directive(name, line_);
        return end;
    }

    bool run_conditional(const Token& name, Line line) {
        if (name.text == "if" || name.text == "ifdef" || name.text == "ifndef") {
            const bool is_taken = is_active() && test(name, line);
            conditions_.push_back({name.offset, is_taken, is_taken || !is_active()});
            return true;
        }
        if (name.text != "elif" && name.text != "else" && name.text != "endif")
            return false;
        if (conditions_.empty())
            fail(name.offset, "#%s has no #if", name.name->c_str());
        if (name.text != "elif")
            expect_line_end(line.front());
        if (name.text == "endif") {
            conditions_.pop_back();
            return true;
        }
        Condition& condition = conditions_.back();
        if (condition.has_else)
            fail(name.offset, "#%s follows #else", name.name->c_str());
        condition.has_else = name.text == "else";
        condition.is_active = !condition.is_decided && (condition.has_else || test(name, line));
        condition.is_decided |= condition.is_active;
        return true;
    }

    static const Token& only_name(Line line) {
        if (!line[0].name)
            fail(line[0].offset, "expected a macro name but found %s", describe(line[0]).c_str());
        expect_line_end(line[1]);
        return line[0];
    }

    std::vector<Token> expand(Line line) {
        std::vector<Token> tokens;
        macros_.expand(line.first(line.size() - 1), tokens, true);
        tokens.push_back(line.back());
        return tokens;
    }

    bool test(const Token& name, Line line) {
        if (name.text == "ifdef" || name.text == "ifndef")
            return macros_.is_defined(only_name(line)) == (name.text == "ifdef");
        const std::vector<Token> tokens = expand(line);
        const Token* next = tokens.data();
        const int64_t value = evaluate_directive_expression(next, !language_.es);
        expect_line_end(*next);
        return value != 0;
    }

    void run_directive(const Token& name, Line line) {
        if (name.text == "pragma")
            return run_pragma(name, line);
        if (name.text == "version")
            return run_version(name, line);
        if (name.text == "line")
            return run_line(line);
        if (name.text == "include" && may_include_)
            return run_include(name, line);
        if (name.text == "error")
            fail(name.offset, "#error%s", join(line, true).c_str());
        flush();
        if (name.text == "define")
            macros_.define(line);
        else if (name.text == "undef")
            macros_.undefine(only_name(line));
        else if (name.text == "extension")
            run_extension(name, line);
        else
            fail(name.offset, "%s is not a directive", describe(name).c_str());
    }

    void run_version(const Token& name, Line line) {
        if (language_.version)
            fail(name.offset, "#version must come before everything else");
        const IntegerText number = line[0].is(TokenKind::Number) ? read_integer(line[0]) : IntegerText{};
        if (!number.is_decimal || !number.suffix.empty() || number.value == 0 || number.value > UINT16_MAX)
            fail(line[0].offset, "expected a version number but found %s", describe(line[0]).c_str());
        const bool has_profile = line[1].is(TokenKind::Identifier);
        expect_line_end(line[has_profile ? 2 : 1]);
        language_.select_version(line[0].offset, number.value, has_profile ? line[1].text : "");
    }

    void run_include(const Token& directive, Line line) {
        const Nesting nesting(include_depth_, directive.offset);
        if (++include_count_ > kMaxIncludes)
            fail(directive.offset, "the source has more than the limit of %u inclusions", kMaxIncludes);
        const std::string quoted = line[0].name ? join(expand(line), true) : join(line, true);
        const Included found = find_included(language_.options, quoted, file_->path, directive.offset);
        read_file(source_.add({&found.text, 1}, directive.offset), found.path);
    }

    void run_line(Line line) {
        const std::vector<Token> tokens = expand(line);
        const Token* next = tokens.data();
        const auto read_number = [&] {
            return static_cast<int32_t>(evaluate_directive_expression(next, false));
        };
        const int64_t number = read_number();
        std::optional<int64_t> string;
        // A path may stand for the number. Messages have no place for one.
        if (may_include_ && next->text == "\"")
            next = &tokens.back();
        if (!ends_line(*next))
            string = read_number();
        expect_line_end(*next);
        // Early desktop versions number the directive's own line.
        file_->text.renumber(line.back().offset, language_.has({330, 100}) ? number : number + 1, string);
    }

    void run_extension(const Token& directive, Line line) {
        if (line.size() != 4 || !line[0].name || !line[1].is(TokenKind::Colon))
            fail(directive.offset, "#extension takes a name, a ':' and a behavior");
        if (language_.es && !result_.tokens.empty() && !language_.needs(Workaround::LateExtensionDirectives))
            fail(directive.offset, "#extension must come before all declarations");
        const Token& name = line[0];
        const std::string_view behavior = line[2].text;
        const bool is_requested = behavior == "require" || behavior == "enable";
        if (!is_requested && behavior != "warn" && behavior != "disable")
            fail(line[2].offset, "%s is not a behavior of #extension", describe(line[2]).c_str());
        if (name.text == "all" && is_requested)
            fail(name.offset, "'all' can only be set to 'warn' or 'disable'");

        const Extension extension = language_.find_extension(name.text);
        if (extension == ARB_shading_language_include || name.text == "all")
            may_include_ =
                behavior != "disable" && language_.find_extension("GL_ARB_shading_language_include");
        if (extension || name.text == "all")
            return result_.extension_changes.push_back(
                {result_.tokens.size(), extension, behavior != "disable"});
        const std::string message = "the extension " + describe(name) + " is not supported";
        if (behavior == "require")
            throw CompileError{name.offset, message};
        source_.warn(name.offset, message);
    }

    void run_pragma(const Token& directive, Line line) {
        const std::string text = join(line, false);
        for (const char* known : {"debug(on)", "debug(off)", "optimize(on)", "optimize(off)"}) {
            if (text == known && open_braces_ > 0 && !language_.es)
                fail(directive.offset, "#pragma %s is only allowed outside functions", known);
        }
        if (text != "STDGLinvariant(all)" || !language_.has({120, 100}))
            return;
        if (language_.es && language_.version >= 300 && language_.stage == ir::Stage::Fragment)
            fail(directive.offset, "a fragment shader cannot make all outputs invariant");
        result_.invariant_outputs = true;
    }

    Source& source_;
    Language& language_;
    NameTable& names_;
    Macros macros_;
    File* file_ = nullptr;
    bool may_include_ = false;
    unsigned include_depth_ = 0;
    unsigned include_count_ = 0;
    size_t token_count_ = 0;
    int open_braces_ = 0;
    std::vector<Token> line_;
    std::vector<Token> pending_;
    std::vector<Condition> conditions_;
    Preprocessed result_;
};

} // namespace

Preprocessed preprocess(Source& source, Text& text, Language& language, NameTable& names, Arena& arena) {
    return Preprocessor(source, language, names, arena).run(text);
}

} // namespace tepui::glsl
