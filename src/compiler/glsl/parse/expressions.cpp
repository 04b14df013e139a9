#include "compiler/glsl/sema/expressions.h"

#include "compiler/glsl/nesting.h"
#include "compiler/glsl/parse/parser.h"

namespace tepui::glsl {
namespace {

using enum TokenKind;

// The operands after this one may assign to it.
Operand capture_unless_last(Parser& p, const Operand& operand) {
    const bool may_change = p.peek().is(Comma) && !operand.access.has(ir::Access::NoRead);
    return may_change ? capture(p.c, operand) : operand;
}

Operand parse_constructor(Parser& p) {
    const Offset start = p.peek().offset;
    const Type* type = parse_type(p);
    std::vector<Operand> arguments;
    arguments.reserve(ir::kMaxComponents);
    parse_list_in_parentheses(p, [&] { arguments.push_back(capture_unless_last(p, parse_assignment(p))); });
    p.c.at = start;
    return construct(p.c, type, arguments);
}

std::vector<Argument> parse_arguments(Parser& p) {
    const Offset start = p.c.at;
    std::vector<Argument> arguments;
    parse_list_in_parentheses(p, [&] {
        const Operand operand = parse_assignment(p);
        arguments.push_back({operand, capture_unless_last(p, operand)});
    });
    p.c.at = start;
    return arguments;
}

Operand parse_name(Parser& p) {
    Name& name = *p.take().name;
    const Type* type = name.symbol ? name.symbol->type : nullptr;
    const bool is_call = p.peek().is(LeftParen) && !(type && is_subroutine_type(type));
    return is_call ? call(p.c, name, parse_arguments(p)) : variable(p.c, name);
}

Operand parse_primary(Parser& p) {
    if (p.peek().is(Number))
        return number_literal(p.c, p.take());
    if (p.accept(LeftParen)) {
        const Operand inner = parse_expression(p);
        p.expect(RightParen);
        return inner;
    }
    if (p.keyword() == Keyword::True || p.keyword() == Keyword::False)
        return make_scalar_constant(p.c, bool_type(), p.take().name->keyword == Keyword::True);
    if (peek_type(p))
        return parse_constructor(p);
    if (!p.is_name())
        p.fail_expected("an expression");
    return parse_name(p);
}

Operand parse_selector(Parser& p, const Operand& base) {
    const Name& name = p.expect_name();
    if (!p.peek().is(LeftParen))
        return field(p.c, base, name);
    if (name.text != "length")
        p.c.fail("there is no method '%s'", name.c_str());
    const Operand length = length_method(p.c, base);
    parse_list_in_parentheses(p, [&] { p.c.fail("length() takes no arguments"); });
    return length;
}

Operand parse_subscript(Parser& p, const Operand& base) {
    const Offset start = p.peek().offset;
    const Operand index = parse_expression(p);
    p.expect(RightBracket);
    p.c.at = start;
    return subscript(p.c, base, index);
}

Operand parse_postfix(Parser& p) {
    for (Operand operand = parse_primary(p);;) {
        p.c.check_instruction_count();
        if (p.accept(Dot))
            operand = parse_selector(p, operand);
        else if (p.accept(LeftBracket))
            operand = parse_subscript(p, operand);
        else if (p.peek().is(Increment) || p.peek().is(Decrement))
            operand = increment(p.c, p.take().kind, operand, true);
        else if (p.peek().is(LeftParen) && is_subroutine_type(operand.type))
            operand = call_subroutine(p.c, operand, parse_arguments(p));
        else
            return operand;
    }
}

Operand parse_unary(Parser& p) {
    const Token& op = p.peek();
    const bool is_increment = op.is(Increment) || op.is(Decrement);
    if (!is_increment && !op.is(Plus) && !op.is(Minus) && !op.is(Not) && !op.is(Tilde))
        return parse_postfix(p);
    const Nesting nesting(p.depth, p.take().offset);
    const Operand operand = parse_unary(p);
    p.c.at = op.offset;
    return is_increment ? increment(p.c, op.kind, operand, false) : unary(p.c, op.kind, operand);
}

Operand parse_binary(Parser& p, int lowest_precedence);

// `a && b` is `a ? b : false`, and `a || b` is `a ? true : b`.
Operand parse_short_circuit(Parser& p, const Token& op, const Operand& left) {
    Context& c = p.c;
    const char* what = op.is(And) ? "an operand of '&&'" : "an operand of '||'";
    ir::Construct* branch = c.b().begin_if(condition(c, left, what));
    if (op.is(Or))
        c.b().begin_else(branch);
    const Operand right = capture(c, parse_binary(p, precedence(op.kind) + 1));
    c.at = op.offset;
    condition(c, right, what);
    const Operand skipped = make_scalar_constant(c, bool_type(), op.is(Or));
    return end_selection(c, branch, left, op.is(And) ? right : skipped, op.is(And) ? skipped : right);
}

Operand parse_binary(Parser& p, int lowest_precedence) {
    Operand left = parse_unary(p);
    while (precedence(p.peek().kind) >= lowest_precedence) {
        const Token& op = p.take();
        const Nesting nesting(p.depth, op.offset);
        if (op.is(And) || op.is(Or)) {
            left = parse_short_circuit(p, op, left);
            continue;
        }
        left = capture(p.c, left);
        const Operand right = parse_binary(p, precedence(op.kind) + 1);
        p.c.at = op.offset;
        left = binary(p.c, op.kind, left, right);
    }
    return left;
}

Operand parse_selection(Parser& p, const Operand& selector) {
    Context& c = p.c;
    const Offset start = c.at;
    ir::Construct* branch = c.b().begin_if(condition(c, selector, "the condition of '?:'"));
    const Operand if_true = parse_expression(p);
    p.expect(Colon);
    c.b().begin_else(branch);
    const Operand if_false = parse_assignment(p);
    c.at = start;
    return end_selection(c, branch, selector, if_true, if_false);
}

// The operator of a compound assignment; Assign for '=', and End for any other token.
TokenKind assignment_operator(TokenKind kind) {
    switch (kind) {
    case Assign: return Assign;
    case PlusAssign: return Plus;
    case MinusAssign: return Minus;
    case StarAssign: return Star;
    case SlashAssign: return Slash;
    case PercentAssign: return Percent;
    case ShiftLeftAssign: return ShiftLeft;
    case ShiftRightAssign: return ShiftRight;
    case BitAndAssign: return BitAnd;
    case BitOrAssign: return BitOr;
    case BitXorAssign: return BitXor;
    default: return End;
    }
}

Operand parse_assigned_value(Parser& p, TokenKind op, const Operand& target) {
    const Offset start = p.take().offset;
    const Operand value = parse_assignment(p);
    p.c.at = start;
    return assign(p.c, target, op == Assign ? value : binary(p.c, op, target, value));
}

} // namespace

Operand parse_assignment(Parser& p) {
    const Nesting nesting(p.depth, p.peek().offset);
    const Operand left = parse_binary(p, 1);
    if (p.accept(Question))
        return parse_selection(p, left);
    const TokenKind op = assignment_operator(p.peek().kind);
    return op == End ? left : parse_assigned_value(p, op, left);
}

Operand parse_expression(Parser& p) {
    Operand result = parse_assignment(p);
    while (p.accept(Comma)) {
        ++p.sequence_count;
        // Later versions say that a sequence is never a constant expression.
        const bool stays_constant = result.constant && !p.c.has({430, 300});
        result = parse_assignment(p);
        if (!stays_constant || !result.constant)
            result = as_plain_value(p.c, result);
    }
    return result;
}

Operand parse_initializer(Parser& p, const Type* type) {
    if (!p.accept(LeftBrace))
        return parse_assignment(p);
    const Offset start = p.c.at;
    const Nesting nesting(p.depth, start);
    p.c.require(kPack420, "an initializer list");
    if (type->is_scalar() || is_void(type) || type->contains_opaque())
        p.c.fail("%s cannot have an initializer list", type_name(type).c_str());
    std::vector<Operand> children;
    do {
        if (type->length && children.size() == type->length)
            p.c.fail("the initializer list of %s is too long", type_name(type).c_str());
        children.push_back(capture_unless_last(p, parse_initializer(p, type->child(children.size()))));
    } while (p.accept(Comma) && !p.peek().is(RightBrace));
    p.expect(RightBrace);
    p.c.at = start;
    return construct_from_children(p.c, type, children);
}

int64_t parse_constant_integer(Parser& p, const char* what) {
    const Offset start = p.peek().offset;
    const Operand operand = parse_assignment(p);
    p.c.at = start;
    return constant_integer(p.c, operand, what);
}

} // namespace tepui::glsl
