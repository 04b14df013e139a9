#include "compiler/glsl/preprocess/arithmetic.h"

#include "compiler/glsl/nesting.h"
#include "compiler/glsl/preprocess/lexer.h"

namespace tepui::glsl {
namespace {

using enum TokenKind;

// Overflow wraps, so the work is done on unsigned values.
uint64_t apply(TokenKind op, uint64_t a, uint64_t b) {
    const __int128 signed_a = static_cast<int64_t>(a);
    const __int128 signed_b = static_cast<int64_t>(b);
    switch (op) {
    case Or: return a || b;
    case And: return a && b;
    case BitOr: return a | b;
    case BitXor: return a ^ b;
    case BitAnd: return a & b;
    case Equal: return a == b;
    case NotEqual: return a != b;
    case Less: return signed_a < signed_b;
    case Greater: return signed_a > signed_b;
    case LessEqual: return signed_a <= signed_b;
    case GreaterEqual: return signed_a >= signed_b;
    case ShiftLeft: return a << b % 64;
    case ShiftRight: return signed_a >> b % 64;
    case Plus: return a + b;
    case Minus: return a - b;
    case Star: return a * b;
    case Slash: return b ? signed_a / signed_b : 0;
    default: return b ? signed_a % signed_b : 0;
    }
}

// `is_live` is false in an operand that && or || skips, where only the syntax must be right.
struct Evaluator {
    const Token*& next;
    bool allows_identifiers;
    unsigned depth = 0;

    uint64_t binary(int lowest_precedence, bool is_live) {
        uint64_t left = unary(is_live);
        while (precedence(next->kind) >= lowest_precedence && !next->is(Xor)) {
            const Token& op = *next++;
            const bool is_skipped = (op.is(And) && !left) || (op.is(Or) && left);
            const uint64_t right = binary(precedence(op.kind) + 1, is_live && !is_skipped);
            if (is_live && right == 0 && (op.is(Slash) || op.is(Percent)))
                fail(op.offset, "the directive divides by zero");
            left = apply(op.kind, left, right);
        }
        return left;
    }

    uint64_t unary(bool is_live) {
        const Token& token = *next++;
        const Nesting nesting(depth, token.offset);
        switch (token.kind) {
        case Plus: return unary(is_live);
        case Minus: return -unary(is_live);
        case Tilde: return ~unary(is_live);
        case Not: return !unary(is_live);
        case LeftParen: return parenthesized(is_live);
        case Number: return number(token);
        case Identifier:
            if (is_live && !allows_identifiers)
                fail(token.offset, "'%s' is not a defined macro", token.name->c_str());
            return 0;
        default: fail(token.offset, "expected an integer expression but found %s", describe(token).c_str());
        }
    }

    uint64_t parenthesized(bool is_live) {
        const uint64_t value = binary(1, is_live);
        if (!next->is(RightParen))
            fail(next->offset, "expected ')' but found %s", describe(*next).c_str());
        ++next;
        return value;
    }

    static uint64_t number(const Token& token) {
        const IntegerText integer = read_integer(token);
        if (!integer.suffix.empty() && integer.suffix != "u" && integer.suffix != "U")
            fail(token.offset, "%s is not a valid integer", describe(token).c_str());
        return integer.value;
    }
};

} // namespace

int64_t evaluate_directive_expression(const Token*& next, bool allows_identifiers) {
    return static_cast<int64_t>(Evaluator{next, allows_identifiers}.binary(1, true));
}

} // namespace tepui::glsl
