// Type specifiers and qualifiers.
#include "compiler/glsl/nesting.h"
#include "compiler/glsl/parse/parser.h"
#include "compiler/glsl/sema/expressions.h"

namespace tepui::glsl {
namespace {

using enum TokenKind;

void parse_struct_members(Parser& p, std::vector<ir::Member>& members) {
    const Qualifiers qualifiers = parse_qualifiers(p);
    allow_only(p.c, qualifiers, kPrecisionWords, "a member of a structure");
    if (p.keyword() == Keyword::Struct && p.c.language.version != 110)
        fail(p.peek().offset, "a structure cannot be defined inside another");
    const Type* base = parse_type(p);
    do {
        const Name& name = p.expect_name();
        add_member(p.c, members, qualifiers, parse_array_sizes(p, base), name);
    } while (p.accept(Comma));
    p.expect(Semicolon);
}

const Type* parse_struct(Parser& p) {
    const Nesting nesting(p.depth, p.c.at);
    Name* name = p.peek().is(LeftBrace) ? nullptr : &p.expect_name();
    const Offset start = p.c.at;
    p.expect(LeftBrace);
    std::vector<ir::Member> members;
    do
        parse_struct_members(p, members);
    while (!p.accept(RightBrace));
    p.c.at = start;
    return declare_struct(p.c, name, std::move(members));
}

uint32_t parse_array_size(Parser& p) {
    if (p.accept(RightBracket))
        return 0;
    const unsigned sequences = p.sequence_count;
    const int64_t size = parse_constant_integer(p, "an array size");
    if (p.sequence_count != sequences && !p.c.language.es)
        p.c.fail("an array size cannot hold the operator ','");
    if (size <= 0)
        p.c.fail("an array size must be above zero");
    if (size > kMaxArrayLength)
        p.c.fail("the array size is above the limit of %u", kMaxArrayLength);
    p.expect(RightBracket);
    return static_cast<uint32_t>(size);
}

// The groups of which a declaration takes one qualifier each, in the order that early versions demand.
constexpr Keywords kGroups[] = {Keyword::Precise, Keyword::Invariant, kInterpolationWords, kAuxiliaryWords,
                                Keyword::Const,   kStorageWords,      kPrecisionWords};

void check_qualifier_order(const Context& c, Keywords earlier, Keyword word) {
    if (word == Keyword::Layout) {
        if (earlier.has(word))
            c.require(kRepeatedLayouts, "a second layout qualifier");
        if (earlier.has_any(kAuxiliaryWords | kStorageWords | kPrecisionWords))
            c.require(kFreeQualifierOrder, "this order of qualifiers");
        return;
    }
    if (word == Keyword::Out && earlier.has(Keyword::Varying) && c.language.is_enabled(EXT_gpu_shader4))
        return;
    if (earlier.has(word))
        c.fail("the qualifier '%s' is repeated", spelling(word));
    const bool is_order_free = c.has(kFreeQualifierOrder) || c.language.is_enabled(EXT_gpu_shader4);
    bool is_past_group = false;
    for (Keywords group : kGroups) {
        if (group.has(word) && earlier.has_any(group))
            c.fail("'%s' and '%s' cannot be combined", spelling(earlier & group), spelling(word));
        if (is_past_group && earlier.has_any(group) && !is_order_free)
            c.fail("'%s' must come before '%s'", spelling(word), spelling(earlier & group));
        is_past_group |= group.has(word);
    }
}

int64_t parse_layout_value(Parser& p) {
    const bool is_literal = p.peek().is(Number) && (p.peek(1).is(Comma) || p.peek(1).is(RightParen));
    if (!is_literal)
        p.c.language.require(kEnhancedLayouts, p.peek().offset, "an expression in a layout qualifier");
    return parse_constant_integer(p, "the value of a layout qualifier");
}

void parse_layout(Parser& p, Layout& layout) {
    p.expect(LeftParen);
    do {
        if (!p.peek().name)
            p.fail_expected("a layout qualifier");
        const Token& name = p.take();
        const std::optional<int64_t> value =
            p.accept(Assign) ? std::optional(parse_layout_value(p)) : std::nullopt;
        p.c.at = name.offset;
        add_layout_qualifier(p.c, layout, *name.name, value);
    } while (p.accept(Comma));
    p.expect(RightParen);
}

std::span<const Type*> parse_subroutine_types(Parser& p) {
    std::vector<const Type*> types;
    p.expect(LeftParen);
    do {
        if (!peek_type(p) || !is_subroutine_type(peek_type(p)))
            p.fail_expected("a subroutine type");
        types.push_back(p.take().name->symbol->type);
    } while (p.accept(Comma));
    p.expect(RightParen);
    return p.c.arena.copy<const Type*>(types);
}

} // namespace

const Type* peek_type(Parser& p, size_t ahead) {
    Name* name = p.peek(ahead).name;
    if (!p.is_name(ahead))
        return name ? name->builtin_type : nullptr;
    const bool is_builtin_struct =
        name->is_builtin() && (name->text.ends_with("Parameters") || name->text.ends_with("Products"));
    const Symbol* symbol = is_builtin_struct ? find_symbol(p.c, *name) : name->symbol;
    return symbol && symbol->kind == Symbol::Kind::Struct ? symbol->type : nullptr;
}

const Type* parse_type(Parser& p) {
    const Type* type = peek_type(p);
    if (type) {
        if (p.take().name->keyword == Keyword::Unsigned && p.take().text != "int")
            p.c.fail("expected 'int' after 'unsigned'");
    } else if (p.accept(Keyword::Struct)) {
        type = parse_struct(p);
    } else {
        if (const BuiltinType found = p.is_name() ? find_builtin_type(p.peek().text) : BuiltinType();
            found.type)
            p.c.language.require(found.available, p.peek().offset, describe(p.peek()).c_str());
        p.fail_expected("a type");
    }
    if (p.peek().is(LeftBracket))
        p.c.language.require({120, 100}, p.peek().offset, "an array size after a type");
    return parse_array_sizes(p, type);
}

const Type* parse_array_sizes(Parser& p, const Type* element) {
    if (!p.accept(LeftBracket))
        return element;
    const Nesting nesting(p.depth, p.c.at);
    const uint32_t length = parse_array_size(p);
    return make_array(p.c, parse_array_sizes(p, element), length);
}

Qualifiers parse_qualifiers(Parser& p) {
    Qualifiers qualifiers;
    while (is_qualifier(p.keyword())) {
        const Keyword word = p.take().name->keyword;
        check_qualifier_order(p.c, qualifiers.words, word);
        qualifiers.words.set(word);
        if (word == Keyword::Layout)
            parse_layout(p, qualifiers.layout);
        if (word == Keyword::Subroutine && p.peek().is(LeftParen))
            qualifiers.subroutine_types = parse_subroutine_types(p);
    }
    return qualifiers;
}

} // namespace tepui::glsl
