#include "compiler/glsl/parse/parser.h"
#include "compiler/glsl/sema/blocks.h"
#include "compiler/glsl/sema/expressions.h"

namespace tepui::glsl {
namespace {

using enum TokenKind;

Parameter parse_parameter(Parser& p) {
    const Qualifiers qualifiers = parse_qualifiers(p);
    if (p.keyword() == Keyword::Struct && p.c.language.es)
        fail(p.peek().offset, "a structure cannot be defined in a parameter");
    const Type* type = parse_type(p);
    Name* name = p.peek().name ? &p.expect_name() : nullptr;
    return make_parameter(p.c, qualifiers, name ? parse_array_sizes(p, type) : type, name);
}

void parse_function(Parser& p, const Qualifiers& qualifiers, const Type* result) {
    Name& name = p.expect_name();
    const Offset start = p.c.at;
    std::vector<Parameter> parameters;
    parse_list_in_parentheses(p, [&] { parameters.push_back(parse_parameter(p)); });
    const bool is_definition = p.peek().is(LeftBrace);
    p.c.at = start;
    Function* function = declare_function(p.c, qualifiers, result, name, parameters, is_definition);
    if (is_definition)
        parse_function_body(p, *function);
    else
        p.expect(Semicolon);
}

// The name comes into scope only after its initializer.
Symbol& parse_declarator(Parser& p, const Qualifiers& qualifiers, const Type* base) {
    Name& name = p.expect_name();
    const Offset start = p.c.at;
    const Type* type = parse_array_sizes(p, base);
    const bool is_initialized = p.accept(Assign);
    const Operand initializer = is_initialized ? parse_initializer(p, type) : Operand();
    p.c.at = start;
    return declare_variable(p.c, qualifiers, type, name, is_initialized ? &initializer : nullptr);
}

void parse_variables(Parser& p, const Qualifiers& qualifiers, const Type* base) {
    if (p.peek().is(Semicolon) || p.peek().is(Comma))
        declare_nothing(p.c, qualifiers, base);
    else
        parse_declarator(p, qualifiers, base);
    while (p.accept(Comma))
        parse_declarator(p, qualifiers, base);
    p.expect(Semicolon);
}

void parse_block_members(Parser& p, std::vector<MemberDeclaration>& members) {
    const Qualifiers qualifiers = parse_qualifiers(p);
    if (p.keyword() == Keyword::Struct && p.c.has(kGlsl130))
        fail(p.peek().offset, "a structure cannot be defined inside a block");
    const Type* base = parse_type(p);
    do {
        Name& name = p.expect_name();
        const Offset offset = p.c.at;
        members.push_back({qualifiers, parse_array_sizes(p, base), &name, offset});
    } while (p.accept(Comma));
    p.expect(Semicolon);
}

void parse_block(Parser& p, const Qualifiers& qualifiers) {
    BlockDeclaration block{.qualifiers = qualifiers,
                           .name = &p.expect_name(),
                           .offset = p.c.at,
                           .instance_shape = ir::void_type()};
    p.expect(LeftBrace);
    do
        parse_block_members(p, block.members);
    while (!p.accept(RightBrace));
    if (!p.peek().is(Semicolon)) {
        block.instance_name = &p.expect_name();
        p.c.require({150, 300, {ARB_shader_storage_buffer_object}}, "an instance name of a block");
        block.instance_shape = parse_array_sizes(p, block.instance_shape);
    }
    p.expect(Semicolon);
    p.c.at = block.offset;
    declare_block(p.c, block);
}

void parse_default_precision(Parser& p) {
    const Qualifiers qualifiers = parse_qualifiers(p);
    declare_default_precision(p.c, qualifiers, parse_type(p));
    p.expect(Semicolon);
}

void parse_added_qualifiers(Parser& p, const Qualifiers& qualifiers) {
    do
        add_qualifiers(p.c, qualifiers, p.expect_name());
    while (p.accept(Comma));
    p.expect(Semicolon);
}

} // namespace

bool starts_declaration(Parser& p) {
    const Keyword keyword = p.keyword();
    if (is_qualifier(keyword) || keyword == Keyword::Struct || keyword == Keyword::Precision)
        return true;
    // Two names in a row can only be a declaration, and as one the first gets the better message.
    if (!peek_type(p))
        return p.is_name() && p.is_name(1);
    size_t ahead = keyword == Keyword::Unsigned ? 2 : 1;
    while (p.peek(ahead).is(LeftBracket))
        ahead = p.find_closing(ahead + 1, LeftBracket, RightBracket) + 1;
    return !p.peek(ahead).is(LeftParen);
}

void parse_declaration(Parser& p) {
    if (p.accept(Keyword::Precision))
        return parse_default_precision(p);
    const Qualifiers qualifiers = parse_qualifiers(p);
    if (!qualifiers.words.empty() && p.accept(Semicolon))
        return declare_stage_layout(p.c, qualifiers);
    if (!qualifiers.words.empty() && p.is_name() && p.peek(1).is(LeftBrace))
        return parse_block(p, qualifiers);
    const bool names_no_type = !qualifiers.words.empty() && p.is_name() && !peek_type(p);
    if (names_no_type && (p.peek(1).is(Semicolon) || p.peek(1).is(Comma)))
        return parse_added_qualifiers(p, qualifiers);
    const bool defines_struct = p.keyword() == Keyword::Struct;
    const Type* type = parse_type(p);
    if (!p.peek(1).is(LeftParen) || !p.peek().name)
        return parse_variables(p, qualifiers, type);
    if (defines_struct && p.c.has({0, 300}))
        p.c.fail("a structure cannot be defined in a function's result");
    parse_function(p, qualifiers, type);
}

Operand parse_condition_declaration(Parser& p) {
    const Qualifiers qualifiers = parse_qualifiers(p);
    const Type* type = parse_type(p);
    if (!p.peek(1).is(Assign))
        p.fail_expected("a name and an initializer");
    return variable(p.c, *parse_declarator(p, qualifiers, type).name);
}

} // namespace tepui::glsl
