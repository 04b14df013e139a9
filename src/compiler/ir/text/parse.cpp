#include "compiler/ir/text.h"
#include "compiler/ir/text/parser.h"
#include "compiler/ir/validate.h"
#include "util/float_mode.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::ir {

namespace text {

size_t Parser::parse_choice(Names names) {
    const size_t index = std::find(names.begin(), names.end(), lexer.peek()) - names.begin();
    if (index == names.size()) {
        std::string choices;
        for (std::string_view name : names)
            choices.append(choices.empty() ? "one of " : ", ").append(name);
        lexer.fail_expecting(choices);
    }
    lexer.take();
    return index;
}

void Parser::parse_field(const Field& field, void* owner) {
    if (field.kind == Field::Kind::Switch)
        return field.set(owner, true);
    lexer.expect("=");
    int64_t value = 0;
    if (field.kind == Field::Kind::Number) {
        value = lexer.take_integer(field.lowest, field.highest);
    } else if (field.kind == Field::Kind::Choice) {
        value = static_cast<int64_t>(parse_choice(field.names));
    } else {
        do
            value |= int64_t{1} << parse_choice(field.names);
        while (lexer.accept("|"));
    }
    field.set(owner, value);
}

void Parser::parse_attributes(std::initializer_list<Record<void>> records) {
    size_t start = 0;
    do {
        start = lexer.offset();
        for (const Record<void>& record : records) {
            for (const Field& field : record.fields) {
                if (lexer.accept(field.name))
                    parse_field(field, record.owner);
            }
        }
    } while (lexer.offset() != start);
}

Size Parser::parse_size(std::string_view token, size_t prefix_length) const {
    std::string_view rest = token.substr(prefix_length);
    Size size = {.components = 1};
    if (rest.size() >= 2 && rest[rest.size() - 2] == 'x') {
        size.components = rest.back() - '0';
        rest.remove_suffix(2);
    }
    for (unsigned bit_size : {1, 8, 16, 32, 64}) {
        if (rest == std::to_string(bit_size) || (bit_size == 1 && rest == "bool"))
            size.bit_size = bit_size;
    }
    if (!size.bit_size || size.components < 1 || size.components > kMaxComponents)
        lexer.fail(token, "'" + std::string(token) +
                              (prefix_length ? "' is not a type" : "' is not a size, as 32x4 is"));
    return size;
}

const Type* Parser::parse_sequence_type(bool is_matrix, unsigned depth) {
    lexer.expect("<");
    const std::string_view start = lexer.peek();
    const Type* element = parse_type(depth + 1);
    if (is_matrix && !element->is_vector())
        lexer.fail(start, "a matrix's column is a vector");
    lexer.expect(",");
    const auto length =
        static_cast<uint32_t>(lexer.take_integer(is_matrix, is_matrix ? kMaxComponents : UINT32_MAX));
    uint32_t stride = 0;
    if (lexer.accept("stride")) {
        lexer.expect("=");
        stride = lexer.take_integer(0, UINT32_MAX);
    }
    const bool row_major = is_matrix && lexer.accept("row_major");
    lexer.expect(">");
    return is_matrix ? matrix_type(element, length, stride, row_major) : array_type(element, length, stride);
}

const Type* Parser::parse_opaque_type() {
    constexpr auto kFirst = static_cast<size_t>(Type::Kind::Sampler);
    const size_t kind = kFirst + parse_choice(Names(kEnumNames<Type::Kind>).subspan(kFirst));
    ImageShape shape;
    if (lexer.accept("<")) {
        parse_attributes({shape});
        lexer.expect(">");
    }
    return opaque_type(static_cast<Type::Kind>(kind), shape);
}

const Type* Parser::parse_type(unsigned depth) {
    const std::string_view token = lexer.peek();
    if (depth > kMaxNesting)
        lexer.fail(token, strprintf("types nest deeper than the limit of %u", kMaxNesting));
    if (lexer.starts_with(kStructSigil))
        return find(structs_, lexer.take());
    if (lexer.accept("void"))
        return void_type();
    if (token == "array" || token == "matrix")
        return parse_sequence_type(lexer.take() == "matrix", depth);
    if (!token.empty() && token[0] >= 'A' && token[0] <= 'Z')
        return parse_opaque_type();
    const size_t letter = token.empty() ? token.npos : kScalarLetters.find(token[0]);
    if (letter == token.npos)
        lexer.fail_expecting("a type");
    const auto scalar = static_cast<Scalar>(letter);
    const Size size = parse_size(lexer.take(), scalar != Scalar::Bool);
    return vector_type(scalar, size.components, size.bit_size);
}

// A member or a parameter.
template <typename Declaration>
Declaration Parser::parse_typed_name() {
    if (lexer.peek(1) != ":" || lexer.peek() == "\"")
        lexer.fail_expecting("a name and a colon");
    Declaration declaration;
    declaration.name = unquote(lexer.take());
    lexer.expect(":");
    declaration.type = parse_type();
    parse_attributes({declaration});
    return declaration;
}

void Parser::parse_struct() {
    const std::string_view symbol = lexer.take_symbol(kStructSigil, "a name such as $Light");
    std::vector<Member> members;
    lexer.expect("{");
    lexer.skip_blank_lines();
    while (!lexer.accept("}")) {
        members.push_back(parse_typed_name<Member>());
        if (lexer.accept(","))
            lexer.skip_blank_lines();
        else
            lexer.end_statement();
    }
    declare(structs_, symbol, struct_type(unquote(symbol), std::move(members)));
}

void Parser::parse_variable(Function* owner) {
    const size_t start = lexer.offset();
    const Mode mode = owner ? Mode::function_temp : static_cast<Mode>(parse_choice(kEnumNames<Mode>));
    const std::string_view symbol = lexer.take_symbol(kSymbolSigil, "a name such as @color");
    lexer.expect(":");
    const Type* type = parse_type();
    Variable* variable =
        owner ? owner->add_local(type, unquote(symbol)) : shader->add_variable(mode, type, unquote(symbol));
    // Locals of different functions may share a name.
    if (owner)
        variables[symbol] = variable;
    else
        declare(variables, symbol, variable);
    offsets[variable] = start;
    parse_attributes({*variable});
    if (!lexer.accept("="))
        return;
    do {
        const bool is_wide = lexer.peek(1) == ":";
        const bool is_boolean = lexer.peek() == "true" || lexer.peek() == "false";
        variable->initializer.push_back(lexer.take_literal(is_wide ? 64 : is_boolean ? 1 : 32));
        if (lexer.accept(":"))
            lexer.expect("64");
    } while (lexer.accept(","));
}

Function* Parser::find_function(std::string_view symbol) {
    Function*& function = functions_[symbol];
    if (!function) {
        function = (undeclared_functions_[symbol] = std::make_unique<Function>()).get();
        function->name = unquote(symbol);
    }
    return function;
}

void Parser::parse_function() {
    const size_t start = lexer.offset();
    const bool is_entry = lexer.take() == "entry";
    const std::string_view symbol = lexer.take_symbol(kSymbolSigil, "a name such as @main");
    Function* function = find_function(symbol);
    auto undeclared = undeclared_functions_.extract(symbol);
    if (!undeclared || (is_entry && shader->entry))
        lexer.fail(symbol, std::string(undeclared ? "the entry" : symbol) + " is defined twice");
    shader->functions.push_back(std::move(undeclared.mapped()));
    offsets[function] = start;
    if (is_entry)
        shader->entry = function;
    if (lexer.accept("(") && !lexer.accept(")")) {
        do
            function->parameters.push_back(parse_typed_name<Parameter>());
        while (lexer.accept(","));
        lexer.expect(")");
    }
    if (lexer.peek() == "{")
        parse_body(*this, *function);
}

void Parser::parse_header() {
    std::array<std::string_view, kStageCount> stages;
    for (unsigned stage = 0; stage < kStageCount; ++stage)
        stages[stage] = stage_name(static_cast<Stage>(stage));
    lexer.skip_blank_lines();
    lexer.expect("shader");
    shader = std::make_unique<Shader>(static_cast<Stage>(parse_choice(stages)));
    parse_attributes({shader->info});
}

std::unique_ptr<Shader> Parser::parse_shader() {
    parse_header();
    for (lexer.end_statement(); !lexer.peek().empty(); lexer.end_statement()) {
        if (lexer.accept("struct")) {
            parse_struct();
        } else if (lexer.accept("var")) {
            parse_variable(nullptr);
        } else if (lexer.peek() == "function" || lexer.peek() == "entry") {
            parse_function();
        } else if (lexer.accept("capture")) {
            parse_attributes({shader->captures.emplace_back()});
        } else if (lexer.accept("constant_data")) {
            do
                shader->constant_data.push_back(lexer.take_integer(0, UINT8_MAX));
            while (lexer.accept(","));
        } else {
            lexer.fail_expecting("struct, var, capture, constant_data, function or entry");
        }
    }
    for (const auto& [symbol, function] : undeclared_functions_)
        lexer.fail(symbol, std::string(symbol) + " is not defined");
    return std::move(shader);
}

} // namespace text

std::unique_ptr<Shader> parse(std::string_view source, std::string& error) {
    const DefaultFloatMode float_mode;
    try {
        text::Parser parser(source);
        std::unique_ptr<Shader> shader = parser.parse_shader();
        if (std::optional<Violation> violation = find_violation(*shader))
            throw text::SyntaxError{parser.offsets[violation->culprit], std::move(violation->message)};
        return shader;
    } catch (const text::SyntaxError& failure) {
        const std::string_view before = source.substr(0, failure.offset);
        const size_t line = std::count(before.begin(), before.end(), '\n') + 1;
        error = strprintf("%zu:%zu: %s", line, before.size() - before.rfind('\n'), failure.message.c_str());
        return nullptr;
    }
}

} // namespace tepui::ir
